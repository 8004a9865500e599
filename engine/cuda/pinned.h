// SPDX-License-Identifier: ISC
// Pinned host memory that the device sees at the same address, cut from large slabs. For any thread
// but audio that holds the device's memory_lock.
#ifndef PINFOLD_CUDA_PINNED_H
#define PINFOLD_CUDA_PINNED_H

#include "cuda/gpu.h"

/// Aligned to 256 bytes.
PinfoldStatus pinned_take(Gpu *gpu, size_t bytes, void **memory, PinfoldError *why);

void pinned_give_back(Gpu *gpu, void *memory);

/// Returns every slab that is free to the system. Call it while no audio runs on the device.
void pinned_trim(Gpu *gpu);

#endif
