// SPDX-License-Identifier: ISC
// The arithmetic of the resident kernel's jobs. Each function is run by a whole thread block.
#ifndef PINFOLD_KERNELS_JOB_CUH
#define PINFOLD_KERNELS_JOB_CUH

#include "kernels/bank.cuh"
#include "kernels/fft.cuh"
#include "kernels/resident_layout.h"

/// Reads the windows of `count` inputs across the bus. A thread owns four frames of both blocks.
__device__ inline void read_windows(const ResidentLane &lane, uint32_t first, uint32_t count,
                                    float4 *quads) {
  const uint32_t shift = lane.line.shift;
  // A head's window is described as a ring of two blocks.
  const uint64_t block = lane.is_head ? 1 : lane.job.block;
  for (uint32_t i = threadIdx.x; i < count << (shift - 2); i += BLOCK_THREADS) {
    const uint32_t input = first + (i >> (shift - 2));
    const uint32_t frame = (i << 2) & ((1U << shift) - 1);
    const Window window = window_of(lane.input, lane.line, input, block, lane.job.fresh);
    const float4 older = window.read(frame);
    const float4 newer = window.read(frame + (1U << shift));
    quads[2 * i] = {older.x, newer.x, older.y, newer.y};
    quads[2 * i + 1] = {older.z, newer.z, older.w, newer.w};
  }
}

/// Writes the kept halves of `count` outputs across the bus. A thread owns four frames.
__device__ inline void write_blocks(const ResidentLane &lane, uint32_t first, uint32_t count,
                                    const float4 *quads) {
  const uint32_t shift = lane.line.shift;
  const uint64_t start = lane.job.block << shift;
  for (uint32_t i = threadIdx.x; i < count << (shift - 2); i += BLOCK_THREADS) {
    const float4 a = quads[2 * i];
    const float4 b = quads[2 * i + 1];
    const uint64_t frame = start + ((i << 2) & ((1U << shift) - 1));
    *(float4 *)mapped_ring_at(&lane.target.results, frame, first + (i >> (shift - 2))) = {a.y, a.w,
                                                                                          b.y, b.w};
  }
  __syncthreads();
}

/// The channels that one thread block transforms together.
__device__ inline uint32_t batch_of(const ResidentLane &lane) {
  constexpr uint32_t LEAST_BATCH_BINS = 512;
  return max((lane.target.is_small ? MOST_SOLO_BINS : LEAST_BATCH_BINS) >> lane.line.shift, 1U);
}

__device__ inline void transform_inputs(const ResidentLane &lane, uint32_t batch, float4 *quads) {
  const InputSpectra &line = lane.line;
  const uint32_t first = batch * batch_of(lane);
  const uint32_t count = min(batch_of(lane), line.inputs - first);
  read_windows(lane, first, count, quads);
  fft_forward((float2 *)quads, line.shift, count);
  for (uint32_t i = threadIdx.x; i < count * line.stride; i += BLOCK_THREADS) {
    const uint32_t input = first + (i >> (line.shift - 1));
    delayed_spectrum(line, input, lane.job.place)[i & (line.stride - 1)] = quads[i];
  }
  __syncthreads();
}

__device__ inline void transform_sums(const InputSpectra &line, uint32_t first, uint32_t count,
                                      float4 *quads) {
  const float4 *sums = (const float4 *)line.sums + (size_t)first * line.stride;
  for (uint32_t i = threadIdx.x; i < count * line.stride; i += BLOCK_THREADS) {
    quads[i] = __ldcg(sums + i);
  }
  fft_inverse((float2 *)quads, line.shift, count);
}

/// A bank's outputs to fade from wait in the place of their sums, as shared memory may not hold
/// both. A thread reads only what it has written there.
__device__ inline void transform_outputs(const ResidentLane &lane, uint32_t batch,
                                         uint32_t batch_size, float4 *quads) {
  const InputSpectra &line = lane.line;
  const uint32_t first = batch * batch_size;
  const uint32_t count = min(batch_size, line.outputs - first);
  const uint32_t fade_frames = line.bank ? fade_frames_of(line) : 0;
  float4 *before = (float4 *)line.sums + (size_t)(line.outputs + first) * line.stride;
  if (fade_frames) {
    transform_sums(line, line.outputs + first, count, quads);
    for (uint32_t i = threadIdx.x; i < count * line.stride; i += BLOCK_THREADS) {
      before[i] = quads[i];
    }
  }
  transform_sums(line, first, count, quads);
  if (fade_frames) {
    for (uint32_t i = threadIdx.x; i < count * line.stride; i += BLOCK_THREADS) {
      const uint32_t frame = 2 * (i & (line.stride - 1));
      quads[i].y = faded(before[i].y, quads[i].y, frame, fade_frames);
      quads[i].w = faded(before[i].w, quads[i].w, frame + 1, fade_frames);
    }
    __syncthreads();
  }
  write_blocks(lane, first, count, quads);
}

