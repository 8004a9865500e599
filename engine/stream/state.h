// SPDX-License-Identifier: ISC
// What a stream remembers on one plan: its history, and its lanes with their input spectra. It has
// its own count of frames. Filters on the same plan take turns on one state.
#ifndef PINFOLD_STREAM_STATE_H
#define PINFOLD_STREAM_STATE_H

#include "stream/feed.h"
#include "stream/prepared.h"
#include "stream/waiting.h"

#define NO_LIMIT UINT64_MAX

/// Filters share a state if they agree in all of this, byte for byte.
typedef struct {
  uint32_t backend, device, block, latency, timeout_ms;
  uint32_t grain, largest_partition;
  uint32_t lane_count; ///< With a GPU's head, which comes first.
  LaneGeometry lanes[PINFOLD_MAX_LEVELS];
} StateLayout;

typedef struct {
  // Each call reads the fields down to the lanes, mostly from a cold cache. So they stay together.
  History history;
  uint32_t grain; ///< The smallest partition. No chunk crosses a multiple of it.
  uint32_t reach;
  /// Output is done up to here. It moves at the ends of calls and chunks, for a primer to follow.
  _Atomic uint64_t played;
  /// While a successor is primed, a call that may wait does not append past this frame.
  _Atomic uint64_t write_limit;
  /// NULL, or why the GPU's part no longer runs.
  const char *_Atomic failure;
  uint64_t late_from; ///< The frame since which the GPU has been late without a break; 0 if not.
  Ring input;
  uint64_t fed;        ///< The first frame that `input` lacks.
  uint32_t lane_count; ///< Without the head.
  bool on_gpu;
  bool has_gpu_head;
  LaneDriver lanes[PINFOLD_MAX_LEVELS];
  LaneDriver head;
  HeadWindow window;

  /// The frame at which silence was last skipped and not appended; 0 if it never was.
  _Atomic uint64_t slept_at;
  uint64_t followed;       ///< The predecessor's frame that history.end stands for.
  int64_t late_from_ns;    ///< `late_from` on the clock,
  uint32_t jobs_by_then;   ///< and the sum of the lanes' counters.
  _Atomic uint32_t events; ///< A bit for each HealthEvent that the audio thread has to report.

  _Atomic uint32_t references;
  uint32_t rate;
  const Executor *executor;
  Stage *stage; ///< NULL where the CPU's head is the whole plan.
  StateLayout layout;
} State;

/// Gives a reference to `candidate`, which may be NULL, if it suits the filter, else a new state
/// that is still to be primed. It keeps at least `least_reach` frames of history. Unref it whatever
/// the result. [not audio]
PinfoldStatus state_for(const PreparedFilter *prepared, const PinfoldPlan *plan,
                        const PinfoldSettings *settings, uint32_t least_reach, State *candidate,
                        State **state, PinfoldError *why);

/// No job is out, or the stage has a fault. NULL is ignored. [not audio]
void state_unref(State *state);

// The rest is for the one thread that runs the state, and is real-time safe.

static inline uint64_t state_end(const State *state) {
  return atomic_load_explicit(&state->history.end, memory_order_relaxed);
}

/// The most frames that the next chunk may have.
static inline uint32_t state_room(const State *state) {
  return state->grain - (uint32_t)(state_end(state) & (state->grain - 1));
}

static inline bool state_has_failed(const State *state) {
  return atomic_load_explicit(&state->failure, memory_order_relaxed) != NULL;
}

static inline void state_publish_position(State *state) {
  atomic_store_explicit(&state->played, state_end(state), memory_order_release);
}

/// Passes on the history, as far as the input ring has room and by `most` frames at most, and
/// submits the blocks that this completes.
void state_feed(State *state, uint64_t most);

/// Waits for the jobs that are out, and feeds more. False if a lane was late.
bool state_feed_on(State *state, Call *call);

/// Tells the lanes where the history begins and ends: they will be read from its end.
void state_skip_to_end(State *state);

/// Makes all input so far silence, and the history end on a whole grain. It waits for no job.
void state_forget(State *state);

#endif
