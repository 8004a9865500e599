// SPDX-License-Identifier: ISC
// Built with -mavx512f.
#if defined(__x86_64__)
#include <immintrin.h>

#define WIDTH 16
#define FUSED(a, b, c) _mm512_fmadd_ps(a, b, c)
#define WIDEN(shorts) ((Bits)_mm512_cvtepi16_epi32((__m256i)(shorts)))
#include "cpu/simd/body.h"

const Kernels kernels_avx512 = KERNELS("avx512");
#endif
