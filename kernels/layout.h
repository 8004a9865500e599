// SPDX-License-Identifier: ISC
// The memory that the host and the kernels share. A quad is four floats: two complex bins.
#ifndef PINFOLD_KERNELS_LAYOUT_H
#define PINFOLD_KERNELS_LAYOUT_H

#include <stdint.h>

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

/// One partition of one path. Its spectrum is cut into tiles, and the same tile of all partitions
/// lies together, so that a thread block that sums one tile reads one stretch of memory.
typedef struct __attribute__((aligned(16))) {
  const void *spectrum;   ///< Tile 0, in device or mapped memory.
  uint32_t tile_stride;   ///< In quads.
  uint32_t input_and_age; ///< The input's index in the low byte; above it, the partition's.
} Product;

/// What the multiply-accumulate needs of a level.
typedef struct {
  const Product *products;       ///< By output.
  const uint32_t *first_product; ///< For each output, and one past the last.
  void *delay_line;              ///< For each input, the spectra of its last `depth` blocks.
  void *sums;                    ///< A spectrum for each output.
  uint32_t shift;                ///< log2 of the partition size, which is also the bins' number.
  uint32_t tile_shift;           ///< log2 of the quads in a tile.
  uint32_t stride;               ///< Quads from one spectrum to the next in the two arrays.
  uint32_t depth;
  uint32_t inputs, outputs;
} LevelSpectra;

/// Where a batch of newly transformed partitions goes.
typedef struct {
  void *first; ///< Tile 0 of the first; the others follow it.
  uint32_t tile_stride, tile_shift;
  uint32_t shift;
  uint32_t count;
} SpectraTarget;

/// A ring in mapped memory; see Ring.
typedef struct {
  float *samples;
  uint32_t slot_shift, slot_mask;
  uint32_t slot_stride, channel_stride;
} MappedRing;

/// How far a lane has come. Only the thread that ends a job changes it.
typedef struct {
  uint64_t job;
  uint64_t first_audible;
  uint32_t newest;    ///< The place in the delay line for this job's spectra.
  uint32_t cancelled; ///< The cufft executor's: this run of the graph is not to count.
} Progress;

/// A lane of the resident kernel, in device memory.
typedef struct __attribute__((aligned(16))) {
  LevelSpectra spectra;
  MappedRing input, output;
  const uint32_t *input_channels; ///< The ring's channel for each input; NULL for the same index.
  uint32_t *completed;            ///< Mapped.
  Progress progress;
  uint32_t product_count;
  uint32_t batch;  ///< Channels that one thread block transforms together.
  uint8_t urgency; ///< Above 0.
  uint8_t is_head;
  uint8_t is_solo; ///< So small that one thread block does all of a job.
} ResidentLane;

enum {
  URGENCY_HEAD = 255,
  URGENCY_SOON = 192, ///< From here up, some thread blocks are kept free for it.
  URGENCY_BUS = 1,    ///< Only a few thread blocks take it; see BUS_BLOCKS.
  BELL_SLOTS = 4096,
  FIRST_SLOT = 16, ///< Those before it make room for control words, so that one read gets both.
  QUICK_PRODUCTS = 128,
};

/// Heads that fit in shared memory are quick: the thread block that polls for them does them.
typedef enum { TABLE_QUICK, TABLE_SCHEDULED, TABLE_COUNT } BellTableKind;

/// Doorbells in mapped memory. A bell counts the jobs of every lane that has had its slot.
typedef union __attribute__((aligned(128))) {
  struct {
    uint32_t slots_in_use; ///< No slot from here on has ever been rung.
    uint32_t cut_lease;    ///< This lease and those before it end at once.
  } control;
  uint32_t bells[BELL_SLOTS];
} BellTable;

typedef struct {
  BellTable tables[TABLE_COUNT];
  uint32_t ended_lease; ///< The kernel writes these two as a lease ends.
  uint32_t busy_lanes;
} ResidentMailbox;

enum { TIER_ANY, TIER_URGENT, TIER_COUNT };

/// The resident kernel's state in device memory, which outlasts each lease. It starts as zeros.
typedef struct {
  union __attribute__((aligned(16))) {
    struct {
      uint32_t closed_lease[TIER_COUNT]; ///< The workers of a tier leave when it is theirs.
      uint32_t slots_in_use;
    } control;
    uint8_t urgency[BELL_SLOTS]; ///< Of each lane that has tiles to claim, else 0.
  } board;
  uint32_t seen[TABLE_COUNT][BELL_SLOTS];
  unsigned long long tickets[BELL_SLOTS]; ///< Phase, number of tiles, and the next to be claimed.
  uint32_t tiles_done[BELL_SLOTS];
  uint32_t backlog[BELL_SLOTS]; ///< Jobs that were rung for and are not complete.
  /// Lanes that a call waits for. It is often read, so it is kept from the counters below.
  uint32_t busy_heads;
  ResidentLane lanes[TABLE_COUNT][BELL_SLOTS];
  uint32_t working[TIER_COUNT];
  uint32_t busy_lanes;
} ResidentState;

#endif
