// SPDX-License-Identifier: ISC
// A live stereo player in an export, where each change takes effect at its call.
#ifndef PINFOLD_TESTS_LIVE_RIG_H
#define PINFOLD_TESTS_LIVE_RIG_H

#include "support/support.h"

#include <pinfold/pinfold.h>

enum { RATE = 48000, BLOCK = 128 };
#define EXACT_DB (-100.0)

typedef struct {
  PinfoldPlayer *player;
  PinfoldControls controls;
  PinfoldLive live;
  TestAudio in, out;
  size_t done; ///< The frames that have been played.
} Rig;

/// Takes over `in`. It has channel controls.
Rig rig_new(TestAudio in);
void rig_free(Rig *rig);

/// Plays up to frame `end`, and hands over the controls before each call, as a plugin does.
void rig_play(Rig *rig, size_t end);

/// The plans that the engine has made: one for each filter.
uint32_t rig_plans(const Rig *rig);

/// Of the output from frame `first` to the last that was played, against the input through
/// `filter`.
double rig_error_db(const Rig *rig, PinfoldFilter *filter, size_t first);

/// A file of decaying noise, in which the highs are weaker.
const char *write_room(const char *name, uint32_t channels, size_t frames, uint32_t rate,
                       uint64_t seed);

/// A file of one frame, after `delay` silent ones.
const char *write_taps(const char *name, uint32_t channels, size_t delay, const float *gains);

/// The file as a player reads it. Release it with pinfold_filter_unref.
PinfoldFilter *load_stereo(const char *path, uint32_t channel);

/// Two channels of one tone.
TestAudio sine(double hz, size_t frames);

/// Each file runs its own cases, and returns the number that failed.
int run_blend_cases(void);
int run_control_cases(void);
int run_layer_cases(void);
int run_safety_cases(void);

#endif
