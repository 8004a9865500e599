// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT for a head.
#include "kernels/launch.h"
#include "kernels/multiply.cuh"
#include "kernels/windows.cuh"

namespace {

// Each block reads the control record across the bus, so there are no more than run at once.
constexpr uint32_t MOST_BLOCKS = 256;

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
  __syncthreads();
}

/// A block owns a tile at a time. If `cancel` is still clear now, it was clear when the graph's
/// wait ended, so the job was there, and its target stays until it is complete.
__global__ void __launch_bounds__(BLOCK_THREADS, 2) multiply(HeadJob head) {
  __shared__ float4 shares[BLOCK_THREADS];
  __shared__ const Target *changed;
  const bool asks = threadIdx.x == BLOCK_THREADS - 1;
  const ulonglong2 record = asks ? __ldcv((const ulonglong2 *)head.control) : ulonglong2{};
  const uint32_t cancelled = asks ? __ldcv(head.cancel) : 0;
  const uint64_t kept = asks ? head.progress->kept : 0;
  const uint32_t tiles = tiles_of(&head.line, head.kept.tile_shift);
  const Control job = {nullptr, 0, 0, 0, 0, 1};
  for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    multiply_tile<true>(head.line, head.kept, job, tile, shares);
  }
  if (asks) {
    changed = cancelled || record.y == kept ? nullptr : (const Target *)record.x;
    if (cancelled) {
      head.progress->cancelled = 1;
    } else if (changed) {
      head.progress->keeping = record.y;
    }
  }
  __syncthreads();
  for (uint32_t tile = blockIdx.x; changed && tile < tiles; tile += gridDim.x) {
    keep_tile(head, load_struct(changed, FromDevice()), tile);
    multiply_tile<true>(head.line, head.kept, job, tile, shares);
  }
}

/// The fence orders the counter behind the results that the kernel before this one wrote.
__global__ void commit(HeadJob head) {
  const HeadProgress progress = *head.progress;
  if (progress.cancelled) {
    head.progress->cancelled = 0;
    return;
  }
  __threadfence_system();
  *(volatile uint32_t *)head.completed = FIRST_JOB + progress.jobs + 1;
  *head.progress = {progress.keeping, progress.keeping, progress.jobs + 1, 0};
}

} // namespace

cudaError_t launch_head_multiply(HeadJob head, cudaStream_t stream) {
  const uint32_t tiles = tiles_of(&head.line, head.kept.tile_shift);
  multiply<<<min(tiles, MOST_BLOCKS), BLOCK_THREADS, 0, stream>>>(head);
  return cudaGetLastError();
}

cudaError_t launch_head_commit(HeadJob head, cudaStream_t stream) {
  commit<<<1, 1, 0, stream>>>(head);
  return cudaGetLastError();
}
