// SPDX-License-Identifier: ISC
// Short sounds to judge an impulse response by, while nothing else plays. [any thread]
#ifndef PINFOLD_COMMON_TEST_SOUND_H
#define PINFOLD_COMMON_TEST_SOUND_H

#include "common/ports.h"

/// All zeros is silence.
typedef struct {
  uint32_t frames_left, frame, rate;
  TestSound sound;
  uint32_t seed;
  float low; ///< A low-pass filter's state.
} TestPlayer;

/// Starts `sound`, for a filter with that plan.
TestPlayer test_sound_start(TestSound sound, const PinfoldPlan *plan, uint32_t rate);

/// The next sample, of at most half of full scale.
float test_sound_next(TestPlayer *player);

#endif
