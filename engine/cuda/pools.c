// SPDX-License-Identifier: ISC
#include "cuda/pools.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

#define MOST_SPARE_PINNED_BYTES ((size_t)64 << 20)
#define LEAST_RESERVE_BYTES ((size_t)256 << 20)
enum { PINNED_HEADER_BYTES = 256, PINNED_GRANULE_BYTES = 64 << 10 };

PinfoldStatus device_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const cudaError_t error =
      cudaMallocFromPoolAsync(memory, round_up(bytes, QUAD_BYTES), gpu->pool, gpu->chores);
  if (error)
    *memory = NULL;
  return gpu_status(error, "cannot get memory on the GPU", why);
}

cudaError_t device_clear(const Gpu *gpu, void *memory, size_t bytes) {
  return launch_zero(memory, divide_up(bytes, QUAD_BYTES), gpu->spare_grid, gpu->chores);
}

PinfoldStatus device_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const PinfoldStatus status = device_alloc(gpu, bytes, memory, why);
  return status ? status
                : gpu_status(device_clear(gpu, *memory, bytes), "cannot clear GPU memory", why);
}

void device_free(Gpu *gpu, void *memory) {
  if (memory)
    (void)gpu_status(cudaFreeAsync(memory, gpu->chores), "", NULL);
}

void pools_trim_device(Gpu *gpu) {
  // The pool lets go only of memory that the driver has seen to be free.
  if (!gpu_await_stream(gpu->chores))
    (void)gpu_status(cudaMemPoolTrimTo(gpu->pool, 0), "", NULL);
}

size_t device_available(void) {
  size_t free_bytes = 0;
  size_t total = 0;
  if (gpu_status(cudaMemGetInfo(&free_bytes, &total), "", NULL))
    return 0;
  const size_t reserve = MAX(total / 20, LEAST_RESERVE_BYTES);
  return free_bytes > reserve ? free_bytes - reserve : 0;
}

/// Lies before the memory that is handed out. Blocks are kept for reuse because cudaFreeHost waits
/// for all queued work.
struct PinnedBlock {
  size_t bytes;
  PinnedBlock *next;
};

static PinnedBlock *take_spare(Gpu *gpu, size_t bytes) {
  pthread_mutex_lock(&gpu->pinned_lock);
  PinnedBlock **best = NULL;
  for (PinnedBlock **link = &gpu->spare_pinned; *link; link = &(*link)->next)
    if ((*link)->bytes >= bytes && (*link)->bytes <= 2 * bytes &&
        (!best || (*link)->bytes < (*best)->bytes))
      best = link;
  PinnedBlock *block = best ? *best : NULL;
  if (block)
    *best = block->next;
  pthread_mutex_unlock(&gpu->pinned_lock);
  return block;
}

PinfoldStatus pinned_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  bytes = round_up(bytes + PINNED_HEADER_BYTES, PINNED_GRANULE_BYTES);
  *memory = NULL;
  PinnedBlock *block = take_spare(gpu, bytes);
  if (!block) {
    PinfoldStatus status = memory_check(bytes, why);
    if (!status)
      status = gpu_status(cudaHostAlloc((void **)&block, bytes, cudaHostAllocMapped),
                          "cannot get pinned memory", why);
    if (status)
      return status;
    block->bytes = bytes;
  }
  *memory = (char *)block + PINNED_HEADER_BYTES;
  return PINFOLD_OK;
}

PinfoldStatus pinned_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const PinfoldStatus status = pinned_alloc(gpu, bytes, memory, why);
  if (!status)
    memset(*memory, 0, bytes);
  return status;
}

/// Keeps the newest blocks up to `kept_bytes`.
static void trim_pinned(Gpu *gpu, size_t kept_bytes) {
  PinnedBlock *excess = NULL;
  pthread_mutex_lock(&gpu->pinned_lock);
  for (PinnedBlock **link = &gpu->spare_pinned; *link;) {
    PinnedBlock *block = *link;
    if (block->bytes <= kept_bytes) {
      kept_bytes -= block->bytes;
      link = &block->next;
    } else {
      *link = block->next;
      block->next = excess;
      excess = block;
    }
  }
  pthread_mutex_unlock(&gpu->pinned_lock);
  for (PinnedBlock *next; excess; excess = next) {
    next = excess->next;
    (void)gpu_status(cudaFreeHost(excess), "", NULL);
  }
}

void pinned_free(Gpu *gpu, void *memory) {
  if (!memory)
    return;
  PinnedBlock *block = (PinnedBlock *)((char *)memory - PINNED_HEADER_BYTES);
  pthread_mutex_lock(&gpu->pinned_lock);
  block->next = gpu->spare_pinned;
  gpu->spare_pinned = block;
  pthread_mutex_unlock(&gpu->pinned_lock);
  trim_pinned(gpu, MOST_SPARE_PINNED_BYTES);
}

void pools_trim_pinned(Gpu *gpu) {
  trim_pinned(gpu, 0);
}
