// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT for a head.
#include "kernels/launch.h"
#include "kernels/multiply.cuh"
#include "kernels/windows.cuh"

namespace {

constexpr uint32_t MOST_BLOCKS = 128;
constexpr uint32_t HEAD_THREADS = BLOCK_THREADS + WARP_THREADS;
constexpr uint32_t ASKING_THREADS = 0b11; // Of that last warp.
constexpr uint32_t MOST_LOOKS = 1000;

/// If `cancel` is still clear now, it was clear when the graph's wait ended. So the job was there,
/// and its target stays until it is complete. The first verdict to be entered counts. [two threads]
__device__ uint32_t ask_host(const HeadJob &head) {
  const uint64_t kept = head.progress->kept;
  // One instruction reads both, so that they cross the bus together.
  const bool is_first = threadIdx.x == BLOCK_THREADS;
  const ulonglong2 record =
      __ldcv(is_first ? (const ulonglong2 *)head.control : (const ulonglong2 *)head.cancel);
  const uint32_t cancelled = __shfl_sync(ASKING_THREADS, (uint32_t)record.x, 1);
  if (!is_first) {
    return VERDICT_OPEN;
  }
  const uint32_t verdict = cancelled          ? VERDICT_CANCELLED
                           : record.y == kept ? VERDICT_KEPT
                                              : VERDICT_NEW_FILTER;
  if (verdict == VERDICT_NEW_FILTER) {
    head.progress->serial = record.y;
    head.progress->target = (const Target *)record.x;
    __threadfence();
  }
  if (verdict == VERDICT_KEPT) {
    atomicCAS(&head.progress->verdict, VERDICT_OPEN, verdict);
    return verdict; // Whatever counts, this block has nothing more to do.
  }
  const uint32_t earlier = atomicCAS(&head.progress->verdict, VERDICT_OPEN, verdict);
  return earlier == VERDICT_OPEN ? verdict : earlier;
}

/// Reads of one address across the bus go one after another, so the first block asks for all.
/// Another does so only if that one has not run. [two threads]
__device__ uint32_t await_verdict(const HeadJob &head) {
  for (uint32_t look = 0; blockIdx.x != 0 && look < MOST_LOOKS; look++) {
    const uint32_t verdict =
        __shfl_sync(ASKING_THREADS, *(const volatile uint32_t *)&head.progress->verdict, 0);
    if (verdict != VERDICT_OPEN) {
      return verdict;
    }
  }
  return ask_host(head);
}

/// Copies one tile of one output's products from a target to the head's kept filter.
__device__ void keep_tile(const HeadJob &head, const Target &from, uint32_t index) {
  const uint32_t output = index % head.line.outputs;
  const uint32_t tile = index / head.line.outputs;
  const uint32_t *first = from.first_product + FORMAT_COUNT * output;
  if (threadIdx.x <= FORMAT_COUNT) {
    ((uint32_t *)head.kept.first_product)[FORMAT_COUNT * output + threadIdx.x] = first[threadIdx.x];
  }
  const uint32_t within = threadIdx.x & ((1U << from.tile_shift) - 1);
  for (uint32_t p = first[0] + (threadIdx.x >> from.tile_shift); p < first[FORMAT_COUNT];
       p += BLOCK_THREADS >> from.tile_shift) {
    const Product source = from.products[p];
    Product &kept = ((Product *)head.kept.products)[p];
    ((float4 *)((uint2 *)kept.spectrum + tile * kept.tile_stride))[within] =
        ((const float4 *)((const uint2 *)source.spectrum +
                          (size_t)tile * source.tile_stride))[within];
    if (within == 0) {
      kept.input_and_age = source.input_and_age;
    }
  }
  meet();
}

/// A block owns a tile at a time. One more warp waits for the host, while the rest set to work.
__global__ void __launch_bounds__(HEAD_THREADS, 1) multiply(HeadJob head) {
  __shared__ float4 shares[BLOCK_THREADS];
  __shared__ uint32_t verdict;
  const uint32_t tiles =
      threadIdx.x < BLOCK_THREADS ? tiles_of(&head.line, head.kept.tile_shift) : 0;
  const Control job = {nullptr, 0, 0, 0, 0, 1};
  if (threadIdx.x == BLOCK_THREADS || threadIdx.x == BLOCK_THREADS + 1) {
    const uint32_t found = await_verdict(head);
    if (threadIdx.x == BLOCK_THREADS) {
      verdict = found;
    }
  }
  for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    multiply_tile<true, false>(head.line, head.kept, job, tile, shares);
  }
  __syncthreads();
  if (verdict != VERDICT_NEW_FILTER) {
    return;
  }
  __threadfence();
  const Target *target = *(const Target *const volatile *)&head.progress->target;
  for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    keep_tile(head, load_struct(target, FromDevice()), tile);
    multiply_tile<true, false>(head.line, head.kept, job, tile, shares);
  }
}

/// The fence orders the counter behind the results that the kernel before this one wrote.
__global__ void commit(HeadJob head) {
  const HeadProgress progress = *head.progress;
  __threadfence_system();
  if (progress.verdict != VERDICT_CANCELLED) {
    *(volatile uint32_t *)head.completed = FIRST_JOB + progress.jobs + 1;
    head.progress->jobs = progress.jobs + 1;
  }
  if (progress.verdict == VERDICT_NEW_FILTER) {
    head.progress->kept = progress.serial;
  }
  head.progress->verdict = VERDICT_OPEN;
}

} // namespace

cudaError_t launch_head_multiply(HeadJob head, cudaStream_t stream) {
  const uint32_t tiles = tiles_of(&head.line, head.kept.tile_shift);
  multiply<<<min(tiles, MOST_BLOCKS), HEAD_THREADS, 0, stream>>>(head);
  return cudaGetLastError();
}

cudaError_t launch_head_commit(HeadJob head, cudaStream_t stream) {
  commit<<<1, 1, 0, stream>>>(head);
  return cudaGetLastError();
}
