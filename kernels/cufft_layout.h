// SPDX-License-Identifier: ISC
// The memory that the host and the kernels around cuFFT share. Those kernels' arguments never
// change, so that a graph is made once, and can be queued before its job exists.
#ifndef PINFOLD_KERNELS_CUFFT_LAYOUT_H
#define PINFOLD_KERNELS_CUFFT_LAYOUT_H

#include "kernels/layout.h"

/// Quads from one of cuFFT's spectra to the next: the partition's bins, the last bin, and padding.
static inline ON_BOTH_SIDES uint32_t cufft_stride(uint32_t partition) {
  return partition / 2 + 8;
}

typedef enum { VERDICT_OPEN, VERDICT_KEPT, VERDICT_NEW_FILTER, VERDICT_CANCELLED } HeadVerdict;

/// How far a head has come, in device memory. It starts as zeros.
typedef struct {
  uint64_t kept;        ///< The serial number of the kept filter.
  uint64_t serial;      ///< That of the control record,
  const Target *target; ///< and its target, where they are new.
  uint32_t jobs;        ///< Since FIRST_JOB.
  uint32_t verdict;     ///< On this run of the graph, as a HeadVerdict.
} HeadProgress;

typedef struct {
  InputSpectra line;
  /// The head's own copy of its filter, on which it sets to work before the control record has
  /// come. A run that is cancelled uses it too, and so writes the last results again.
  Target kept;
  const Control *control;
  const uint32_t *cancel; ///< While it is set, runs do not count. Aligned to 16 bytes.
  HeadProgress *progress;
  uint32_t *completed;
} HeadJob;

/// While another program has the card, batches must queue up to run in the next time slice. One
/// that is launched only then finds the card gone again.
enum { MOST_BATCH_JOBS = 1024, BATCH_LISTS = 8 };

/// What a batch counts through. A job has none of a kind if the next one's first is the same.
typedef enum { UNIT_INPUT, UNIT_SUM, UNIT_TILE, UNIT_BUS_TILE, UNIT_COUNT } BatchUnit;

typedef struct __attribute__((aligned(16))) {
  uint32_t first[UNIT_COUNT];
  Control control;
  Target target;
  InputSpectra line;
  MappedRing input;
  const Transition *transition; ///< Mapped; NULL unless the job multiplies by a bank.
  uint32_t *completed;          ///< NULL if the lane has a later job in the batch.
  uint32_t next_job;
} BatchJob;

/// Says what a job with its control record and target adds to a batch.
static inline ON_BOTH_SIDES void batch_job_units(const BatchJob *job, uint32_t units[UNIT_COUNT]) {
  const uint32_t tiles = job->control.target ? tiles_of(&job->line, job->target.tile_shift) : 0;
  units[UNIT_INPUT] = job->control.fresh ? job->line.inputs : 0;
  units[UNIT_SUM] = tiles ? sums_of(&job->line) : 0;
  units[UNIT_TILE] = job->target.fills_bus ? 0 : tiles;
  units[UNIT_BUS_TILE] = job->target.fills_bus ? tiles : 0;
}

/// The jobs of one partition size that go through cuFFT together, from any lanes.
typedef struct __attribute__((aligned(16))) {
  uint32_t units[UNIT_COUNT];
  uint32_t count;
  uint32_t banks; ///< The jobs that have a transition.
  BatchJob jobs[MOST_BATCH_JOBS];
} BatchList;

/// A lane whose jobs are each a batch, which the device lists by itself. It is in device memory.
typedef struct __attribute__((aligned(16))) {
  BatchJob job; ///< With the number of the next.
  const Control *controls;
  TransitionRing transitions;
  const uint64_t *first_audible; ///< NULL for a head, whose window is a ring of two blocks.
  const uint32_t *cancel;        ///< While it is set, the batches are empty.
  uint32_t job_mask, partitions;
} SoloLane;

enum { BATCH_FIXED = 1, BATCH_BANKS = 2 };

/// Where batches of one partition size run.
typedef struct {
  const BatchList *lists; ///< Mapped. Batch n has list n % BATCH_LISTS.
  uint32_t *finished;     ///< Mapped: how many batches are done.
  uint32_t *number;       ///< The same on the device, as is the rest.
  SoloLane *solo;         ///< NULL, or what stands in place of those three.
  BatchList *list;
  float *windows; ///< A row for each input, then for each sum.
  void *spectra;  ///< The same.
  uint32_t shift;
  uint32_t rows;   ///< No fewer than a batch's jobs, inputs and sums.
  uint32_t blocks; ///< For the multiply-accumulate.
  uint32_t kinds;  ///< The filters that its jobs may have.
} BatchSpace;

#endif
