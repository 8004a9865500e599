// SPDX-License-Identifier: ISC
#include "cuda/cufft_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#define TEXT_OF(token) #token
#define LIBRARY_NAME(version) "libcufft.so." TEXT_OF(version)

static CufftLibrary functions;
static bool is_loaded;

static void load(void) {
  const int flags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
  void *library = dlopen(LIBRARY_NAME(CUFFT_VER_MAJOR), flags);
  if (!library)
    library = dlopen(CUDA_LIBRARY_DIR "/" LIBRARY_NAME(CUFFT_VER_MAJOR), flags);
#define FIND(name) &&(functions.name = (__typeof__(name) *)dlsym(library, #name))
  is_loaded = library CUFFT_FUNCTIONS(FIND);
#undef FIND
}

const CufftLibrary *cufft_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return is_loaded ? &functions : NULL;
}
