// SPDX-License-Identifier: ISC
// The stream's side of a lane: writing control records, and collecting results. All of it is for
// the one thread that runs the lane's state, and is real-time safe.
#ifndef PINFOLD_STREAM_LANE_DRIVER_H
#define PINFOLD_STREAM_LANE_DRIVER_H

#include "lane/executor.h"
#include "stream/fader.h"

/// One filter's use of a lane.
typedef struct {
  uint64_t ready; ///< No block before it has a job out.
  uint64_t next;  ///< The first block that has had no job.
  Ring results;
  const uint32_t *channels; ///< NULL where ring channel c is output c.
  uint32_t channel_count;
  uint32_t last_job; ///< It is in use until the jobs before this one are complete,
  bool has_jobs;     ///< if it has had any.
  const void *target;
  Fader *fader; ///< NULL unless it is a bank.
} LaneOutput;

typedef struct {
  // Each call reads these.
  uint64_t next_block;  ///< The first that is not on its way to the delay line.
  uint64_t transformed; ///< No block before it needs its input any more.
  uint64_t audible;     ///< No result before it will be read.
  uint64_t begin;       ///< The input before this frame is silence. A multiple of 4.
  uint32_t submitted, completed;
  uint32_t shift; ///< log2 of the partition size.
  uint32_t offset;

  // A call that submits reads these.
  Lane lane;
  LaneOutput *outputs[2]; ///< The filter that sounds, and NULL or the one that takes over.
  uint32_t partitions, depth, most_jobs;
  uint32_t bell_bias; ///< What a polled doorbell shows beyond `submitted`.
  bool timed_out;
  int64_t rung_at;
  int64_t period_ns;   ///< From one block to the next.
  int64_t patience_ns; ///< How long the executor may leave a job, to take it with others.

  // A call that waits reads these.
  const Stage *stage;
  int64_t slack_ns, timeout_ns;
  int64_t usual_wait_ns; ///< For a head.
} LaneDriver;

/// [not audio]
LaneDriver lane_driver(const Stage *stage, uint32_t lane, const LaneGeometry *geometry,
                       uint32_t rate, int64_t timeout_ns);

/// Reads the executor's counter, and says whether the jobs before `end` are complete.
static inline bool lane_has(LaneDriver *driver, uint32_t end) {
  if ((int32_t)(driver->completed - end) < 0)
    driver->completed = atomic_load_explicit(driver->lane.completed, memory_order_acquire);
  return (int32_t)(driver->completed - end) >= 0;
}

static inline Control *lane_control(const LaneDriver *driver, uint32_t job) {
  return &driver->lane.controls[job & (driver->most_jobs - 1)];
}

/// The block whose result belongs at output frame `frame`.
static inline uint64_t lane_block_at(const LaneDriver *driver, uint64_t frame) {
  return (frame - driver->offset) >> driver->shift;
}

/// The first output frame that is not silence.
static inline uint64_t lane_first_frame(const LaneDriver *driver) {
  return (driver->begin >> driver->shift << driver->shift) + driver->offset;
}

/// Makes the input before frame `begin` silence. Jobs that are out run on.
void lane_begin_at(LaneDriver *driver, uint64_t begin);

/// Tells the executor that no output before `frame` will be read.
void lane_skip_to(LaneDriver *driver, uint64_t frame);

/// Submits the blocks before `end`, as far as there are control records for them.
void lane_submit(LaneDriver *driver, uint64_t end);

/// Submits up to `most` of the audible blocks that went into the delay line before `output` was
/// attached. Returns whether none is left.
bool lane_replay(LaneDriver *driver, LaneOutput *output, uint32_t most);

/// Submits a head's job. The last one is complete. `serial` tells this filter from all others.
/// `transition` is NULL unless it is a bank.
void lane_submit_head(LaneDriver *driver, LaneOutput *output, uint64_t serial,
                      const Transition *transition);

/// The transition that a bank's block was submitted with, or will be.
const Transition *lane_transition(const LaneDriver *driver, const LaneOutput *output,
                                  uint64_t block);

/// Whether the job for a block before output->next is still out, and then which it is.
bool lane_find_job(LaneDriver *driver, LaneOutput *output, uint64_t block, uint32_t *job);

/// Brings `transformed` up to date.
void lane_note_transformed(LaneDriver *driver);

/// Starts to fetch what the chunk will touch.
void lane_prefetch(const LaneDriver *driver, const LaneOutput *output, uint64_t frame,
                   uint32_t frames);

/// Adds the results from `frame` to `out`. Their jobs are complete.
void lane_collect(const LaneDriver *driver, const LaneOutput *output, uint64_t frame,
                  uint32_t frames, float *const *out);

#endif