/// Copies a target's filter to shared memory, and to the lane's kept one.
__device__ inline void keep_filter(const ResidentLane &lane, const Target *target,
                                   KeptFilter &table, float4 *filter) {
  const InputSpectra &line = lane.line;
  const Target from = load_struct(target, FromDevice());
  for (uint32_t i = threadIdx.x; i < lane.quick_products * line.stride; i += BLOCK_THREADS) {
    const uint32_t index = i >> (line.shift - 1);
    const uint32_t quad = i & (line.stride - 1);
    const Product product = from.products[index];
    const uint2 *tile =
        (const uint2 *)product.spectrum + (size_t)(quad >> from.tile_shift) * product.tile_stride;
    filter[i] = __ldcg((const float4 *)tile + (quad & ((1U << from.tile_shift) - 1)));
    ((float4 *)(lane.kept + 1))[i] = filter[i];
    if (quad == 0) {
      lane.kept->input_of[index] = table.input_of[index] = (uint8_t)product.input_and_age;
    }
  }
  if (threadIdx.x <= line.outputs) {
    lane.kept->first_product[threadIdx.x] = table.first_product[threadIdx.x] =
        (uint8_t)from.first_product[FORMAT_COUNT * threadIdx.x];
  }
  __syncthreads();
}

/// A whole head in shared memory. The last threads fetch the filter while the first ones wait for
/// the bus, so that nothing after the input waits for memory.
__device__ inline void quick_head(ResidentLane &lane, ResidentLane *stored, float4 *quads) {
  __shared__ KeptFilter table;
  __shared__ ulonglong2 wanted; // The control record's target and serial number.
  const InputSpectra &line = lane.line;
  const uint32_t quad_shift = line.shift - 1;
  const uint32_t quad_mask = line.stride - 1;
  float4 *sums = quads + line.inputs * line.stride;
  float4 *filter = sums + line.outputs * line.stride;

  const bool reads_record = threadIdx.x == BLOCK_THREADS / 2;
  const ulonglong2 record = reads_record ? __ldcv((const ulonglong2 *)lane.controls) : ulonglong2{};
  constexpr uint32_t TABLE_QUADS = sizeof table / QUAD_BYTES;
  for (uint32_t i = BLOCK_THREADS - 1 - threadIdx.x;
       i < TABLE_QUADS + lane.quick_products * line.stride; i += BLOCK_THREADS) {
    *(i < TABLE_QUADS ? (float4 *)&table + i : filter + (i - TABLE_QUADS)) =
        __ldcg((const float4 *)lane.kept + i);
  }
  read_windows(lane, 0, line.inputs, quads);
  if (reads_record) {
    wanted = record;
  }
  fft_forward((float2 *)quads, line.shift, line.inputs);
  if (wanted.y != lane.job.block) {
    keep_filter(lane, (const Target *)wanted.x, table, filter);
    if (threadIdx.x == 0) {
      stored->job.block = lane.job.block = wanted.y;
    }
  }

  for (uint32_t i = threadIdx.x; i < line.outputs * line.stride; i += BLOCK_THREADS) {
    const uint32_t output = i >> quad_shift;
    float4 sum = {0, 0, 0, 0};
    for (uint32_t p = table.first_product[output]; p < table.first_product[output + 1]; p++) {
      accumulate(sum, filter[(p << quad_shift) + (i & quad_mask)],
                 quads[(table.input_of[p] << quad_shift) + (i & quad_mask)]);
    }
    sums[i] = sum;
  }
  fft_inverse((float2 *)sums, line.shift, line.outputs);
  write_blocks(lane, 0, line.outputs, sums);
}

#endif
