// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT for a head.
#include "kernels/launch.h"
#include "kernels/multiply.cuh"
#include "kernels/windows.cuh"

namespace {

// Each block reads the control record across the bus, so there are no more than run at once.
constexpr uint32_t MOST_BLOCKS = 128;
constexpr uint32_t HEAD_THREADS = BLOCK_THREADS + 2 * WARP_THREADS;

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

/// A block owns a tile at a time. If `cancel` is still clear now, it was clear when the graph's
/// wait ended, so the job was there, and its target stays until it is complete.
__global__ void __launch_bounds__(HEAD_THREADS, 1) multiply(HeadJob head) {
  __shared__ float4 shares[BLOCK_THREADS];
  __shared__ ulonglong2 record; // Its target and serial number.
  __shared__ uint32_t cancelled;
  // Two more warps wait for the bus, while the rest set to work.
  const bool works = threadIdx.x < BLOCK_THREADS;
  if (threadIdx.x == BLOCK_THREADS) {
    record = __ldcv((const ulonglong2 *)head.control);
  } else if (threadIdx.x == BLOCK_THREADS + WARP_THREADS) {
    cancelled = __ldcv(head.cancel);
  }
  const uint64_t kept = works ? head.progress->kept : 0;
  const uint32_t tiles = tiles_of(&head.line, head.kept.tile_shift);
  const Control job = {nullptr, 0, 0, 0, 0, 1};
  for (uint32_t tile = blockIdx.x; works && tile < tiles; tile += gridDim.x) {
    multiply_tile<true, false>(head.line, head.kept, job, tile, shares);
  }
  __syncthreads();
  if (cancelled) {
    head.progress->cancelled = 1;
  } else if (works && record.y != kept) {
    head.progress->keeping = record.y;
    for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      keep_tile(head, load_struct((const Target *)record.x, FromDevice()), tile);
      multiply_tile<true, false>(head.line, head.kept, job, tile, shares);
    }
  }
}

/// The fence orders the counter behind the results that the kernel before this one wrote.
__global__ void commit(HeadJob head) {
  const HeadProgress progress = *head.progress;
  __threadfence_system();
  if (progress.cancelled) {
    head.progress->cancelled = 0;
    return;
  }
  *(volatile uint32_t *)head.completed = FIRST_JOB + progress.jobs + 1;
  *head.progress = {progress.keeping, progress.keeping, progress.jobs + 1, 0};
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
