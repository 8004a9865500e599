// SPDX-License-Identifier: ISC
#include "engine/witness.h"

#include "engine/suite.h"

#include <dlfcn.h>

const Witness *witness_open(void) {
  void *module = dlopen("cuda-witness.so", RTLD_NOW | RTLD_LOCAL);
  const Witness *witness = module ? dlsym(module, "pinfold_test_witness") : NULL;
  if (!witness) {
    case_skip(dlerror());
  }
  return witness;
}
