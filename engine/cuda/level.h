// SPDX-License-Identifier: ISC
// One level's spectra and tables on the GPU, for either executor. For any thread but audio.
#ifndef PINFOLD_CUDA_LEVEL_H
#define PINFOLD_CUDA_LEVEL_H

#include "cuda/gpu.h"
#include "lane/spectra_table.h"

/// How an executor wants a level's spectra.
typedef struct {
  uint32_t stride;           ///< As in LevelSpectra.
  uint32_t tile_shift;       ///< The same.
  uint32_t channel_multiple; ///< Room is left to round the channels up to this.
} LevelFormat;

/// How an executor makes spectra from taps.
typedef struct {
  uint32_t spacing; ///< 1 for partitions back to back, 2 for each followed by as many zeros.
  /// Queues the work on the chores stream.
  cudaError_t (*transform)(void *context, const float *taps, SpectraTarget target);
  void *context;
} Transformer;

enum { ON_DEVICE, MAPPED, PLACES };

typedef struct {
  LevelSpectra spectra;
  size_t delay_line_bytes;
  void *tables;
  void *filter[PLACES];
  size_t device_bytes, mapped_bytes;
  bool fills_bus; ///< A job reads so much of its filter across the bus that it has to be held back.
} GpuLevel;

/// The tile width that gives a thread block enough to do, and the device enough tiles.
uint32_t level_tile_shift(const SpectraTable *table);

/// The device memory that a level needs whatever becomes of its filter.
size_t level_fixed_bytes(const SpectraTable *table);

/// Takes what it can of its filter's room from `budget`, and maps the later partitions. Free the
/// level whatever the result.
PinfoldStatus level_init(GpuLevel *level, Gpu *gpu, const SpectraTable *table, LevelFormat format,
                         const Transformer *transformer, size_t *budget, PinfoldError *why);

void level_free(GpuLevel *level, Gpu *gpu);

#endif
