// SPDX-License-Identifier: ISC
// The memory that the host and the resident kernel share.
#ifndef PINFOLD_KERNELS_RESIDENT_LAYOUT_H
#define PINFOLD_KERNELS_RESIDENT_LAYOUT_H

#include "kernels/layout.h"

enum { QUICK_PRODUCTS = 128, MOST_SOLO_BINS = 4096 };

/// A quick head's own copy of its filter. It can be fetched before the control record has come to
/// say whether the filter is still the same, and so still there.
typedef struct __attribute__((aligned(16))) {
  uint8_t input_of[QUICK_PRODUCTS];
  uint8_t first_product[QUICK_PRODUCTS + 1];
  // A spectrum for each product follows.
} KeptFilter;

/// A lane of the resident kernel, in device memory.
typedef struct __attribute__((aligned(16))) {
  // Of the open job. A head starts with all but the products, as the rest is the same for each job.
  Control job;
  Target target;
  uint32_t next_job;

  uint32_t job_mask;
  InputSpectra line;
  MappedRing input;
  const Control *controls; ///< Mapped, as are the next three.
  TransitionRing transitions;
  const uint64_t *first_audible;
  uint32_t *completed;
  KeptFilter *kept;
  uint32_t partitions;
  uint16_t quick_products;
  uint8_t urgency; ///< Above 0.
  uint8_t is_head;
} ResidentLane;

enum {
  URGENCY_HEAD = 255,
  URGENCY_SOON = 192, ///< From here up, some thread blocks are kept free for it.
  URGENCY_BUS = 1,    ///< Only a few thread blocks take it; see BUS_BLOCKS.
  MOST_BELLS = 4096,
  FIRST_BELL = 16, ///< Those before it make room for control words, so that one read gets both.
};

/// Heads that fit in shared memory are quick: the thread block that polls for them does them.
typedef enum { TABLE_QUICK, TABLE_SCHEDULED, TABLE_COUNT } BellTableKind;

/// Doorbells in mapped memory. A bell counts the jobs of every lane that has had it.
typedef union __attribute__((aligned(128))) {
  struct {
    uint32_t bells_in_use; ///< No bell from here on has ever been rung.
    uint32_t cut_lease;    ///< This lease and those before it end at once.
  } control;
  uint32_t bells[MOST_BELLS];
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
      uint32_t bells_in_use;
    } control;
    uint8_t urgency[MOST_BELLS]; ///< Of each lane that has tiles to claim, else 0.
  } board;
  uint32_t seen[TABLE_COUNT][MOST_BELLS];
  unsigned long long tickets[MOST_BELLS]; ///< Phase, number of tiles, and the next to be claimed.
  uint32_t tiles_done[MOST_BELLS];
  uint32_t backlog[MOST_BELLS]; ///< Jobs that were rung for and are not complete.
  /// Lanes that a call waits for. It is often read, so it is kept from the counters below.
  uint32_t busy_heads;
  ResidentLane lanes[TABLE_COUNT][MOST_BELLS];
  uint32_t working[TIER_COUNT];
  uint32_t busy_lanes;
} ResidentState;

#endif
