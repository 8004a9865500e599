// SPDX-License-Identifier: ISC
// What the core asks of an executor: the CPU's workers, the resident kernel or cuFFT.
//
// A level of partition size P cuts the stream into blocks: block k is frames kP up to (k + 1)P. Job
// k transforms blocks k - 1 and k, sums the products with the spectra of earlier jobs, and leaves P
// frames that belong at frame kP + offset of the output.
//
// A lane runs one level's jobs in order, away from the audio thread. The two sides share an input
// ring, an output ring and two counters. The core fills the input, then adds to `submitted`; the
// executor fills the output, then stores `completed`, with release order. Both counters hold the
// low 32 bits of the next job's number, and wrap.
//
// A GPU level at offset 0 is a head: its job is not a block but a request, numbered from 0. The
// core writes blocks k - 1 and k, the latter filled as far as it has come, to the lane's one input
// slot, submits, and waits for block k's output in the one output slot. A head has one partition
// and no state, and at most one request is out at a time.
#ifndef PINFOLD_LANE_EXECUTOR_H
#define PINFOLD_LANE_EXECUTOR_H

#include "lane/history.h"
#include "lane/spectra_table.h"

/// Slots of audio. Frame f of channel c lies at
/// samples[f / slot_frames % slots * slot_stride + c * channel_stride + f % slot_frames].
typedef struct {
  float *samples;
  uint32_t slot_frames; ///< A power of two.
  uint32_t slots;       ///< A power of two.
  size_t slot_stride;
  size_t channel_stride;
} Ring;

static inline float *ring_at(const Ring *ring, uint64_t frame) {
  const uint64_t slot = (frame >> __builtin_ctz(ring->slot_frames)) & (ring->slots - 1);
  return ring->samples + slot * ring->slot_stride + (frame & (ring->slot_frames - 1));
}

/// The blocks that an output ring needs, so that no job overwrites a result before it is read.
static inline uint32_t lane_output_blocks(const PinfoldLevel *level) {
  const uint32_t needed = level->offset / level->partition + 2;
  return 2u << (31 - __builtin_clz(needed - 1));
}

/// A ring that the core fills from the history, for an executor that cannot read the history. The
/// core never overwrites input that an unfinished job needs.
typedef struct {
  Ring ring;
  uint32_t channel_count;
  const uint32_t *channels; ///< The input that each ring channel carries; NULL for all, in order.
  /// The slot_frames samples before each channel of a slot repeat the block before it, so that a
  /// job's input is contiguous. A head's inlet is always so.
  bool windowed;
} Inlet;

typedef struct Lane Lane;
struct Lane {
  const SpectraTable *table;
  /// The core only ever adds to it, so an executor may add a bias of its own.
  _Atomic uint32_t *submitted;
  const _Atomic uint32_t *completed;
  /// The first job whose output will be read. Earlier ones only have to leave their input spectra,
  /// and those too old to meet any partition need not even do that. The core raises it after a
  /// miss.
  _Atomic uint64_t first_audible;
  const Inlet *inlet; ///< NULL where the executor reads the history. Lanes may share one.
  Ring output;        ///< Block k is job k's result. Channel c is table->outputs[c].

  /// Called after each submission. It may wake a thread and must not block. [audio thread]
  void (*notify)(Lane *lane);
  /// May be NULL. Called in place of sleeping by a thread that is allowed to take its time: does
  /// some of the lane's work, and returns false if there was none to take.
  bool (*assist)(Lane *lane);
  void *context;
};

/// One executor's share of a plan.
typedef struct Stage Stage;

typedef struct {
  /// Shortest partition first. None is empty, and they outlive the stage.
  const SpectraTable *tables;
  uint32_t table_count;
  uint32_t inputs, rate;
  const History *history; ///< It outlives the stage.
  const PinfoldSettings *settings;
} StageRequest;

typedef struct {
  /// Lets the lanes run; lane l begins at job first_jobs[l], with silence before it. Sets both
  /// counters. Called once. [not audio]
  PinfoldStatus (*start)(Stage *stage, const uint64_t *first_jobs, PinfoldError *why);
  /// Makes all earlier input silence: spectra, inlets and output rings. Every job that was
  /// submitted is complete, and the counters stay. [not audio]
  void (*clear)(Stage *stage);
  /// Stops the lanes, also in mid-job, and frees the stage. [not audio]
  void (*destroy)(Stage *stage);
} StageMethods;

struct Stage {
  const StageMethods *methods;
  Lane *lanes; ///< One for each table.
  /// May be NULL. Once it holds a line of text, the stage has failed for that reason and its lanes
  /// will never answer.
  const char *_Atomic const *fault;
  uint64_t device_bytes, mapped_bytes;
};

/// Why the stage has failed, or NULL. [any thread]
static inline const char *stage_fault(const Stage *stage) {
  return stage->fault ? atomic_load(stage->fault) : NULL;
}

#endif
