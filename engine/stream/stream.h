// SPDX-License-Identifier: ISC
// The audio thread's half of an engine: the convolver that sounds, the one that fades in, and the
// two places through which convolvers come and go.
#ifndef PINFOLD_STREAM_STREAM_H
#define PINFOLD_STREAM_STREAM_H

#include "stream/convolver.h"
#include "stream/maintenance.h"
#include "stream/mix.h"
#include "stream/wet/path.h"

typedef struct {
  // The audio thread's own, or another thread's between stream_seize and stream_release.
  Convolver *current;
  State *state; ///< The current convolver's, so that a call can fetch both at once.
  Convolver *incoming;
  uint32_t inputs, outputs;
  float **wet, **fading; ///< A pointer for each output, set for each chunk.
  float *scratch;        ///< STREAM_SCRATCH_FRAMES for each output, and for unwanted ones.
  uint64_t silent_run;   ///< Frames since the last sound.
  uint32_t slept;        ///< Frames of silence that were skipped, modulo the grain.
  uint32_t last_frames;  ///< Of the call before.
  float frame_ns;

  atomic_bool seized;
  atomic_bool fresh; ///< Nothing was processed since the start or a reset.
  atomic_bool is_fading;
  atomic_bool is_withdrawn; ///< The pending convolver is about to be replaced.
  atomic_bool keeps_time;   ///< As in Call.
  _Atomic PinfoldPace pace;
  _Atomic PinfoldLate late;   ///< The newest convolver's.
  Convolver *_Atomic pending; ///< It follows the newest of `current` and `incoming`.
  WetPath *_Atomic wet_path;  ///< NULL until it is first needed.
  _Atomic uint64_t calls, misses, stand_ins, bad_samples;

  Mix mix;

  bool is_warm;         ///< `incoming` has caught up, and the fade has begun.
  uint32_t warmed;      ///< Frames for which the fade has waited for that.
  uint32_t faded;       ///< Frames of the fade that are done.
  uint32_t strikes;     ///< Recent spells in which the GPU was late.
  uint64_t last_strike; ///< The frame of the latest.
  bool waited_in_vain;  ///< For a rescue of `current`.

  atomic_bool is_stranded;    ///< The engine's health is HEALTH_STRANDED.
  Convolver *_Atomic retired; ///< A stack, to be freed elsewhere.
  Maintenance maintenance;
} Stream;

enum { STREAM_SCRATCH_FRAMES = BUS_FRAMES };

/// Takes over `first`, a convolver, also on failure. [not audio]
PinfoldStatus stream_init(Stream *stream, Convolver *first, PinfoldError *why);

/// Frees every convolver that it holds. [owner]
void stream_free(Stream *stream);

/// Takes the stream for a call, or in place of one, unless another thread has it. [any thread]
static inline bool stream_seize(Stream *stream) {
  return !atomic_exchange_explicit(&stream->seized, true, memory_order_acquire);
}

static inline void stream_release(Stream *stream) {
  atomic_store_explicit(&stream->seized, false, memory_order_release);
}

// These are for the thread that seized it. They wait only as `call` allows.

/// Makes the pending convolver, if there is one, the incoming one, brought up to frame `frame` of
/// the current.
bool stream_adopt(Stream *stream, uint64_t frame);

/// Between chunks, brings the incoming convolver up to date. Unless it `may_lag`, it is then warm.
void stream_warm(Stream *stream, bool may_lag, Call *call);

/// Retires the current convolver for the incoming one.
void stream_finish_fade(Stream *stream);

/// Makes the newest convolver the current one at once. A fresh stream also forgets all input.
void stream_settle(Stream *stream, Call *call);

/// Leaves a convolver that the audio thread does not have to be freed elsewhere. [any thread]
void stream_retire(Stream *stream, Convolver *convolver);

/// Takes back the pending convolver, if there is one. Follow it with stream_offer. [not audio]
Convolver *stream_withdraw(Stream *stream);

/// Makes a convolver, or NULL, the pending one, and returns the one that was. [not audio]
Convolver *stream_offer(Stream *stream, Convolver *convolver);

/// Whether a convolver is on its way to being the current one. [any thread]
bool stream_is_settling(const Stream *stream);

/// Whether no call, swap or job is under way. [any thread]
bool stream_is_idle(Stream *stream);

#endif
