// SPDX-License-Identifier: ISC
// The device's clock, by which every kernel that polls ends.
#ifndef PINFOLD_KERNELS_CLOCK_CUH
#define PINFOLD_KERNELS_CLOCK_CUH

#include <stdint.h>

__device__ inline uint64_t now_ns() {
  uint64_t ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

#endif
