// SPDX-License-Identifier: ISC
// A delay of any fraction of a frame, which fades from one length to the next.
//
// Its past lies in pages. Another thread adds them when a longer delay is wanted, and a length is
// taken up only once the past reaches that far, so the sound has no gap.
#ifndef PINFOLD_STREAM_WET_DELAY_H
#define PINFOLD_STREAM_WET_DELAY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_INTERPOLATOR_TAPS = 64 };

/// A delay as a short filter: `count` taps from tap `first`.
typedef struct {
  uint32_t first, count;
  float taps[MOST_INTERPOLATOR_TAPS];
} Interpolator;

/// Lagrange's, as long as it can be without looking ahead. [any thread]
void interpolator_design(Interpolator *interpolator, double frames);

typedef struct {
  double wanted;
  double length, next_length; ///< They differ during a fade.
  uint32_t faded, fade_frames;
  uint32_t channels;
  _Atomic uint32_t page_count;
  uint32_t pages_used, most_pages;
  bool follows_silence; ///< All before the frames that it holds was silent.
  uint64_t begin, end;  ///< The frames that it holds.
  float **pages;        ///< All that it has,
  float **past;         ///< and those in use, by the number of their frames.
  Interpolator now, next;
} Delay;

/// It starts with no pages. Free it whatever the result. [not audio]
bool delay_init(Delay *delay, uint32_t channels, uint32_t longest, uint32_t fade_frames);

/// [owner]
void delay_free(Delay *delay);

/// Makes room for lengths up to `frames`. [not audio, one at a time]
bool delay_reserve(Delay *delay, uint32_t frames);

/// [any thread]
bool delay_has_room(const Delay *delay, double frames);

/// The frames after which a sound is no longer in it. [any thread]
uint32_t delay_reach(const Delay *delay);

/// Makes the past silence, and takes up the wanted length with no fade. [audio thread]
void delay_forget(Delay *delay);

/// Delays the channels in place. [audio thread]
void delay_run(Delay *delay, float *const *channels, uint32_t frames);

#endif
