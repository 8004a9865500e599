// SPDX-License-Identifier: ISC
// Kernels that prepare a stage. They ask no more of a multiprocessor than a resident block does.
#include "kernels/fft.cuh"
#include "kernels/launch.h"
#include "kernels/multiply.cuh"

namespace {

extern __shared__ float4 quads[];

/// A block owns as many partitions at a time as its shared memory holds.
__global__ void __launch_bounds__(BLOCK_THREADS, 2)
    transform_filter(const float4 *taps, SpectraTarget target, uint32_t batch) {
  fft_init();
  const uint32_t quad_shift = target.shift - 1;
  const float scale = 1.0F / (float)(1U << target.shift);
  for (uint32_t first = blockIdx.x * batch; first < target.count; first += gridDim.x * batch) {
    const uint32_t count = min(batch, target.count - first);
    const float4 *from = taps + ((size_t)first << (target.shift - 2));
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count << (target.shift - 2); i += BLOCK_THREADS) {
      const float4 four = __ldcv(from + i);
      quads[2 * i] = {four.x * scale, 0, four.y * scale, 0};
      quads[2 * i + 1] = {four.z * scale, 0, four.w * scale, 0};
    }
    fft_forward((float2 *)quads, target.shift, count);
    for (uint32_t i = threadIdx.x; i < count << quad_shift; i += BLOCK_THREADS) {
      *filter_quad(target, first + (i >> quad_shift), i & ((1U << quad_shift) - 1)) = quads[i];
    }
    __syncthreads();
  }
}

__global__ void __launch_bounds__(BLOCK_THREADS, 2) zero(float4 *memory, size_t count) {
  for (size_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < count;
       i += gridDim.x * BLOCK_THREADS) {
    memory[i] = {0, 0, 0, 0};
  }
}

} // namespace

cudaError_t chores_configure(uint32_t bins) {
  const cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  const cudaError_t error = cudaFuncSetAttribute(transform_filter, limit, (int)bins * BIN_BYTES);
  return error ? error : cudaFuncSetAttribute(zero, limit, (int)bins * BIN_BYTES);
}

cudaError_t launch_transform_filter(const float *taps, SpectraTarget target, GridSize grid,
                                    cudaStream_t stream) {
  transform_filter<<<grid.blocks, BLOCK_THREADS, grid.bins * BIN_BYTES, stream>>>(
      (const float4 *)taps, target, grid.bins >> target.shift);
  return cudaGetLastError();
}

cudaError_t launch_zero(void *memory, size_t count, GridSize grid, cudaStream_t stream) {
  zero<<<grid.blocks, BLOCK_THREADS, grid.bins * BIN_BYTES, stream>>>((float4 *)memory, count);
  return cudaGetLastError();
}
