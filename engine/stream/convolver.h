// SPDX-License-Identifier: ISC
// One filter on one plan, with its own history and its own count of frames. An engine runs one, or
// two while it fades. A loading thread builds and primes it, then hands it to the audio thread.
#ifndef PINFOLD_STREAM_CONVOLVER_H
#define PINFOLD_STREAM_CONVOLVER_H

#include "cpu/executor.h"
#include "lane/gpu_module.h"
#include "plan/plan.h"
#include "stream/feed.h"

#define NO_LIMIT UINT64_MAX

typedef struct Convolver Convolver;
struct Convolver {
  // Each call reads the fields down to the feeds, mostly from a cold cache. So they stay together.
  History history;
  uint32_t outputs;
  uint32_t grain; ///< The smallest partition. No chunk crosses a multiple of it.
  uint32_t reach;
  uint32_t latency;
  PinfoldLate late;

  /// Output is done up to here. It moves at the ends of calls and chunks, for a primer to follow.
  _Atomic uint64_t played;
  /// While a successor is primed, a call that may wait does not append past this frame.
  _Atomic uint64_t write_limit;
  /// The frame at which silence was last skipped and not appended; 0 if it never was.
  _Atomic uint64_t slept_at;
  /// NULL, or why the GPU's part no longer runs.
  const char *_Atomic failure;

  CpuHead *cpu_head;
  bool cpu_head_is_whole; ///< It writes every output.
  bool has_gpu_head;
  uint32_t feed_count, lane_count;
  Stage *stage;           ///< NULL where the CPU's head is the whole plan.
  bool on_gpu;            ///< It has a stage, and that is a GPU's.
  uint32_t covered_lanes; ///< Those that `standby` covers: the first, or none.
  uint64_t late_from; ///< The frame since which the GPU has been late without a break; 0 if not.
  bool overloads;     ///< It stands in for a GPU, and is too much for the CPU if the host is live.
  Feed feeds[PINFOLD_MAX_LEVELS];
  LaneDriver lanes[PINFOLD_MAX_LEVELS];
  HeadFeed gpu_head;

  /// The CPU's own copy of the GPU's head and `covered_lanes`, for when they are late.
  CpuHead *standby;
  bool standby_is_exact; ///< It has all of their taps, not only the first ones.
  float **standby_out;
  int64_t late_from_ns; ///< `late_from` on the clock.
  int64_t live_timeout_ns;

  uint64_t followed;       ///< The predecessor's frame that history.end stands for.
  uint32_t fade_frames;    ///< Of the fade to this one.
  atomic_bool wants_cut;   ///< It overloads, and the host has turned out to be live.
  atomic_bool failed_live; ///< The failure met a call that drops late parts.
  atomic_bool wants_slack; ///< It keeps being late.
  atomic_bool hopeless;    ///< It has failed and nothing will replace it.
  Convolver *next_retired;

  uint32_t rate;
  uint32_t table_count;
  SpectraTable tables[PINFOLD_MAX_LEVELS];
  SpectraTable standby_table;
  PinfoldPlan plan;
};

typedef struct {
  const PinfoldFilter *filter; ///< NULL for silence.
  const PlanRequest *request;
  const PinfoldPlan *plan;
  const PinfoldSettings *settings;
  const GpuModule *gpu;
  uint32_t least_reach; ///< Keeps history for a longer filter that is to follow.
} ConvolverRecipe;

/// Prepares the spectra. Nothing runs until it is primed. [not audio]
PinfoldStatus convolver_new(const ConvolverRecipe *recipe, Convolver **convolver,
                            PinfoldError *why);

/// NULL is ignored. [not audio]
void convolver_free(Convolver *convolver);

/// Starts it where `predecessor`, which may be running or NULL, has come to, with that one's input.
/// [not audio]
PinfoldStatus convolver_prime(Convolver *convolver, Convolver *predecessor, PinfoldError *why);

// The rest is for the one thread that runs the convolver, and is real-time safe.

static inline uint64_t convolver_end(const Convolver *convolver) {
  return atomic_load_explicit(&convolver->history.end, memory_order_relaxed);
}

/// The most frames that the next chunk may have.
static inline uint32_t convolver_room(const Convolver *convolver) {
  return convolver->grain - (uint32_t)(convolver_end(convolver) & (convolver->grain - 1));
}

static inline bool convolver_has_failed(const Convolver *convolver) {
  return atomic_load_explicit(&convolver->failure, memory_order_relaxed) != NULL;
}

/// Starts to fetch the fields that every call reads, without reading any.
void convolver_prefetch_fields(const Convolver *convolver);

/// Starts to fetch what the next chunk touches: with many instances, none of it is in the cache.
void convolver_prefetch(const Convolver *convolver, uint32_t frames);

/// Writes the output for the last `frames` frames of the history, which lie in one grain.
void convolver_render(Convolver *convolver, uint32_t frames, float *const *out, Call *call);

/// Takes in the predecessor's input up to its frame `end`, with no output.
void convolver_follow(Convolver *convolver, const Convolver *predecessor, uint64_t end);

/// Whether every lane has the result that the next frame needs.
bool convolver_is_ready(Convolver *convolver);

/// Waits until every job for the input so far is complete. False if a lane failed.
bool convolver_drain(Convolver *convolver);

/// Forgets all input. The history ends on a whole grain. [not audio]
void convolver_clear(Convolver *convolver);

#endif
