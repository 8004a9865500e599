// SPDX-License-Identifier: ISC
// Kernels that prepare a filter or a stage. They ask no more of a multiprocessor than a resident
// block does.
#include "kernels/fft.cuh"
#include "kernels/launch.h"

#include <float.h>

namespace {

constexpr uint32_t STORE_THREADS = 128;

extern __shared__ float4 quads[];

/// Stores a quad of one of the run's partitions. A whole warp does so, for consecutive quads.
__device__ void store_quad(const SpectraRun &run, uint32_t partition, uint32_t quad, float4 bins) {
  const uint32_t width = 1U << run.tile_shift;
  const uint32_t within = quad & (width - 1);
  uint2 *tile = (uint2 *)run.first + (size_t)(quad >> run.tile_shift) * run.tile_stride +
                (size_t)partition * tile_words(run.format, run.tile_shift);
  if (run.format == FORMAT_FULL) {
    ((float4 *)tile)[within] = bins;
    return;
  }
  float peak = fmaxf(fmaxf(fabsf(bins.x), fabsf(bins.y)), fmaxf(fabsf(bins.z), fabsf(bins.w)));
  for (uint32_t distance = QUADS_PER_SCALE / 2; distance; distance /= 2) {
    peak = fmaxf(peak, __shfl_xor_sync(~0U, peak, distance));
  }
  const float scale = fmaxf(peak / INT16_MAX, FLT_MIN);
  ((short4 *)tile)[within] = {
      (short)__float2int_rn(bins.x / scale), (short)__float2int_rn(bins.y / scale),
      (short)__float2int_rn(bins.z / scale), (short)__float2int_rn(bins.w / scale)};
  if (within % QUADS_PER_SCALE == 0) {
    ((float *)(tile + width))[within / QUADS_PER_SCALE] = scale;
  }
}

/// A block owns as many partitions at a time as its shared memory holds.
__global__ void __launch_bounds__(BLOCK_THREADS, 2)
    transform_filter(const float4 *taps, SpectraRun run, uint32_t batch) {
  fft_init();
  const uint32_t quad_shift = run.shift - 1;
  const float scale = 1.0F / (float)(1U << run.shift);
  for (uint32_t first = blockIdx.x * batch; first < run.count; first += gridDim.x * batch) {
    const uint32_t count = min(batch, run.count - first);
    const float4 *from = taps + ((size_t)first << (run.shift - 2));
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count << (run.shift - 2); i += BLOCK_THREADS) {
      const float4 four = __ldcv(from + i);
      quads[2 * i] = {four.x * scale, 0, four.y * scale, 0};
      quads[2 * i + 1] = {four.z * scale, 0, four.w * scale, 0};
    }
    fft_forward((float2 *)quads, run.shift, count);
    for (uint32_t i = threadIdx.x; i < count << quad_shift; i += BLOCK_THREADS) {
      store_quad(run, first + (i >> quad_shift), i & ((1U << quad_shift) - 1), quads[i]);
    }
    __syncthreads();
  }
}

/// A row of blocks owns a partition, a thread a quad.
__global__ void store_filter(const float4 *spectra, uint32_t stride, SpectraRun run) {
  const uint32_t quad = blockIdx.x * STORE_THREADS + threadIdx.x;
  const uint32_t quad_count = 1U << (run.shift - 1);
  if (quad >= quad_count || blockIdx.y >= run.count) {
    return;
  }
  const float4 *from = spectra + (size_t)blockIdx.y * stride;
  const float scale = 0.5F / (float)(1U << run.shift);
  const float4 bins = from[quad];
  const float second = quad == 0 ? from[quad_count].x : bins.y;
  store_quad(run, blockIdx.y, quad,
             {bins.x * scale, second * scale, bins.z * scale, bins.w * scale});
}

__global__ void __launch_bounds__(BLOCK_THREADS, 2) zero(float4 *memory, size_t count) {
  for (size_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < count;
       i += gridDim.x * BLOCK_THREADS) {
    memory[i] = {0, 0, 0, 0};
  }
}

} // namespace

cudaError_t setup_configure(uint32_t bins) {
  const cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  const cudaError_t error = cudaFuncSetAttribute(transform_filter, limit, (int)bins * BIN_BYTES);
  return error ? error : cudaFuncSetAttribute(zero, limit, (int)bins * BIN_BYTES);
}

cudaError_t launch_transform_filter(const float *taps, SpectraRun run, GridSize grid,
                                    cudaStream_t stream) {
  transform_filter<<<grid.blocks, BLOCK_THREADS, grid.bins * BIN_BYTES, stream>>>(
      (const float4 *)taps, run, grid.bins >> run.shift);
  return cudaGetLastError();
}

cudaError_t launch_store_filter(const void *spectra, uint32_t stride, SpectraRun run,
                                cudaStream_t stream) {
  const dim3 grid = {stride / STORE_THREADS + 1, max(run.count, 1U)};
  store_filter<<<grid, STORE_THREADS, 0, stream>>>((const float4 *)spectra, stride, run);
  return cudaGetLastError();
}

cudaError_t launch_zero(void *memory, size_t count, GridSize grid, cudaStream_t stream) {
  zero<<<grid.blocks, BLOCK_THREADS, grid.bins * BIN_BYTES, stream>>>((float4 *)memory, count);
  return cudaGetLastError();
}
