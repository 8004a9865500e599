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

/// A stretch of a slab. They follow one another in its list.
typedef struct Extent Extent;
struct Extent {
  char *start;
  size_t bytes;
  bool is_free;
  Extent *next;
};

struct Slab {
  size_t bytes, free_bytes;
  Extent first;
  Slab *next;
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

static cudaError_t pin(Gpu *gpu, size_t bytes, char **start) {
  if (!gpu->pins_by_runtime) {
    const CUresult result = map_slab(gpu, bytes, start);
    gpu->pins_by_runtime =
        !gpu->slabs && (result == CUDA_ERROR_NOT_SUPPORTED || result == CUDA_ERROR_INVALID_VALUE ||
                        result == CUDA_ERROR_INVALID_DEVICE);
    if (!gpu->pins_by_runtime)
      return (cudaError_t)result; // The two APIs number their errors alike.
  }
  return cudaHostAlloc((void **)start, bytes, cudaHostAllocMapped);
}

/// A slab that is larger than the usual holds one thing, so that nothing small keeps it.
static Extent *find_room(Slab *slab, size_t bytes) {
  if (slab->free_bytes < bytes ||
      (slab->bytes > SLAB_BYTES && bytes <= MAX(slab->bytes / 2, SLAB_BYTES)))
    return NULL;
  Extent *extent = &slab->first;
  while (extent && !(extent->is_free && extent->bytes >= bytes))
    extent = extent->next;
  return extent;
}

static PinfoldStatus slab_new(Gpu *gpu, size_t least_bytes, Slab **slab, PinfoldError *why) {
  const size_t bytes = MAX(round_up(least_bytes, GRANULE_BYTES), SLAB_BYTES);
  Slab *made = malloc(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  *made = (Slab){bytes, bytes, {.bytes = bytes, .is_free = true}, NULL};
  PinfoldStatus status = memory_check(bytes, why);
  if (!status)
    status = gpu_status(pin(gpu, bytes, &made->first.start), "cannot get pinned memory", why);
  if (status)
    free(made);
  else
    *slab = made;
  return status;
}

PinfoldStatus pinned_take(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  bytes = round_up(MAX(bytes, 1), ALIGNMENT);
  Slab **link = &gpu->slabs;
  Extent *taken = NULL;
  while (*link && !(taken = find_room(*link, bytes)))
    link = &(*link)->next;
  if (!taken) {
    const PinfoldStatus status = slab_new(gpu, bytes, link, why);
    if (status)
      return status;
    taken = &(*link)->first;
  }
  if (taken->bytes > bytes && taken->bytes <= SLAB_BYTES) {
    Extent *rest = malloc(sizeof *rest);
    if (!rest)
      return FAIL_NO_MEMORY(why);
    *rest = (Extent){taken->start + bytes, taken->bytes - bytes, true, taken->next};
    taken->bytes = bytes;
    taken->next = rest;
  }
  taken->is_free = false;
  (*link)->free_bytes -= taken->bytes;
  *memory = taken->start;
  return PINFOLD_OK;
}

static void release_free_slabs(Gpu *gpu, bool keeps_one) {
  for (Slab **link = &gpu->slabs, *slab; (slab = *link);) {
    const bool is_unused = slab->free_bytes == slab->bytes;
    if (!is_unused || (keeps_one && slab->bytes == SLAB_BYTES)) {
      keeps_one = keeps_one && !is_unused;
      link = &slab->next;
      continue;
    }
    if (gpu->pins_by_runtime) {
      (void)gpu_status(cudaFreeHost(slab->first.start), "", NULL);
    } else {
      (void)driver()->cuMemUnmap((CUdeviceptr)slab->first.start, slab->bytes);
      (void)driver()->cuMemAddressFree((CUdeviceptr)slab->first.start, slab->bytes);
    }
    *link = slab->next;
    free(slab);
  }
}

void pinned_give_back(Gpu *gpu, void *memory) {
  Slab *slab = gpu->slabs;
  while ((uintptr_t)memory - (uintptr_t)slab->first.start >= slab->bytes)
    slab = slab->next;
  Extent *given = &slab->first;
  while (given->start != memory)
    given = given->next;
  given->is_free = true;
  slab->free_bytes += given->bytes;
  for (Extent *extent = &slab->first, *next; (next = extent->next);) {
    if (extent->is_free && next->is_free) {
      extent->bytes += next->bytes;
      extent->next = next->next;
      free(next);
    } else {
      extent = next;
    }
  }
  if (slab->free_bytes == slab->bytes && !gpu->pins_by_runtime)
    release_free_slabs(gpu, true);
}

void pinned_trim(Gpu *gpu) {
  release_free_slabs(gpu, false);
}
