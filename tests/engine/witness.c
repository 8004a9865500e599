// SPDX-License-Identifier: ISC
#include "engine/witness.h"

#include "engine/suite.h"

#include <dlfcn.h>

const Witness *witness_try_open(void) {
  void *module = dlopen("cuda-witness.so", RTLD_NOW | RTLD_LOCAL);
  return module ? dlsym(module, "pinfold_test_witness") : NULL;
}

const Witness *witness_open(void) {
  const Witness *witness = witness_try_open();
  if (!witness) {
    case_skip(dlerror());
  }
  return witness;
}
