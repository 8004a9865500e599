// SPDX-License-Identifier: ISC
// The memory that the host and the kernels share. A quad is four floats: two complex bins.
#ifndef PINFOLD_KERNELS_LAYOUT_H
#define PINFOLD_KERNELS_LAYOUT_H

#include "lane/transition.h"

enum {
  BLOCK_THREADS = 512,
  WARP_THREADS = 32,
  QUAD_BYTES = 16,
  BIN_BYTES = 8,
  SMALLEST_PARTITION = 64,
  LARGEST_PARTITION = 8192,
};

/// So many thread blocks keep the bus full. More, reading a filter from mapped memory, would only
/// lengthen the queue in which every other lane's input has to stand.
enum { BUS_BLOCKS = 8 };

/// How a filter's spectrum is stored. A compact tile has four 16-bit integers for each quad, then a
/// float for each 16 quads, by which they are multiplied.
typedef enum { FORMAT_FULL, FORMAT_COMPACT, FORMAT_COUNT } SpectrumFormat;
enum { WORD_BYTES = 8, QUADS_PER_SCALE = 16 };

/// The 8-byte words that a tile of one partition takes.
static inline ON_BOTH_SIDES uint32_t tile_words(uint32_t format, uint32_t tile_shift) {
  const uint32_t quads = 1U << tile_shift;
  return format == FORMAT_COMPACT ? quads + quads / QUADS_PER_SCALE / 2 : 2 * quads;
}

/// One partition of one path. Its spectrum is cut into tiles, and the same tile of all partitions
/// lies together, so that a thread block that sums one tile reads one stretch of memory.
typedef struct __attribute__((aligned(16))) {
  const void *spectrum;   ///< Tile 0, in device or mapped memory.
  uint32_t tile_stride;   ///< In words.
  uint32_t input_and_age; ///< The input's index in the low byte; above it, the partition's.
} Product;

/// Where a run of newly transformed partitions goes.
typedef struct {
  void *first; ///< Tile 0 of the first; the others follow it.
  uint32_t tile_stride, tile_shift;
  uint32_t shift;
  uint32_t format;
  uint32_t count;
} SpectraRun;

/// A ring in mapped memory; see Ring.
typedef struct {
  float *samples;
  uint32_t segment_shift, segment_mask;
  uint32_t segment_stride, channel_stride;
} MappedRing;

static inline ON_BOTH_SIDES float *mapped_ring_at(const MappedRing *ring, uint64_t frame,
                                                  uint32_t channel) {
  const uint32_t segment = (uint32_t)(frame >> ring->segment_shift) & ring->segment_mask;
  const uint32_t within = (uint32_t)frame & ((1U << ring->segment_shift) - 1);
  return ring->samples + (size_t)segment * ring->segment_stride + channel * ring->channel_stride +
         within;
}

/// What Control.target names on a GPU: one level of a filter, and the ring for its results.
typedef struct __attribute__((aligned(16))) {
  const Product
      *products; ///< By output, then by format. A bank's are by row first, and all for input 0.
  const uint32_t *first_product; ///< For each of those, and one past the last.
  MappedRing results;
  uint32_t tile_shift; ///< log2 of the quads in a tile.
  uint8_t fills_bus;   ///< It reads so much across the bus that only BUS_BLOCKS may work on it.
  uint8_t is_small;    ///< One thread block is done with it sooner than several could be told.
} Target;

/// Where a bank's lane does one job at a time. Many inputs meet in few outputs, so each tile of a
/// sum is made in slices, which several thread blocks share.
typedef struct __attribute__((aligned(16))) {
  Transition *transition; ///< A copy of the job's.
  void *slice_sums;       ///< By sum, tile and slice.
  uint32_t *slices_done;  ///< By sum and tile.
} BankSpace;

/// A lane's part of a stream's state.
typedef struct {
  void *delay_line;        ///< For each input, the spectra of its last `depth` windows.
  void *sums;              ///< A spectrum for each of sums_of.
  const uint8_t *channels; ///< The input ring's channel for each input; NULL for the same index.
  const BankSpace *bank;   ///< NULL unless the lane is a bank's.
  uint32_t shift;          ///< log2 of the partition size, which is also the bins' number.
  uint32_t stride;         ///< Quads from one spectrum to the next in the two arrays.
  uint16_t depth;
  uint16_t inputs, outputs;
  uint16_t slice_shift; ///< log2 of a bank's slices, else 0.
} InputSpectra;

/// One for each output. A bank's are by SelectionKind first.
static inline ON_BOTH_SIDES uint32_t sums_of(const InputSpectra *line) {
  return (uint32_t)line->outputs * (line->bank ? SELECTION_COUNT : 1);
}

/// Each slice counts.
static inline ON_BOTH_SIDES uint32_t tiles_of(const InputSpectra *line, uint32_t tile_shift) {
  return sums_of(line) << (line->shift - 1 - tile_shift + line->slice_shift);
}

#endif
