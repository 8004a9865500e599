// SPDX-License-Identifier: ISC
// The audio thread's half of an engine: the convolver that sounds, the one that fades in, and the
// two places through which convolvers come and go.
#ifndef PINFOLD_STREAM_STREAM_H
#define PINFOLD_STREAM_STREAM_H

#include "stream/convolver.h"
#include "stream/mix.h"

typedef struct {
  // The audio thread's own, or another thread's between stream_seize and stream_release.
  Convolver *current;
  Convolver *incoming;
  uint32_t inputs, outputs;

  uint32_t faded;        ///< Frames of the fade that are done.
  uint32_t warmed;       ///< Frames for which the fade has waited for `incoming` to catch up.
  uint64_t silent_run;   ///< Frames since the last sound.
  uint32_t slept;        ///< Frames of silence that were skipped, modulo the grain.
  uint32_t strikes;      ///< Recent spells in which the GPU was late.
  uint64_t last_strike;  ///< The frame of the latest.
  float **wet, **fading; ///< A pointer for each output, set for each chunk.
  float *scratch;        ///< STREAM_SCRATCH_FRAMES for each output, and for unwanted ones.

  atomic_bool seized;
  atomic_bool fresh; ///< Nothing was processed since the start or a reset.
  atomic_bool is_fading;
  atomic_bool is_withdrawn;    ///< The pending convolver is about to be replaced.
  _Atomic uint32_t gpu_stages; ///< Of all convolvers that were made for it and are not yet freed.
  Convolver *_Atomic pending;  ///< Primed from the newest of `current` and `incoming`.
  Convolver *_Atomic retired;  ///< A stack, to be freed elsewhere.
  _Atomic PinfoldPace pace;
  _Atomic uint64_t calls, misses, stand_ins, bad_samples;

  Mix mix;
} Stream;

enum { STREAM_SCRATCH_FRAMES = 4096 };

/// Takes over `first`, a convolver, also on failure. [not audio]
PinfoldStatus stream_init(Stream *stream, Convolver *first, PinfoldError *why);

/// Frees every convolver that it holds. [owner]
void stream_free(Stream *stream);

/// [audio thread]
PINFOLD_REALTIME void stream_process(Stream *stream, const float *const *in, float *const *out,
                                     size_t frames);

/// Takes the stream for a call, or in place of one, unless another thread has it. [any thread]
static inline bool stream_seize(Stream *stream) {
  return !atomic_exchange_explicit(&stream->seized, true, memory_order_acquire);
}

static inline void stream_release(Stream *stream) {
  atomic_store_explicit(&stream->seized, false, memory_order_release);
}

/// Makes the pending convolver, if there is one, the incoming one, brought up to frame `frame` of
/// the current. [the thread that seized it]
bool stream_adopt(Stream *stream, uint64_t frame);

/// Retires the current convolver for the incoming one. [the thread that seized it]
void stream_finish_fade(Stream *stream);

/// Makes the newest convolver the current one at once. [the thread that seized it]
void stream_settle(Stream *stream);

/// Settles and forgets all input. [the thread that seized it]
void stream_reset(Stream *stream);

/// Takes back the pending convolver, if there is one. Follow it with stream_offer. [not audio]
Convolver *stream_withdraw(Stream *stream);

/// Makes a primed convolver, or NULL, the pending one. [not audio]
void stream_offer(Stream *stream, Convolver *convolver);

/// Frees a convolver that the audio thread does not have. NULL is ignored. [not audio]
void stream_discard(Stream *stream, Convolver *convolver);

/// Whether a convolver is on its way to being the current one. [any thread]
bool stream_is_settling(const Stream *stream);

/// Frees the convolvers that have been faded out. [not audio]
void stream_collect(Stream *stream);

#endif
