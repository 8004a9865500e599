// SPDX-License-Identifier: ISC
// The core's side of a lane: submitting jobs, their deadlines, and collecting their output. All of
// it is for the one thread that runs the convolver, and is real-time safe.
#ifndef PINFOLD_STREAM_LANE_DRIVER_H
#define PINFOLD_STREAM_LANE_DRIVER_H

#include "lane/executor.h"
#include "stream/call.h"

/// Submission times that are kept. Where more jobs than this are out, a deadline is taken from a
/// somewhat later job.
enum { LANE_STAMPS = 32 };

typedef struct {
  // Copied from the lane and its table: with many instances, each pointer on the way is a miss.
  Ring output;
  const _Atomic uint32_t *counter; ///< The lane's `completed`.
  const uint32_t *outputs;         ///< NULL where ring channel c is output c.
  uint32_t output_count;

  Lane *lane;
  const Stage *stage;
  uint64_t submitted; ///< The next job to submit.
  uint64_t completed; ///< The first job that was not seen complete.
  uint32_t shift;     ///< log2 of the partition size.
  uint32_t offset;
  bool on_gpu;
  bool timed_out;
  int64_t slack_ns;
  int64_t timeout_ns;
  int64_t submitted_at[LANE_STAMPS];
} LaneDriver;

/// Reads the executor's counter, and returns the first job that is not complete.
static inline uint64_t lane_refresh(LaneDriver *driver) {
  const uint32_t low = atomic_load_explicit(driver->counter, memory_order_acquire);
  driver->completed += (uint32_t)(low - (uint32_t)driver->completed);
  return driver->completed;
}

static inline bool lane_has(LaneDriver *driver, uint64_t job) {
  // Signed, as a head that has had no request yet asks for the one before 0.
  return (int64_t)(job - driver->completed) < 0 || (int64_t)(job - lane_refresh(driver)) < 0;
}

/// The job whose result belongs at output frame `frame`.
static inline uint64_t lane_job_at(const LaneDriver *driver, uint64_t frame) {
  return (frame - driver->offset) >> driver->shift;
}

/// Submits every job before `end`.
void lane_submit(LaneDriver *driver, uint64_t end);

/// Waits for a job that was submitted: until its slack has passed if the call drops late parts,
/// else until the lane has stood still for its timeout, which sets `timed_out`.
bool lane_await(LaneDriver *driver, uint64_t job, Call *call);

/// Tells the executor that no output before `frame` will be read.
void lane_skip_to(LaneDriver *driver, uint64_t frame);

/// Starts to fetch what lane_collect will read.
void lane_prefetch(const LaneDriver *driver, uint64_t frame, uint32_t frames);

/// Adds the lane's output from `frame` to `out`. Its jobs are complete.
void lane_collect(const LaneDriver *driver, uint64_t frame, uint32_t frames, float *const *out);

#endif
