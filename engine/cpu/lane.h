// SPDX-License-Identifier: ISC
// One level's jobs, cut into pieces that any thread may take without a lock.
//
// A job has three phases: the inputs, the sums, the outputs. The pieces of a phase write to
// different places, and each number is computed by one piece in a fixed order, so the result does
// not depend on who runs what. Whoever finishes a phase's last piece opens the next phase.
#ifndef PINFOLD_CPU_LANE_H
#define PINFOLD_CPU_LANE_H

#include "cpu/level.h"
#include "lane/executor.h"

/// About the longest that a thread stays with one lane before it looks for a more urgent one.
#define PIECE_NS 100000

typedef enum { PHASE_INPUTS, PHASE_SUMS, PHASE_OUTPUTS, PHASE_COUNT } Phase;

typedef struct {
  size_t units; ///< Channels or sums.
  uint32_t pieces;
  int64_t piece_ns;
} PhaseShape;

typedef struct {
  Lane *port; ///< The core's side of it.
  CpuLevel level;
  PhaseShape shapes[PHASE_COUNT];
  int64_t job_ns;

  _Atomic uint32_t submitted, completed;
  atomic_bool open;             ///< A job is under way. Who sets it opens the job.
  _Atomic uint32_t unclaimed;   ///< Pieces of the phase that nobody has taken,
  _Atomic uint32_t unfinished;  ///< and those that nobody has finished.
  _Atomic int64_t job_spent_ns; ///< The estimates of the job's finished pieces.

  // Written only between phases.
  uint64_t job;
  Phase phase;
} CpuLane;

/// Fills in all of `port` but its callbacks. Free the lane whatever the result. [not audio]
PinfoldStatus cpu_lane_init(CpuLane *lane, Lane *port, const SpectraTable *table,
                            const History *history, PinfoldError *why);

/// [owner]
void cpu_lane_free(CpuLane *lane);

/// [owner]
void cpu_lane_start(CpuLane *lane, uint64_t first_job);

/// Forgets all input and output. No job is under way. [owner]
void cpu_lane_clear(CpuLane *lane);

/// Jobs that are submitted and not complete. [any thread]
uint32_t cpu_lane_backlog(const CpuLane *lane);

/// How many threads could start on the lane now. [any thread]
uint32_t cpu_lane_vacancies(const CpuLane *lane);

/// Runs pieces for about PIECE_NS at most, and returns false if there was none. [any thread]
bool cpu_lane_work(CpuLane *lane);

#endif
