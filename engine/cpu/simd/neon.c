// SPDX-License-Identifier: ISC
// Built for 64-bit ARM, which always has NEON.
#if defined(__aarch64__)
#include <arm_neon.h>

#define WIDTH 4
#define FUSED(a, b, c) vfmaq_f32(c, a, b)
#include "cpu/simd/body.h"

const Kernels kernels_neon = KERNELS("neon");
#endif
