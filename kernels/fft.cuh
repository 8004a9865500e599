// SPDX-License-Identifier: ISC
// Transforms in shared memory, by all threads of a block.
//
// A real window of 2P samples is taken as the P complex numbers x[n] + i x[n + P], which is its
// polynomial modulo x^P - i. The transform splits that modulus into linear factors. Products of
// such spectra are negacyclic convolutions, which serve overlap-save as well as cyclic ones and
// need no pass for real input, no special bin and no reordering. The half to keep is the imaginary
// part.
#ifndef PINFOLD_KERNELS_FFT_CUH
#define PINFOLD_KERNELS_FFT_CUH

#include "kernels/layout.h"

__device__ inline float2 operator+(float2 a, float2 b) {
  return {a.x + b.x, a.y + b.y};
}

__device__ inline float2 operator-(float2 a, float2 b) {
  return {a.x - b.x, a.y - b.y};
}

__device__ inline float2 operator*(float2 a, float2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ inline float2 times_i(float2 a) {
  return {-a.y, a.x};
}

/// After `depth` halvings, group g is reduced modulo x^n - z with arg z = pi (1/2 + 2 reverse(g)) /
/// 2^depth. This is the fourth root of z, whose angle is exact in floating point.
__device__ inline float2 compute_root(uint32_t group, uint32_t depth) {
  const uint32_t reversed = depth ? __brev(group) >> (32 - depth) : 0;
  const float halvings = __uint_as_float((127 - depth) << 23);
  float2 root;
  sincospif((0.125F + 0.5F * (float)reversed) * halvings, &root.y, &root.x);
  return root;
}

/// The roots of the first halvings, at 2^depth + group. A short transform would spend most of its
/// time waiting for them.
static __shared__ float2 first_roots[BLOCK_THREADS];

/// Once in each kernel that transforms.
__device__ inline void fft_init() {
  const uint32_t depth = 31 - __clz(threadIdx.x | 1);
  first_roots[threadIdx.x] = compute_root(threadIdx.x & ((1U << depth) - 1), depth);
}

template <bool Forward> __device__ inline float2 root_of(uint32_t group, uint32_t depth) {
  const uint32_t index = (1U << depth) + group;
  const float2 root = index < BLOCK_THREADS ? first_roots[index] : compute_root(group, depth);
  return {root.x, Forward ? root.y : -root.y};
}

/// A thread owns a butterfly. Only an odd number of halvings has this pass, as its first.
template <bool Forward>
__device__ inline void radix2_pass(float2 *bins, uint32_t shift, uint32_t count) {
  const uint32_t half = 1U << (shift - 1);
  const float2 root = {0.70710678119F, Forward ? 0.70710678119F : -0.70710678119F};
  for (uint32_t b = threadIdx.x; b < count * half; b += BLOCK_THREADS) {
    float2 *x = bins + ((b >> (shift - 1)) << shift) + (b & (half - 1));
    const float2 low = x[0];
    const float2 high = Forward ? x[half] * root : x[half];
    x[0] = low + high;
    x[half] = Forward ? low - high : (low - high) * root;
  }
  __syncthreads();
}

/// A thread owns a butterfly of four, which is halvings `depth` and `depth + 1`.
template <bool Forward>
__device__ inline void radix4_pass(float2 *bins, uint32_t shift, uint32_t depth, uint32_t count) {
  const uint32_t step_shift = shift - depth - 2;
  const uint32_t step = 1U << step_shift;
  for (uint32_t b = threadIdx.x; b < count << (shift - 2); b += BLOCK_THREADS) {
    const uint32_t group = b >> step_shift;
    float2 *x = bins + (group << (step_shift + 2)) + (b & (step - 1));
    const float2 w = root_of<Forward>(group & ((1U << depth) - 1), depth);
    const float2 w2 = w * w;
    const float2 x0 = x[0], x1 = x[step], x2 = x[2 * step], x3 = x[3 * step];
    if (Forward) {
      const float2 even = x2 * w2, odd = x3 * w2;
      const float2 upper = (x1 + odd) * w, lower = times_i((x1 - odd) * w);
      x[0] = x0 + even + upper;
      x[step] = x0 + even - upper;
      x[2 * step] = x0 - even + lower;
      x[3 * step] = x0 - even - lower;
    } else {
      const float2 upper = (x0 - x1) * w, lower = times_i((x3 - x2) * w);
      x[0] = (x0 + x1) + (x2 + x3);
      x[step] = upper + lower;
      x[2 * step] = ((x0 + x1) - (x2 + x3)) * w2;
      x[3 * step] = (upper - lower) * w2;
    }
  }
  __syncthreads();
}

/// Transforms `count` windows of 2^shift bins in place. There is a barrier before and after.
__device__ inline void fft_forward(float2 *bins, uint32_t shift, uint32_t count) {
  __syncthreads();
  if (shift & 1) {
    radix2_pass<true>(bins, shift, count);
  }
  for (uint32_t depth = shift & 1; depth < shift; depth += 2) {
    radix4_pass<true>(bins, shift, depth, count);
  }
}

/// The reverse, 2^shift times too large.
__device__ inline void fft_inverse(float2 *bins, uint32_t shift, uint32_t count) {
  __syncthreads();
  for (uint32_t depth = shift; depth >= 2; depth -= 2) {
    radix4_pass<false>(bins, shift, depth - 2, count);
  }
  if (shift & 1) {
    radix2_pass<false>(bins, shift, count);
  }
}

#endif
