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

__device__ inline float4 *delayed_spectrum(const InputSpectra &line, uint32_t input,
                                           uint32_t place) {
  return (float4 *)line.delay_line + (size_t)(input * line.depth + place) * line.stride;
}

/// Where a thread stands in its tile, and in the delay line.
struct Column {
  uint32_t tile;   ///< Counted along the spectrum.
  uint32_t within; ///< The quad in the tile,
  uint32_t quad;   ///< and in the spectrum.
  uint32_t width;  ///< Of the tile.
  uint32_t newest, ages;
  uint32_t input; ///< The one that a bank's row is for, else 0.
};

/// The filter is read once, and should not push the inputs out of the cache.
template <SpectrumFormat Format>
__device__ inline float4 load_filter(const char *tile, const Column &column) {
  if (Format == FORMAT_FULL) {
    return __ldcs((const float4 *)(tile + column.within * QUAD_BYTES));
  }
  const short4 h = __ldcs((const short4 *)tile + column.within);
  const float scale = __ldcs((const float *)((const short4 *)tile + column.width) +
                             column.within / QUADS_PER_SCALE);
  return {h.x * scale, h.y * scale, h.z * scale, h.w * scale};
}

/// In cuFFT's spectra the first and the last bin are real. A filter keeps the last in the first's
/// imaginary part, and the sum does so until it is stored.
template <bool RealEnds, SpectrumFormat Format, int Count>
__device__ inline void add_products(float4 &sum, const InputSpectra &line, const Column &column,
                                    const Product *products, uint32_t step) {
  float4 h[Count];
  float4 x[Count];
  const bool at_ends = RealEnds && column.quad == 0;
  // Counted in bytes, an address takes one instruction, and each delays the loads.
  const char *inputs = (const char *)(delayed_spectrum(line, column.input, 0) + column.quad);
#pragma unroll
  for (int i = 0; i < Count; i++) {
    const uint4 words = *(const uint4 *)(products + i * step);
    const char *spectrum = (const char *)((uint64_t)words.y << 32 | words.x);
    const uint32_t age = words.w >> 8;
    const bool wraps = age > column.newest;
    const uint32_t index = ((words.w & 0xFF) + wraps) * line.depth + column.newest - age;
    const float4 *input = (const float4 *)(inputs + (size_t)index * (line.stride * QUAD_BYTES));
    h[i] = load_filter<Format>(spectrum + (size_t)words.z * (column.tile * WORD_BYTES), column);
    x[i] = age < column.ages ? __ldcg(input) : float4{0, 0, 0, 0};
    if (at_ends && age < column.ages) {
      x[i].y = __ldcg((const float *)(input + (1U << (line.shift - 1))));
    }
  }
  // Without a fence the assembler moves each sum up to its loads, and few are in flight at a time.
  if (Count > 1) {
    __syncwarp();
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

/// A barrier for the first BLOCK_THREADS threads, as a block may have more for another purpose.
__device__ inline void meet() {
  asm volatile("bar.sync 1, %0;" : : "n"((int)BLOCK_THREADS) : "memory");
}

/// Every `step`th product from `first`, before `end`.
struct Share {
  uint32_t first, end, step;
};

template <bool RealEnds, SpectrumFormat Format>
__device__ inline void add_share(float4 &sum, const InputSpectra &line, const Target &target,
                                 const Column &column, Share share, const uint32_t *busy_heads) {
  constexpr int IN_FLIGHT = 4;
  constexpr uint32_t ROUNDS_PER_LOOK = 4;
  const uint32_t step = share.step;
  uint32_t p = share.first;
  for (uint32_t round = 1; p + (IN_FLIGHT - 1) * step < share.end; p += IN_FLIGHT * step, round++) {
    if (busy_heads && round % ROUNDS_PER_LOOK == 0) {
      give_way(busy_heads);
    }
    add_products<RealEnds, Format, IN_FLIGHT>(sum, line, column, target.products + p, step);
  }
  for (; p < share.end; p += step) {
    add_products<RealEnds, Format, 1>(sum, line, column, target.products + p, step);
  }
}

/// One of `count` equal shares of the products that the target lists at `entry`.
template <bool RealEnds, bool MayBeCompact>
__device__ inline float4 sum_share(const InputSpectra &line, const Target &target,
                                   const Column &column, uint32_t entry, uint32_t share,
                                   uint32_t count, const uint32_t *busy_heads) {
  float4 sum = {0, 0, 0, 0};
  const uint32_t *first = target.first_product + FORMAT_COUNT * entry;
  const uint3 bounds = {first[0], first[1], first[2]};
  add_share<RealEnds, FORMAT_FULL>(sum, line, target, column, {bounds.x + share, bounds.y, count},
                                   busy_heads);
  if (MayBeCompact) {
    add_share<RealEnds, FORMAT_COMPACT>(sum, line, target, column,
                                        {bounds.y + share, bounds.z, count}, busy_heads);
  }
  return sum;
}

__device__ inline Column column_of(const Target &target, const Control &job, uint32_t tile) {
  const uint32_t width = 1U << target.tile_shift;
  const uint32_t within = threadIdx.x & (width - 1);
  return {tile, within, tile * width + within, width, job.place, job.ages, 0};
}

__device__ inline float4 operator+(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

/// Gives the first thread of each column the sum of all. The order is fixed, so the result does not
/// depend on timing.
__device__ inline float4 join_shares(float4 sum, uint32_t width, float4 *shares) {
  shares[threadIdx.x] = sum;
  meet();
  if (threadIdx.x < width) {
    for (uint32_t other = threadIdx.x + width; other < BLOCK_THREADS; other += width) {
      sum = sum + shares[other];
    }
  }
  return sum;
}

template <bool RealEnds>
__device__ inline void store_sum(const InputSpectra &line, const Column &column, uint32_t index,
                                 float4 share, float4 *shares) {
  float4 sum = join_shares(share, column.width, shares);
  if (threadIdx.x < column.width) {
    float4 *spectrum = (float4 *)line.sums + (size_t)index * line.stride;
    if (RealEnds && column.quad == 0) {
      spectrum[1U << (line.shift - 1)] = {sum.y, 0, 0, 0};
      sum.y = 0;
    }
    spectrum[column.quad] = sum;
  }
  meet();
}

/// A block owns one tile of one output, a thread one quad of it and an equal share of the products.
/// Consecutive tiles differ in their output, and so find the same inputs in the cache.
template <bool RealEnds, bool MayBeCompact = true>
__device__ inline void multiply_tile(const InputSpectra &line, const Target &target,
                                     const Control &job, uint32_t index, float4 *shares,
                                     const uint32_t *busy_heads = nullptr) {
  const uint32_t output = index % line.outputs;
  const Column column = column_of(target, job, index / line.outputs);
  const float4 share = sum_share<RealEnds, MayBeCompact>(
      line, target, column, output, threadIdx.x >> target.tile_shift,
      BLOCK_THREADS >> target.tile_shift, busy_heads);
  store_sum<RealEnds>(line, column, output, share, shares);
}

#endif
