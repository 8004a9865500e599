// SPDX-License-Identifier: ISC
// What a stream asks of an executor: the CPU's workers, the resident kernel or cuFFT.
//
// An executor makes three things. Spectra are a filter, and never change. A stage is a stream's
// state: a lane for each level, with its delay line. Targets join the two, with a ring for each
// lane's results. So streams can share spectra, and a stage can serve one filter after another.
//
// A lane runs its jobs in order, away from the audio thread. The stream fills the input and the
// job's control record, then adds to `submitted`. The executor fills the target's ring, then stores
// `completed`, with release order.
//
// A GPU level at offset 0 is a head: it has one partition and no delay line. The stream writes the
// window, filled as far as it has come, and waits for the result. At most one job is out at a time.
#ifndef PINFOLD_LANE_EXECUTOR_H
#define PINFOLD_LANE_EXECUTOR_H

#include "base/clock.h"
#include "base/numbers.h"
#include "lane/control.h"
#include "lane/history.h"
#include "lane/ring.h"
#include "lane/selection.h"
#include "lane/spectra_table.h"

/// What a lane depends on. Filters whose lanes agree in this, byte for byte, can share a stage.
typedef struct {
  PinfoldBackend executor;
  uint32_t partition, partitions, offset, slack;
  uint32_t input_count, output_count;
  uint32_t head_products; ///< 0 unless it is a head.
  uint32_t is_bank;
  uint8_t inputs[PINFOLD_MAX_CHANNELS];
} LaneGeometry;

/// [any thread]
static inline LaneGeometry lane_geometry(const SpectraTable *table) {
  const PinfoldLevel *level = &table->level;
  LaneGeometry geometry = {.executor = level->executor,
                           .partition = level->partition,
                           .partitions = level->partitions,
                           .offset = level->offset,
                           .slack = level->slack,
                           .input_count = table->input_count,
                           .output_count = table->output_count,
                           .head_products = level->in_call ? (uint32_t)table->products : 0,
                           .is_bank = table->rows > 0};
  for (uint32_t i = 0; i < table->input_count; i++)
    geometry.inputs[i] = (uint8_t)table->inputs[i];
  return geometry;
}

/// The blocks that a result ring needs, so that no job overwrites a result before it is read.
static inline uint32_t lane_result_blocks(uint32_t partition, uint32_t offset) {
  return offset ? power_of_two_from(offset / partition + 2) : 1;
}

/// The windows in a delay line: one for each partition, and more for a new filter to work out the
/// results that the old one has ahead.
static inline uint32_t lane_depth(uint32_t partition, uint32_t partitions, uint32_t offset) {
  return partitions + (offset ? (offset - 1) / partition : 0);
}

/// The jobs that may be out at a time; a power of two.
static inline uint32_t lane_most_jobs(const LaneGeometry *geometry) {
  return geometry->offset ? MAX(4 * lane_result_blocks(geometry->partition, geometry->offset), 32)
                          : 1;
}

/// The sums that a job may make: one for each output, and for a bank as many again to fade from.
static inline uint32_t lane_sums(const LaneGeometry *geometry) {
  return geometry->output_count * (geometry->is_bank ? SELECTION_COUNT : 1);
}

/// A bank's ring, still without its memory, and the bytes that this takes.
static inline TransitionRing lane_transitions(const LaneGeometry *geometry, size_t *bytes) {
  const uint32_t stride = selection_most_length(geometry->partition, geometry->input_count);
  *bytes = (size_t)lane_most_jobs(geometry) * stride * sizeof(Transition);
  return (TransitionRing){NULL, stride, lane_most_jobs(geometry) - 1};
}

/// How long an executor may leave a job, so as to take it together with others.
static inline int64_t lane_patience_ns(int64_t slack_ns) {
  return MAX(MIN(slack_ns / 4, NS_PER_MS), slack_ns / 8);
}

