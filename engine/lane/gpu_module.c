// SPDX-License-Identifier: ISC
#include "lane/gpu_module.h"

#include "base/error.h"
#include "base/numbers.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool find_beside(const char *(*neighbour)(void), char path[PATH_MAX]) {
  // Installed, in a build tree, and packed into one folder.
  static const char *const folders[] = {"pinfold/", "cuda/", ""};
  Dl_info binary;
  if (!dladdr((void *)neighbour, &binary) || !binary.dli_fname)
    return false;
  const char *slash = strrchr(binary.dli_fname, '/');
  const int stem = slash ? (int)(slash + 1 - binary.dli_fname) : 0;
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    const int length =
        snprintf(path, PATH_MAX, "%.*s%spinfold-cuda.so", stem, binary.dli_fname, folders[i]);
    if (length < PATH_MAX && access(path, R_OK) == 0)
      return true;
  }
  return false;
}

const GpuModule *gpu_module_open(const char *(*neighbour)(void), PinfoldError *why) {
  char found[PATH_MAX];
  const char *path = secure_getenv("PINFOLD_GPU_MODULE");
  if (!path || !*path) {
    if (!find_beside(neighbour, found))
      return FAIL(why, (const GpuModule *)NULL, "no GPU: Pinfold's CUDA module is not installed");
    path = found;
  }
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library)
    return FAIL(why, (const GpuModule *)NULL, "no GPU: the CUDA module does not load: %s",
                dlerror());
  const GpuModule *(*entry)(void) = (const GpuModule *(*)(void))dlsym(library, GPU_MODULE_ENTRY);
  const GpuModule *module = entry ? entry() : NULL;
  dlclose(library);
  if (!module || strcmp(module->version, GPU_MODULE_VERSION) != 0)
    return FAIL(why, (const GpuModule *)NULL, "no GPU: %s is from another build of Pinfold", path);
  return module;
}
