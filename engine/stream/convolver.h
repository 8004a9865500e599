// SPDX-License-Identifier: ISC
// One prepared filter on one state. An engine runs one, or two while it fades. A loading thread
// builds it, then hands it to the audio thread.
#ifndef PINFOLD_STREAM_CONVOLVER_H
#define PINFOLD_STREAM_CONVOLVER_H

#include "stream/follower.h"
#include "stream/mix.h"
#include "stream/state.h"

typedef struct Convolver Convolver;
struct Convolver {
  // Each call reads the fields down to the lanes, mostly from a cold cache. So they stay together.
  State *state;
  CpuHead *cpu_head;
  HeadFootprint footprint; ///< Of that.
  Follower *follower;      ///< NULL unless the filter is a bank.
  uint32_t outputs;
  uint32_t latency; ///< Of the dry signal: the plan's, and the filter's own.
  uint32_t block;
  PinfoldLate late;
  uint32_t covered_lanes; ///< As in StandbyFilter,
  bool standby_is_exact;  ///< as is this.
  bool cpu_head_is_whole; ///< It writes every output.
  bool overloads;         ///< It stands in for a GPU, and is too much for a live host's CPU.
  uint8_t layers;         ///< As in Layering.
  LaneOutput lanes[PINFOLD_MAX_LEVELS];
  LaneOutput head;
  uint64_t serial; ///< No other convolver of the process has had it.

  Glide levels[PINFOLD_LAYERS];
  _Atomic float wanted_levels[PINFOLD_LAYERS];
  DryPath *dry;
  Standby *standby;
  int64_t live_timeout_ns;
  uint32_t fade_frames; ///< Of the fade to this one.

  Convolver *next_retired;
  uint32_t jobs_left;     ///< When it was last asked whether it is idle,
  int64_t asked_at;       ///< when that was,
  int64_t stood_still_ns; ///< and for how long the number has been the same.

  PreparedFilter *prepared;
  Targets *targets;
  PinfoldPlan plan;
};

typedef struct {
  const PinfoldFilter *filter; ///< NULL for silence.
  const Choice *choice;
  const LoadRequest *load;
  const Steering *steering;  ///< It outlives the convolver.
  const Convolver *outgoing; ///< The one that it replaces, and whose state it may share; or NULL.
  uint32_t least_reach;      ///< Keeps history for a longer filter that is to follow.
} ConvolverRequest;

/// Prepares the spectra. Nothing runs until it is primed or adopted. [not audio]
PinfoldStatus convolver_new(const ConvolverRequest *request, Convolver **convolver,
                            PinfoldError *why);

/// Whether no job needs a convolver that no stream runs. A GPU that stands still meanwhile is given
/// up in the end, so keep asking. [owner]
bool convolver_is_idle(Convolver *convolver);

/// Waits until it is idle. NULL is ignored. [owner]
void convolver_free(Convolver *convolver);

// The rest is for the one thread that runs the state, and is real-time safe.

/// Has the state's lanes work for it: beside `sounding`, if that shares the state, else alone.
void convolver_attach(Convolver *convolver, const Convolver *sounding);

/// Forgets all input.
void convolver_forget(Convolver *convolver);

/// Takes in another state's input up to its frame `end`, with no output.
void convolver_follow(Convolver *convolver, const State *predecessor, uint64_t end);

#endif
