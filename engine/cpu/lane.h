// SPDX-License-Identifier: ISC
// One level's jobs, cut into pieces that any thread may take without a lock.
//
// A job has up to three phases: the inputs, the sums, the outputs. The pieces of a phase write to
// different places, and each number is computed by one piece in a fixed order, so the result does
// not depend on who runs what. Whoever finishes a phase's last piece opens the next phase.
#ifndef PINFOLD_CPU_LANE_H
#define PINFOLD_CPU_LANE_H

#include "cpu/selected_terms.h"
#include "lane/executor.h"

/// About the longest that a thread stays with one lane before it looks for a more urgent one.
#define PIECE_NS 100000

typedef enum { PHASE_INPUTS, PHASE_SUMS, PHASE_OUTPUTS, PHASE_COUNT } Phase;

/// How a phase is cut into pieces.
typedef struct {
  size_t units; ///< Channels or sums.
  uint32_t pieces;
  int64_t piece_ns;
} Split;

/// What Control.target names on the CPU.
typedef struct {
  const FilterSpectra *filter;
  Ring results;
  Split sums;
  SelectedTerms *selected; ///< Of the latest job; NULL unless the filter is a bank.
} CpuTarget;

typedef struct {
  const LaneGeometry *geometry;
  const History *history;
  Fft *fft;
  DelayLine line;
  float *work;    ///< A spectrum for each input or each sum, whichever are more.
  float *trimmed; ///< A block for each input, for a window that is partly silence.
  Span *met;      ///< For each input, the partitions that meet sound in this job.
  Control *controls;
  TransitionRing transitions;
  Split splits[PHASE_COUNT];

  _Atomic uint32_t submitted, completed;
  _Atomic uint64_t first_audible;
  atomic_bool open;             ///< A job is under way. Who sets it opens the job.
  _Atomic uint32_t unclaimed;   ///< Pieces of the phase that nobody has taken,
  _Atomic uint32_t unfinished;  ///< and those that nobody has finished.
  _Atomic int64_t job_ns;       ///< The estimate of the latest job that had a result,
  _Atomic int64_t job_spent_ns; ///< and of this one's finished pieces.

  // Written only between phases.
  Control job;
  Phase phase;
  uint64_t newest_block;      ///< In the delay line.
  Products products, compact; ///< The second has no filter unless there are compact partitions.
} CpuLane;

/// Takes a zeroed lane. Free it whatever the result. [not audio]
PinfoldStatus cpu_lane_init(CpuLane *lane, const LaneGeometry *geometry, const History *history,
                            PinfoldError *why);

/// [owner]
void cpu_lane_free(CpuLane *lane);

/// False if memory is short. Free the target whatever the result. [not audio]
bool cpu_target_init(CpuTarget *target, const FilterSpectra *filter);

/// [owner]
void cpu_target_free(CpuTarget *target);

/// Jobs that are submitted and not complete. [any thread]
uint32_t cpu_lane_backlog(const CpuLane *lane);

/// How many threads could start on the lane now. [any thread]
uint32_t cpu_lane_vacancies(const CpuLane *lane);

/// Runs pieces for about PIECE_NS at most, and returns false if there was none. [any thread]
bool cpu_lane_work(CpuLane *lane);

#endif
