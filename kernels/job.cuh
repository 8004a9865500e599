// SPDX-License-Identifier: ISC
// The arithmetic of the resident kernel's jobs. Each function is run by a whole thread block.
#ifndef PINFOLD_KERNELS_JOB_CUH
#define PINFOLD_KERNELS_JOB_CUH

#include "kernels/fft.cuh"
#include "kernels/multiply.cuh"

__device__ inline float4 *ring_quad(const MappedRing &ring, uint64_t frame, uint32_t channel) {
  const uint32_t slot = (uint32_t)(frame >> ring.slot_shift) & ring.slot_mask;
  const uint32_t within = (uint32_t)frame & ((1U << ring.slot_shift) - 1);
  return (float4 *)(ring.samples + (size_t)slot * ring.slot_stride + channel * ring.channel_stride +
                    within);
}

/// Reads the windows of `count` inputs across the bus. A thread owns four frames of both blocks.
/// The loads bypass the caches, which do not see the host's writes.
__device__ inline void read_windows(const ResidentLane &lane, uint32_t first, uint32_t count,
                                    float4 *quads) {
  const uint32_t shift = lane.spectra.shift;
  // A head's one slot is described as a ring of two blocks.
  const uint64_t start = (lane.is_head ? 1 : lane.progress.job) << shift;
  for (uint32_t i = threadIdx.x; i < count << (shift - 2); i += BLOCK_THREADS) {
    const uint32_t input = first + (i >> (shift - 2));
    const uint32_t channel = lane.input_channels ? lane.input_channels[input] : input;
    const uint64_t frame = start + ((i << 2) & ((1U << shift) - 1));
    const float4 older = __ldcv(ring_quad(lane.input, frame - (1U << shift), channel));
    const float4 newer = __ldcv(ring_quad(lane.input, frame, channel));
    quads[2 * i] = {older.x, newer.x, older.y, newer.y};
    quads[2 * i + 1] = {older.z, newer.z, older.w, newer.w};
  }
}

/// Writes the kept halves of `count` outputs across the bus. A thread owns four frames.
__device__ inline void write_blocks(const ResidentLane &lane, uint32_t first, uint32_t count,
                                    const float4 *quads) {
  const uint32_t shift = lane.spectra.shift;
  const uint64_t start = lane.progress.job << shift;
  for (uint32_t i = threadIdx.x; i < count << (shift - 2); i += BLOCK_THREADS) {
    const float4 a = quads[2 * i];
    const float4 b = quads[2 * i + 1];
    const uint64_t frame = start + ((i << 2) & ((1U << shift) - 1));
    *ring_quad(lane.output, frame, first + (i >> (shift - 2))) = {a.y, a.w, b.y, b.w};
  }
  __syncthreads();
}

__device__ inline uint32_t batches_of(const ResidentLane &lane, uint32_t channels) {
  return (channels + lane.batch - 1) / lane.batch;
}

__device__ inline void transform_inputs(const ResidentLane &lane, uint32_t batch, float4 *quads) {
  const LevelSpectra &level = lane.spectra;
  const uint32_t first = batch * lane.batch;
  const uint32_t count = min(lane.batch, level.inputs - first);
  read_windows(lane, first, count, quads);
  fft_forward((float2 *)quads, level.shift, count);
  for (uint32_t i = threadIdx.x; i < count * level.stride; i += BLOCK_THREADS) {
    const uint32_t input = first + (i >> (level.shift - 1));
    delayed_spectrum(level, input, lane.progress.newest)[i & (level.stride - 1)] = quads[i];
  }
  __syncthreads();
}

__device__ inline void transform_outputs(const ResidentLane &lane, uint32_t batch,
                                         uint32_t batch_size, float4 *quads) {
  const LevelSpectra &level = lane.spectra;
  const uint32_t first = batch * batch_size;
  const uint32_t count = min(batch_size, level.outputs - first);
  const float4 *sums = (const float4 *)level.sums + (size_t)first * level.stride;
  for (uint32_t i = threadIdx.x; i < count * level.stride; i += BLOCK_THREADS) {
    quads[i] = __ldcg(sums + i);
  }
  fft_inverse((float2 *)quads, level.shift, count);
  write_blocks(lane, first, count, quads);
}

/// A whole head in shared memory. Its spectra are one tile wide. The last threads fetch the filter
/// while the first ones wait for the bus, so that nothing after the input waits for memory.
__device__ inline void quick_head(const ResidentLane &lane, float4 *quads) {
  __shared__ uint8_t input_of[QUICK_PRODUCTS];
  __shared__ uint8_t first_product[QUICK_PRODUCTS + 1];
  const LevelSpectra &level = lane.spectra;
  const uint32_t quad_shift = level.shift - 1;
  const uint32_t quad_mask = level.stride - 1;
  float4 *sums = quads + level.inputs * level.stride;
  float4 *filter = sums + level.outputs * level.stride;

  const uint32_t from_last = BLOCK_THREADS - 1 - threadIdx.x;
  for (uint32_t i = from_last; i < lane.product_count * level.stride; i += BLOCK_THREADS) {
    const Product product = level.products[i >> quad_shift];
    filter[i] = __ldcg((const float4 *)product.spectrum + (i & quad_mask));
    if ((i & quad_mask) == 0) {
      input_of[i >> quad_shift] = (uint8_t)product.input_and_age;
    }
  }
  const uint32_t from_middle = threadIdx.x - BLOCK_THREADS / 4;
  if (from_middle <= level.outputs) {
    first_product[from_middle] = (uint8_t)level.first_product[from_middle];
  }
  read_windows(lane, 0, level.inputs, quads);
  fft_forward((float2 *)quads, level.shift, level.inputs);

  for (uint32_t i = threadIdx.x; i < level.outputs * level.stride; i += BLOCK_THREADS) {
    const uint32_t output = i >> quad_shift;
    float4 sum = {0, 0, 0, 0};
    for (uint32_t p = first_product[output]; p < first_product[output + 1]; p++) {
      accumulate(sum, filter[(p << quad_shift) + (i & quad_mask)],
                 quads[(input_of[p] << quad_shift) + (i & quad_mask)]);
    }
    sums[i] = sum;
  }
  fft_inverse((float2 *)sums, level.shift, level.outputs);
  write_blocks(lane, 0, level.outputs, sums);
}

#endif
