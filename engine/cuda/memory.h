// SPDX-License-Identifier: ISC
// Device and mapped memory, got and given back without disturbing the work that is running. What is
// freed while the device has a fault may still be in use, and is kept until memory_reclaim. For any
// thread but audio.
#ifndef PINFOLD_CUDA_MEMORY_H
#define PINFOLD_CUDA_MEMORY_H

#include "base/arena.h"
#include "cuda/gpu.h"

/// Usable by the setup stream at once, and by the rest once that has been waited for.
PinfoldStatus device_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// The same, with zeros.
PinfoldStatus device_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// Copies a table to the device, and waits for the setup stream.
PinfoldStatus device_write(Gpu *gpu, void *to, const void *from, size_t bytes, PinfoldError *why);

/// Nothing uses it any more but the setup stream. NULL is ignored.
void device_free(Gpu *gpu, void *memory);

/// Returns the device memory that was freed to the system.
void device_trim(Gpu *gpu);

/// The device memory that may be taken, with a reserve left for the desktop.
PinfoldStatus device_available(size_t *bytes, PinfoldError *why);

/// Pinned, with the same address on both sides, and aligned to 256 bytes.
PinfoldStatus mapped_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// The same, with zeros.
PinfoldStatus mapped_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// Nothing uses it any more. NULL is ignored.
void mapped_free(Gpu *gpu, void *memory);

/// Returns all that was freed to the system. Every stream of the device is at rest.
void memory_reclaim(Gpu *gpu);

static inline void *arena_take(Arena *arena, size_t bytes) {
  return arena_take_aligned(arena, bytes, 256);
}

typedef enum { ON_DEVICE, MAPPED } Residence;

/// Gets zeroed memory for all that `lay_out` takes. `*arena` is then the block and its size.
PinfoldStatus arena_new(Gpu *gpu, Residence residence, void (*lay_out)(void *context, Arena *arena),
                        void *context, Arena *arena, PinfoldError *why);

#endif
