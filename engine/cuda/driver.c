// SPDX-License-Identifier: ISC
#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

static Driver functions;

static void load(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
#define FIND(name) functions.name = (__typeof__(name) *)dlsym(library, #name);
  DRIVER_FUNCTIONS(FIND)
#undef FIND
}

const Driver *driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return &functions;
}
