// SPDX-License-Identifier: ISC
// The spectral multiply-accumulate, for both executors.
#ifndef PINFOLD_KERNELS_MULTIPLY_CUH
#define PINFOLD_KERNELS_MULTIPLY_CUH

#include "kernels/layout.h"

__device__ inline void accumulate(float4 &sum, float4 h, float4 x) {
  sum.x += h.x * x.x - h.y * x.y;
  sum.y += h.x * x.y + h.y * x.x;
  sum.z += h.z * x.z - h.w * x.w;
  sum.w += h.z * x.w + h.w * x.z;
}

__host__ __device__ inline uint32_t tiles_of(const LevelSpectra &level) {
  return level.outputs << (level.shift - 1 - level.tile_shift);
}

__device__ inline float4 *delayed_spectrum(const LevelSpectra &level, uint32_t input,
                                           uint32_t place) {
  return (float4 *)level.delay_line + (size_t)(input * level.depth + place) * level.stride;
}

/// Where a thread stands in its tile.
struct Column {
  uint32_t tile;   ///< Counted along the spectrum.
  uint32_t within; ///< The quad in the tile,
  uint32_t quad;   ///< and in the spectrum.
  uint32_t newest;
};

/// In cuFFT's spectra the first and the last bin are real. A filter keeps the last in the first's
/// imaginary part, and the sum does so until it is stored.
template <bool RealEnds, int Count>
__device__ inline void add_products(float4 &sum, const LevelSpectra &level, const Column &column,
                                    const Product *products, uint32_t step) {
  float4 h[Count];
  float4 x[Count];
  const bool at_ends = RealEnds && column.quad == 0;
#pragma unroll
  for (int i = 0; i < Count; i++) {
    const uint4 words = *(const uint4 *)(products + i * step);
    const float4 *spectrum = (const float4 *)((uint64_t)words.y << 32 | words.x);
    const uint32_t age = words.w >> 8;
    const uint32_t place = column.newest - age + (age > column.newest ? level.depth : 0);
    const float4 *input = delayed_spectrum(level, words.w & 0xFF, place);
    // The filter is read once, and should not push the inputs out of the cache.
    h[i] = __ldcs(spectrum + (size_t)column.tile * words.z + column.within);
    x[i] = __ldcg(input + column.quad);
    if (at_ends) {
      x[i].y = __ldcg((const float *)(input + (1U << (level.shift - 1))));
    }
  }
#pragma unroll
  for (int i = 0; i < Count; i++) {
    const float2 ends = {sum.x + h[i].x * x[i].x, sum.y + h[i].y * x[i].y};
    accumulate(sum, h[i], x[i]);
    if (at_ends) {
      sum.x = ends.x;
      sum.y = ends.y;
    }
  }
}

/// A tail that reads at full rate makes every access to memory several times slower, and a head is
/// a chain of them. So the tail stands still, for a bounded time, while `busy_heads` is set.
__device__ inline void give_way(const volatile uint32_t *busy_heads) {
  constexpr uint32_t MOST_NAPS = 10, NAP_NS = 6000;
  for (uint32_t nap = 0; nap < MOST_NAPS && *busy_heads; nap++) {
    __nanosleep(NAP_NS);
  }
}

/// A block owns one tile of one output, a thread one quad of it and an equal share of the products.
/// The shares are added in a fixed order, so the result does not depend on timing. Consecutive
/// tiles differ in their output, and so find the same inputs in the cache.
template <bool RealEnds>
__device__ inline void multiply_tile(const LevelSpectra &level, uint32_t newest, uint32_t index,
                                     float4 *shares, const uint32_t *busy_heads = nullptr) {
  constexpr int IN_FLIGHT = 4;
  constexpr uint32_t ROUNDS_PER_LOOK = 4;
  const uint32_t output = index % level.outputs;
  const uint32_t width = 1U << level.tile_shift;
  const uint32_t step = BLOCK_THREADS >> level.tile_shift;
  Column column = {index / level.outputs, threadIdx.x & (width - 1), 0, newest};
  column.quad = column.tile * width + column.within;

  float4 sum = {0, 0, 0, 0};
  const uint32_t end = level.first_product[output + 1];
  uint32_t p = level.first_product[output] + (threadIdx.x >> level.tile_shift);
  for (uint32_t round = 1; p + (IN_FLIGHT - 1) * step < end; p += IN_FLIGHT * step, round++) {
    if (busy_heads && round % ROUNDS_PER_LOOK == 0) {
      give_way(busy_heads);
    }
    add_products<RealEnds, IN_FLIGHT>(sum, level, column, level.products + p, step);
  }
  for (; p < end; p += step) {
    add_products<RealEnds, 1>(sum, level, column, level.products + p, step);
  }

  shares[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x < width) {
    for (uint32_t other = threadIdx.x + width; other < BLOCK_THREADS; other += width) {
      const float4 share = shares[other];
      sum = {sum.x + share.x, sum.y + share.y, sum.z + share.z, sum.w + share.w};
    }
    float4 *spectrum = (float4 *)level.sums + (size_t)output * level.stride;
    if (RealEnds && column.quad == 0) {
      spectrum[1U << (level.shift - 1)] = {sum.y, 0, 0, 0};
      sum.y = 0;
    }
    spectrum[column.quad] = sum;
  }
  __syncthreads();
}

/// Where quad `quad` of partition `partition` of a batch is kept.
__device__ inline float4 *filter_quad(const SpectraTarget &target, uint32_t partition,
                                      uint32_t quad) {
  return (float4 *)target.first + (size_t)(quad >> target.tile_shift) * target.tile_stride +
         ((size_t)partition << target.tile_shift) + (quad & ((1U << target.tile_shift) - 1));
}

#endif
