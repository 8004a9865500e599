// SPDX-License-Identifier: ISC
// Whatever the compiler makes of four floats: SSE2 on x86-64.
#define WIDTH 4
#include "cpu/simd/body.h"

const Kernels kernels_portable = KERNELS("portable");
