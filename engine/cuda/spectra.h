// SPDX-License-Identifier: ISC
// A filter's spectra and tables on the GPU, for either executor. For any thread but audio.
#ifndef PINFOLD_CUDA_SPECTRA_H
#define PINFOLD_CUDA_SPECTRA_H

#include "cuda/memory.h"
#include "cuda/upload.h"

enum { RESIDENCES = 2 };

typedef struct {
  Target target; ///< All but its results.
  void *tables;
  void *stores[RESIDENCES][FORMAT_COUNT];
} LevelSpectra;

typedef struct {
  Spectra spectra;
  Gpu *gpu;
  double link_rate; ///< Its part of the device's.
  uint32_t level_count;
  LevelSpectra levels[PINFOLD_MAX_LEVELS];
} GpuSpectra;

/// What follows from a level's size alone: its tile_shift and is_small.
Target target_for(const LaneGeometry *geometry, size_t products);

/// As in InputSpectra: enough slices to give each thread few products, or to fill a card.
uint32_t slice_shift_for(const LaneGeometry *bank);

/// Puts the earliest taps on the device, and maps those that do not fit. `stage_bytes` count
/// against the settings' limit. It fails as Executor.spectra_new does. Free the spectra, which
/// start as zeros but for `gpu` and `level_count`, whatever the result.
PinfoldStatus gpu_spectra_init(GpuSpectra *spectra, const SpectraRequest *request,
                               size_t stage_bytes, const Transformer *transformer,
                               PinfoldError *why);

void gpu_spectra_free(GpuSpectra *spectra);

#endif
