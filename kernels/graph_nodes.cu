// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT. Their arguments never change, so that a graph can be queued
// before its job exists: what differs from job to job is in Progress.
#include "kernels/launch.h"
#include "kernels/multiply.cuh"

namespace {

constexpr uint32_t STORE_THREADS = 128;

/// A row of blocks owns a partition, a thread a quad.
__global__ void store_filter(const float4 *spectra, uint32_t stride, SpectraTarget target) {
  const uint32_t quad = blockIdx.x * STORE_THREADS + threadIdx.x;
  const uint32_t quad_count = 1U << (target.shift - 1);
  if (quad >= quad_count || blockIdx.y >= target.count) {
    return;
  }
  const float4 *from = spectra + (size_t)blockIdx.y * stride;
  const float scale = 0.5F / (float)(1U << target.shift);
  const float4 bins = from[quad];
  const float second = quad == 0 ? from[quad_count].x : bins.y;
  *filter_quad(target, blockIdx.y, quad) = {bins.x * scale, second * scale, bins.z * scale,
                                            bins.w * scale};
}

/// A row of blocks owns an input, a thread a quad.
__global__ void store_input(const float4 *spectra, LevelSpectra level, const Progress *progress) {
  const uint32_t quad = blockIdx.x * STORE_THREADS + threadIdx.x;
  if (quad < level.stride && blockIdx.y < level.inputs) {
    delayed_spectrum(level, blockIdx.y, progress->newest)[quad] =
        spectra[blockIdx.y * level.stride + quad];
  }
}

/// A block owns a tile at a time. One more reads `cancel` across the bus meanwhile: if it is still
/// clear now, it was clear when the graph's wait ended, so the input was there.
__global__ void __launch_bounds__(BLOCK_THREADS, 2)
    multiply(LevelSpectra level, Progress *progress, const volatile uint32_t *cancel) {
  __shared__ float4 shares[BLOCK_THREADS];
  if (blockIdx.x == 0) {
    if (threadIdx.x == 0 && progress) {
      progress->cancelled = *cancel;
    }
  } else if (progress->job >= progress->first_audible) {
    for (uint32_t tile = blockIdx.x - 1; tile < tiles_of(level); tile += gridDim.x - 1) {
      multiply_tile<true>(level, progress->newest, tile, shares);
    }
  }
}

/// The fence orders the counter behind the output that the kernel before this one wrote.
__global__ void commit(Progress *progress, uint32_t depth, volatile uint32_t *completed) {
  if (!progress || progress->cancelled) {
    return;
  }
  const uint64_t next = ++progress->job;
  progress->newest = progress->newest + 1 == depth ? 0 : progress->newest + 1;
  __threadfence_system();
  *completed = (uint32_t)next;
}

dim3 rows_of(uint32_t quads, uint32_t rows) {
  return {quads / STORE_THREADS + 1, rows ? rows : 1};
}

} // namespace

cudaError_t launch_store_filter(const void *spectra, uint32_t stride, SpectraTarget target,
                                cudaStream_t stream) {
  store_filter<<<rows_of(stride, target.count), STORE_THREADS, 0, stream>>>((const float4 *)spectra,
                                                                            stride, target);
  return cudaGetLastError();
}

cudaError_t launch_store_input(const void *spectra, LevelSpectra level, const Progress *progress,
                               cudaStream_t stream) {
  store_input<<<rows_of(level.stride, level.inputs), STORE_THREADS, 0, stream>>>(
      (const float4 *)spectra, level, progress);
  return cudaGetLastError();
}

cudaError_t launch_multiply(LevelSpectra level, Progress *progress, const uint32_t *cancel,
                            uint32_t most_blocks, cudaStream_t stream) {
  multiply<<<min(tiles_of(level), most_blocks) + 1, BLOCK_THREADS, 0, stream>>>(level, progress,
                                                                                cancel);
  return cudaGetLastError();
}

cudaError_t launch_commit(Progress *progress, uint32_t depth, uint32_t *completed,
                          cudaStream_t stream) {
  commit<<<1, 1, 0, stream>>>(progress, depth, completed);
  return cudaGetLastError();
}
