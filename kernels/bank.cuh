// SPDX-License-Identifier: ISC
// What a bank adds to a job, for both executors: its transition, the weighted sums, and the fade.
#ifndef PINFOLD_KERNELS_BANK_CUH
#define PINFOLD_KERNELS_BANK_CUH

#include "kernels/multiply.cuh"
#include "kernels/windows.cuh"

/// Brings a job's transition across the bus once, for all of its tiles. [one block]
__device__ inline void copy_transition(const InputSpectra &line, const Transition *from) {
  __shared__ uint32_t length;
  Transition *to = load_struct(line.bank, FromDevice()).transition;
  if (threadIdx.x == 0) {
    const Transition header = load_struct(from, FromHost());
    length = transition_length(&header);
  }
  __syncthreads();
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < length; i += blockDim.x) {
    ((uint4 *)to)[i] = __ldcv((const uint4 *)from + i);
  }
  __syncthreads();
}

__device__ inline uint32_t fade_frames_of(const InputSpectra &line) {
  return __ldcg(&load_struct(line.bank, FromDevice()).transition->fade_frames);
}

/// One frame of a block that fades.
__device__ inline float faded(float before, float after, uint32_t frame, uint32_t fade_frames) {
  return frame < fade_frames
             ? after + (before - after) * ((float)(fade_frames - frame) / (float)fade_frames)
             : after;
}

/// Leaves a slice's sum for the others. Returns whether it was the tile's last, and then gives each
/// thread a share of them all.
__device__ inline bool join_slices(const InputSpectra &line, const Column &column, uint32_t tile,
                                   uint32_t slice, float4 &share, float4 *shares) {
  const BankSpace bank = load_struct(line.bank, FromDevice());
  const uint32_t slices = 1U << line.slice_shift;
  float4 *sums = (float4 *)bank.slice_sums + (size_t)tile * slices * column.width;
  share = join_shares(share, column.width, shares);
  if (threadIdx.x < column.width) {
    sums[slice * column.width + threadIdx.x] = share;
  }
  // The first fence puts the sum before the count, and the second the count before the others'
  // sums.
  __threadfence();
  __syncthreads();
  if (!__syncthreads_or(threadIdx.x == 0 &&
                        atomicInc(&bank.slices_done[tile], slices - 1) == slices - 1)) {
    return false;
  }
  __threadfence();
  share = {0, 0, 0, 0};
  for (uint32_t i = threadIdx.x; i < slices * column.width; i += BLOCK_THREADS) {
    share = share + __ldcg(sums + i);
  }
  return true;
}

/// A block owns one slice of one tile of one sum. The threads of a column, over all slices, take a
/// selected row each, or share one where the rows are few.
template <bool RealEnds>
__device__ inline void multiply_slice(const InputSpectra &line, const Target &target,
                                      const Control &job, uint32_t index, float4 *shares,
                                      const uint32_t *busy_heads = nullptr) {
  const uint32_t sum_index = index % sums_of(&line);
  const uint32_t slice = index / sums_of(&line) & ((1U << line.slice_shift) - 1);
  Column column = column_of(target, job, index / sums_of(&line) >> line.slice_shift);
  const bool is_before = sum_index >= line.outputs;
  const Transition *stored = load_struct(line.bank, FromDevice()).transition;
  const Transition transition = load_struct(stored, FromDevice());
  if (is_before && !transition.fade_frames) {
    return;
  }
  const uint32_t after = transition.counts[SELECTION_AFTER];
  const uint32_t count = is_before ? transition.counts[SELECTION_BEFORE] : after;
  const SelectedRow *parts = transition_parts(stored, SELECTION_AFTER) + (is_before ? after : 0);

  const uint32_t output = sum_index - (is_before ? line.outputs : 0);
  const uint32_t takers = BLOCK_THREADS >> target.tile_shift << line.slice_shift;
  const uint32_t taker = (slice * BLOCK_THREADS + threadIdx.x) >> target.tile_shift;
  const uint32_t sharing = max(takers / max(count, 1U), 1U);
  float4 &total = shares[threadIdx.x]; // Registers are short.
  total = {0, 0, 0, 0};
  for (const SelectedRow *part = parts + taker / sharing; part < parts + count; part += takers) {
    column.input = __ldcg(&part->input);
    const float4 sum =
        sum_share<RealEnds, true>(line, target, column, __ldcg(&part->row) * line.outputs + output,
                                  taker % sharing, sharing, busy_heads);
    const float weight = __ldcg(&part->weight);
    total = total + float4{sum.x * weight, sum.y * weight, sum.z * weight, sum.w * weight};
  }
  float4 share = total;
  const uint32_t tile = (sum_index << (line.shift - 1 - target.tile_shift)) + column.tile;
  if (line.slice_shift == 0 || join_slices(line, column, tile, slice, share, shares)) {
    store_sum<RealEnds>(line, column, sum_index, share, shares);
  }
}

#endif
