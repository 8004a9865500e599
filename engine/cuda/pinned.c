// SPDX-License-Identifier: ISC
// cudaHostAlloc keeps every other thread out of the driver while it runs, half a millisecond for
// each megabyte, and cudaFreeHost also waits for all queued work. Mapping host memory through the
// driver's virtual memory API does neither, so the runtime's way is only for drivers before 12.2.
#include "cuda/pinned.h"

#include "base/memory.h"
#include "cuda/device_list.h"

#include <stdlib.h>

#define SLAB_BYTES ((size_t)4 << 20)
#define GRANULE_BYTES ((size_t)2 << 20)
enum { ALIGNMENT = 256, HOST_NUMA_LOCATION = 3, HOST_NUMA_ID = 134 }; // Not in the headers of 12.0.

/// A stretch of a slab. Those of one slab follow one another in the list.
struct Extent {
  char *start;
  size_t bytes;
  size_t slab_bytes; ///< 0 unless it is the first of its slab.
  bool is_free;
  Extent *next;
};

static CUresult map_slab(const Gpu *gpu, size_t bytes, char **start) {
  const int node = (int)device_attribute(gpu->index, HOST_NUMA_ID);
  const CUmemLocation host = {(CUmemLocationType)HOST_NUMA_LOCATION, MAX(node, 0)};
  const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = host};
  const CUmemAccessDesc users[] = {
      {host, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
      {{CU_MEM_LOCATION_TYPE_DEVICE, (int)gpu->index}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}};
  CUmemGenericAllocationHandle pages = 0;
  CUdeviceptr address = 0;
  CUresult result = driver()->cuMemCreate(&pages, bytes, &kind, 0);
  if (result)
    return result;
  result = driver()->cuMemAddressReserve(&address, bytes, 0, 0, 0);
  if (!result && !(result = driver()->cuMemMap(address, bytes, 0, pages, 0)) &&
      (result = driver()->cuMemSetAccess(address, bytes, users, COUNT_OF(users))))
    (void)driver()->cuMemUnmap(address, bytes);
  if (result && address)
    (void)driver()->cuMemAddressFree(address, bytes);
  (void)driver()->cuMemRelease(pages); // The mapping keeps them.
  *start = (char *)address;            // NOLINT(performance-no-int-to-ptr)
  return result;
}

static cudaError_t new_slab(Gpu *gpu, size_t bytes, char **start) {
  if (!gpu->pins_by_runtime) {
    const CUresult result = map_slab(gpu, bytes, start);
    gpu->pins_by_runtime = !gpu->extents && (result == CUDA_ERROR_NOT_SUPPORTED ||
                                             result == CUDA_ERROR_INVALID_VALUE ||
                                             result == CUDA_ERROR_INVALID_DEVICE);
    if (!gpu->pins_by_runtime)
      return (cudaError_t)result; // The two APIs number their errors alike.
  }
  return cudaHostAlloc((void **)start, bytes, cudaHostAllocMapped);
}

/// A slab that is larger than the usual holds one thing, so that nothing small keeps it.
static bool has_room(const Extent *extent, size_t bytes) {
  return extent->is_free && extent->bytes >= bytes &&
         (extent->bytes <= SLAB_BYTES || bytes > MAX(extent->bytes / 2, SLAB_BYTES));
}

PinfoldStatus pinned_take(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  bytes = round_up(MAX(bytes, 1), ALIGNMENT);
  Extent **link = &gpu->extents;
  while (*link && !has_room(*link, bytes))
    link = &(*link)->next;
  if (!*link) {
    const size_t slab_bytes = MAX(round_up(bytes, GRANULE_BYTES), SLAB_BYTES);
    Extent *slab = malloc(sizeof *slab);
    char *start = NULL;
    if (!slab)
      return FAIL_NO_MEMORY(why);
    PinfoldStatus status = memory_check(slab_bytes, why);
    if (!status)
      status = gpu_status(new_slab(gpu, slab_bytes, &start), "cannot get pinned memory", why);
    if (status) {
      free(slab);
      return status;
    }
    *slab = (Extent){start, slab_bytes, slab_bytes, true, NULL};
    *link = slab;
  }
  Extent *taken = *link;
  if (taken->bytes > bytes && taken->bytes <= SLAB_BYTES) {
    Extent *rest = malloc(sizeof *rest);
    if (!rest)
      return FAIL_NO_MEMORY(why);
    *rest = (Extent){taken->start + bytes, taken->bytes - bytes, 0, true, taken->next};
    taken->bytes = bytes;
    taken->next = rest;
  }
  taken->is_free = false;
  *memory = taken->start;
  return PINFOLD_OK;
}

static void release_free_slabs(Gpu *gpu, bool keeps_one) {
  for (Extent **link = &gpu->extents, *slab; (slab = *link);) {
    const bool is_unused = slab->is_free && slab->bytes == slab->slab_bytes;
    if (!is_unused || (keeps_one && slab->bytes == SLAB_BYTES)) {
      keeps_one = keeps_one && !is_unused;
      link = &slab->next;
      continue;
    }
    if (gpu->pins_by_runtime) {
      (void)gpu_status(cudaFreeHost(slab->start), "", NULL);
    } else {
      (void)driver()->cuMemUnmap((CUdeviceptr)slab->start, slab->bytes);
      (void)driver()->cuMemAddressFree((CUdeviceptr)slab->start, slab->bytes);
    }
    *link = slab->next;
    free(slab);
  }
}

void pinned_give_back(Gpu *gpu, void *memory) {
  for (Extent *extent = gpu->extents; extent; extent = extent->next)
    extent->is_free = extent->is_free || extent->start == memory;
  for (Extent *extent = gpu->extents, *next; extent && (next = extent->next);) {
    if (extent->is_free && next->is_free && !next->slab_bytes) {
      extent->bytes += next->bytes;
      extent->next = next->next;
      free(next);
    } else {
      extent = next;
    }
  }
  if (!gpu->pins_by_runtime)
    release_free_slabs(gpu, true);
}

void pinned_trim(Gpu *gpu) {
  release_free_slabs(gpu, false);
}
