// SPDX-License-Identifier: ISC
// Device and pinned memory, got and given back without waiting for the work that is running. For
// any thread but audio.
#ifndef PINFOLD_CUDA_POOLS_H
#define PINFOLD_CUDA_POOLS_H

#include "cuda/gpu.h"

/// Usable by the chores stream at once, and by the rest once that has been waited for.
PinfoldStatus device_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// The same, with zeros.
PinfoldStatus device_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// Queues clearing on the chores stream.
cudaError_t device_clear(const Gpu *gpu, void *memory, size_t bytes);

/// Nothing uses it any more but chores. NULL is ignored.
void device_free(Gpu *gpu, void *memory);

/// The device memory that may be taken, with a reserve left for the desktop.
size_t device_available(void);

/// Mapped, with the same address on both sides, and aligned to 256 bytes.
PinfoldStatus pinned_alloc(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// The same, with zeros.
PinfoldStatus pinned_alloc_zeroed(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

/// Nothing uses it any more. NULL is ignored.
void pinned_free(Gpu *gpu, void *memory);

/// Returns the device memory that was freed to the system.
void pools_trim_device(Gpu *gpu);

/// Returns all spare pinned memory to the system.
void pools_trim_pinned(Gpu *gpu);

#endif
