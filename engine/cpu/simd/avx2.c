// SPDX-License-Identifier: ISC
// Built with -mavx2 -mfma.
#if defined(__x86_64__)
#include <immintrin.h>

#define WIDTH 8
#define FUSED(a, b, c) _mm256_fmadd_ps(a, b, c)
#define WIDEN(shorts) ((Bits)_mm256_cvtepi16_epi32((__m128i)(shorts)))
#include "cpu/simd/body.h"

const Kernels kernels_avx2 = KERNELS("avx2");
#endif
