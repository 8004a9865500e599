// SPDX-License-Identifier: ISC
#include "cuda/memory.h"

#include "cuda/pinned.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_RESERVE_BYTES ((size_t)256 << 20)

struct Orphan {
  void *memory;
  Residence residence;
  Orphan *next;
};

PinfoldStatus device_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const cudaError_t error =
      cudaMallocFromPoolAsync(memory, round_up(bytes, QUAD_BYTES), gpu->pool, gpu->setup);
  if (error)
    *memory = NULL;
  return gpu_status(error, "cannot get memory on the GPU", why);
}

PinfoldStatus device_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const PinfoldStatus status = device_alloc(gpu, bytes, memory, why);
  if (status)
    return status;
  return gpu_status(launch_zero(*memory, divide_up(bytes, QUAD_BYTES), gpu->spare_grid, gpu->setup),
                    "cannot clear GPU memory", why);
}

PinfoldStatus device_write(Gpu *gpu, void *to, const void *from, size_t bytes, PinfoldError *why) {
  const cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, gpu->setup);
  return gpu_status(error ? error : gpu_await_stream(gpu, gpu->setup), "cannot write to the GPU",
                    why);
}

void device_trim(Gpu *gpu) {
  // The pool lets go only of memory that the driver has seen to be free.
  if (!gpu_await_stream(gpu, gpu->setup))
    (void)gpu_status(cudaMemPoolTrimTo(gpu->pool, 0), "", NULL);
}

PinfoldStatus device_available(size_t *bytes, PinfoldError *why) {
  size_t free_bytes = 0;
  size_t total = 0;
  const cudaError_t error = cudaMemGetInfo(&free_bytes, &total);
  *bytes = free_bytes - MIN(free_bytes, MAX(total / 20, LEAST_RESERVE_BYTES));
  return gpu_status(error, "cannot measure the GPU's memory", why);
}

PinfoldStatus mapped_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  *memory = NULL;
  pthread_mutex_lock(&gpu->memory_lock);
  const PinfoldStatus status = pinned_take(gpu, bytes, memory, why);
  pthread_mutex_unlock(&gpu->memory_lock);
  return status;
}

PinfoldStatus mapped_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why) {
  const PinfoldStatus status = mapped_alloc(gpu, bytes, memory, why);
  if (!status)
    memset(*memory, 0, bytes);
  return status;
}

/// [holding memory_lock]
static void release(Gpu *gpu, void *memory, Residence residence) {
  if (residence == MAPPED)
    pinned_give_back(gpu, memory);
  else
    (void)gpu_status(cudaFreeAsync(memory, gpu->setup), "", NULL);
}

static void release_or_keep(Gpu *gpu, void *memory, Residence residence) {
  if (!memory)
    return;
  pthread_mutex_lock(&gpu->memory_lock);
  Orphan *orphan = NULL;
  if (!gpu->fault) {
    release(gpu, memory, residence);
  } else if ((orphan = malloc(sizeof *orphan))) {
    *orphan = (Orphan){memory, residence, gpu->orphans};
    gpu->orphans = orphan;
  }
  pthread_mutex_unlock(&gpu->memory_lock);
}

void device_free(Gpu *gpu, void *memory) {
  release_or_keep(gpu, memory, ON_DEVICE);
}

void mapped_free(Gpu *gpu, void *memory) {
  release_or_keep(gpu, memory, MAPPED);
}

void memory_reclaim(Gpu *gpu) {
  pthread_mutex_lock(&gpu->memory_lock);
  for (Orphan *orphan; (orphan = gpu->orphans); free(orphan)) {
    gpu->orphans = orphan->next;
    release(gpu, orphan->memory, orphan->residence);
  }
  pinned_trim(gpu);
  pthread_mutex_unlock(&gpu->memory_lock);
  device_trim(gpu);
}

PinfoldStatus arena_new(Gpu *gpu, Residence residence, void (*lay_out)(void *context, Arena *arena),
                        void *context, Arena *arena, PinfoldError *why) {
  *arena = (Arena){NULL, 0};
  lay_out(context, arena);
  const PinfoldStatus status = (residence == MAPPED ? mapped_alloc_zeroed : device_alloc_zeroed)(
      gpu, MAX(arena->used, QUAD_BYTES), (void **)&arena->base, why);
  arena->used = 0;
  if (!status)
    lay_out(context, arena);
  return status;
}
