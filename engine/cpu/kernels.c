// SPDX-License-Identifier: ISC
// Picks the instruction set.
#include "cpu/kernels.h"

#include <pinfold/devices.h>

#include <stdlib.h>
#include <strings.h>

const Kernels *kernels_available(uint32_t index) {
  const Kernels *sets[3];
  uint32_t count = 0;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512f"))
      sets[count++] = &kernels_avx512;
    sets[count++] = &kernels_avx2;
  }
#elif defined(__aarch64__)
  sets[count++] = &kernels_neon;
#endif
  sets[count++] = &kernels_portable;
  return index < count ? sets[index] : NULL;
}

/// A name that this machine cannot run is ignored.
static uint32_t first_allowed(void) {
  const char *name = getenv("PINFOLD_SIMD");
  for (uint32_t index = 0; name && kernels_available(index); index++)
    if (strcasecmp(name, kernels_available(index)->name) == 0)
      return index;
  return 0;
}

const Kernels *kernels_for(uint32_t size) {
  for (uint32_t index = first_allowed();; index++) {
    const Kernels *kernels = kernels_available(index);
    if (!kernels)
      return &kernels_portable;
    if (kernels_tile_bins(kernels) <= size)
      return kernels;
  }
}

const char *pinfold_cpu_instructions(void) {
  return kernels_for(UINT32_MAX)->name;
}