typedef struct {
  Control *controls; ///< Job j has record j % lane_most_jobs.
  /// The doorbell. The stream only ever adds to it, so it may start anywhere.
  _Atomic uint32_t *submitted;
  const _Atomic uint32_t *completed; ///< The next job to complete. It starts as FIRST_JOB.
  /// The first block whose result will be read. The stream raises it at any time, and the executor
  /// reads it for each job: see control_skip_stale.
  _Atomic uint64_t *first_audible;

  /// Has the executor see the submitted jobs by that time on the clock. It may wake a thread and
  /// must not block. [audio thread]
  void (*notify)(void *context, int64_t look_by);
  /// May be NULL. Called in place of sleeping by a thread that is allowed to take its time: does
  /// some of the lane's work, and returns false if there was none to take.
  bool (*assist)(void *context);
  void *context;
  /// The executor polls the doorbell and never adds to it, so a ring needs no fence.
  bool is_polled;
  TransitionRing transitions; ///< The stream writes a job's with its control record.
} Lane;

/// What the streams on one device tell each other, so that they wait for a stall only once. Times
/// are on the clock.
typedef struct {
  _Atomic int64_t since;      ///< When the latest wait that took unusually long began.
  _Atomic int64_t gave_up_at; ///< When the latest wait in vain ended.
} Lateness;

typedef struct {
  Lane lanes[PINFOLD_MAX_LEVELS];
  /// Every input, for all lanes but a head. It has no samples where they read the history. The
  /// stream never overwrites input that an unfinished job needs.
  Ring input;
  float *window; ///< A head's input: two blocks for each of its channels, back to back.
  /// May be NULL. Once it holds a line of text, the stage has failed for that reason and its lanes
  /// may never answer.
  const char *_Atomic const *fault;
  Lateness *lateness; ///< NULL on the CPU.
  uint64_t device_bytes, mapped_bytes;
} Stage;

typedef struct {
  const LaneGeometry *lanes; ///< Shortest partition first. They outlive the stage.
  uint32_t lane_count;
  uint32_t inputs, rate;
  const History *history; ///< It outlives the stage.
  const PinfoldSettings *settings;
} StageRequest;

typedef struct {
  uint64_t device_bytes, mapped_bytes;
  bool has_spilled; ///< A stream reads part of them across the bus.
} Spectra;

typedef struct {
  const SpectraTable *tables; ///< One for each lane of the stage. They outlive the spectra.
  uint32_t rate;
  const PinfoldSettings *settings;
  const Spectra *outgoing; ///< Those that would be freed if the stream made way; or NULL.
  const Spectra *earlier;  ///< This executor's, from which equal partitions may be copied; or NULL.
} SpectraRequest;

typedef struct {
  struct {
    const void *name; ///< For Control.target.
    Ring results;     ///< Block k is at frame kP. Channel c is its table's outputs[c].
  } lanes[PINFOLD_MAX_LEVELS];
  uint64_t mapped_bytes;
} Targets;

/// All of it is for any thread but audio. A thing is freed only when no job that needs it is out,
/// or when the stage has a fault.
typedef struct {
  /// PINFOLD_BUSY: the device runs another executor. PINFOLD_NO_MEMORY: device or pinned memory is
  /// short. PINFOLD_DEVICE_FAILED: an error that may pass. PINFOLD_UNAVAILABLE: one that will not,
  /// in this process.
  PinfoldStatus (*stage_new)(const StageRequest *request, Stage **stage, PinfoldError *why);
  void (*stage_free)(Stage *stage);
  /// Spectra for this stage and any like it on the same device. They go before the last of those.
  /// PINFOLD_NO_MEMORY also means that they would fit better without the outgoing ones, and
  /// PINFOLD_TOO_LARGE that the bus could not carry what does not fit.
  PinfoldStatus (*spectra_new)(Stage *stage, const SpectraRequest *request, Spectra **spectra,
                               PinfoldError *why);
  void (*spectra_free)(Spectra *spectra);
  /// The stage may be running.
  PinfoldStatus (*targets_new)(Stage *stage, const Spectra *spectra, Targets **targets,
                               PinfoldError *why);
  void (*targets_free)(Stage *stage, Targets *targets);
  /// Gives a stage that has stood still for too long a fault. NULL where none can be given up.
  void (*give_up)(Stage *stage);
} Executor;

/// Why the stage has failed, or NULL. [any thread]
static inline const char *stage_fault(const Stage *stage) {
  return stage->fault ? atomic_load(stage->fault) : NULL;
}

#endif
