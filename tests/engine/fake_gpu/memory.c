// SPDX-License-Identifier: ISC
// The calls that get, copy and give back memory. One that gives back does so even as it fails.
#include "base/numbers.h"
#include "cuda/driver.h"
#include "engine/fake_gpu/blocks.h"
#include "engine/fake_gpu/streams.h"
#include "support/require.h"
#include "support/wait.h"

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps) {
  FAIL_IF_ORDERED(cudaError_t);
  *memPool = (cudaMemPool_t)poolProps;
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
  (void)memPool;
  return fake_call();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
  (void)memPool, (void)minBytesToKeep;
  return fake_call();
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  const uint64_t room = pinfold_fake_gpu.room;
  const uint64_t used = pinfold_fake_gpu.device_bytes;
  *total = pinfold_fake_gpu.device.memory_bytes;
  *free = *total / 20 + room - MIN(used, room);
  return fake_call();
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream) {
  (void)memPool, (void)stream;
  FAIL_IF_ORDERED(cudaError_t);
  if (pinfold_fake_gpu.out_of_memory)
    return cudaErrorMemoryAllocation;
  pinfold_fake_gpu.device_bytes += size;
  *ptr = fake_block_new(size, true);
  return cudaSuccess;
}

static void free_block(const void *arguments) {
  fake_block_free(*(void *const *)arguments);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
  pinfold_fake_gpu.device_bytes -= fake_block_size(devPtr);
  fake_queue(hStream, free_block, (const void *)&devPtr, sizeof devPtr);
  return fake_call();
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
  (void)flags;
  FAIL_IF_ORDERED(cudaError_t);
  pinfold_fake_gpu.stalling_calls++;
  pinfold_fake_gpu.pinned_bytes += size;
  *pHost = fake_block_new(size, false);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr) {
  pinfold_fake_gpu.stalling_calls++;
  pinfold_fake_gpu.pinned_bytes -= fake_block_size(ptr);
  fake_block_free(ptr);
  return fake_call();
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags) {
  (void)prop, (void)flags;
  FAIL_IF_ORDERED(CUresult);
  if (pinfold_fake_gpu.maps_host_only)
    return CUDA_ERROR_INVALID_VALUE;
  *handle = size;
  pinfold_fake_gpu.objects++;
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  (void)handle;
  pinfold_fake_gpu.objects--;
  return (CUresult)fake_call();
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  (void)alignment, (void)addr, (void)flags;
  FAIL_IF_ORDERED(CUresult);
  *ptr = (CUdeviceptr)fake_block_new(size, false);
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  (void)size;
  fake_block_free((void *)ptr);
  return (CUresult)fake_call();
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  (void)offset, (void)flags;
  FAIL_IF_ORDERED(CUresult);
  fake_reach((void *)ptr, handle);
  pinfold_fake_gpu.pinned_bytes += size;
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  fake_reach((void *)ptr, size);
  pinfold_fake_gpu.pinned_bytes -= size;
  return (CUresult)fake_call();
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count) {
  (void)ptr, (void)size, (void)desc, (void)count;
  return (CUresult)fake_call();
}

// NOLINTEND(performance-no-int-to-ptr)

typedef struct {
  char *to;
  const char *from;
  size_t to_pitch, from_pitch, width, rows;
  bool is_staged; ///< `from` is the runtime's own copy.
} Copy;

static void copy(const void *arguments) {
  const Copy *job = arguments;
  for (size_t row = 0; row < job->rows; row++)
    memcpy(fake_reach(job->to + row * job->to_pitch, job->width),
           job->is_staged ? job->from : fake_reach(job->from + row * job->from_pitch, job->width),
           job->width);
  if (job->is_staged)
    free((void *)job->from);
  if (pinfold_fake_gpu.setup_delay_ms)
    test_sleep(pinfold_fake_gpu.setup_delay_ms * 1e-3);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  (void)kind;
  FAIL_IF_ORDERED(cudaError_t);
  pinfold_fake_gpu.copies++;
  const Copy job = {dst, memcpy(test_zeros(1, count), src, count), 0, 0, count, 1, true};
  fake_queue(stream, copy, &job, sizeof job);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  (void)kind;
  pinfold_fake_gpu.copies++;
  const Copy job = {dst, src, dpitch, spitch, width, height, false};
  return fake_launch(stream, copy, &job, sizeof job);
}
