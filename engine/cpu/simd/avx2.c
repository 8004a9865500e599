// SPDX-License-Identifier: ISC
// Built with -mavx2 -mfma.
#if defined(__x86_64__)
#include <immintrin.h>

#define WIDTH 8
#define FUSED(a, b, c) _mm256_fmadd_ps(a, b, c)
#include "cpu/simd/body.h"

const Kernels kernels_avx2 = KERNELS("avx2");
#endif
