// SPDX-License-Identifier: ISC
// The body of the AVX-512 kernels, in instructions that any machine has.
#define WIDTH 16
#include "cpu/simd/body.h"

const Kernels kernels_sixteen_wide = KERNELS("sixteen wide");
