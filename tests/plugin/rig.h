// SPDX-License-Identifier: ISC
// Two true-stereo IRs and one period of noise to play again and again. Once the first period is
// over, a plugin's output is known whenever a swap happens to arrive.
#ifndef PINFOLD_TESTS_PLUGIN_RIG_H
#define PINFOLD_TESTS_PLUGIN_RIG_H

#include "support/support.h"

/// ThreadSanitizer is slow, and finds no more in many repeats than in a fifth of them.
#ifdef __SANITIZE_THREAD__
#define REPEATS(count) ((count) / 5)
#else
#define REPEATS(count) (count)
#endif

typedef struct {
  size_t period;
  const char *files[2]; ///< They are also slots 1 and 2 of the LADSPA plugins.
  TestAudio noise;      ///< Two periods.
  TestReference through[2];
} Rig;

/// The IRs are as long as the period.
Rig rig_new(size_t period);
void rig_free(Rig *rig);

/// Whether a period of output, `latency` frames late, is exactly that of one IR.
bool rig_hears(const Rig *rig, const TestAudio *out, unsigned which, float latency);

/// Whether each of its samples lies between those of the two, as in a linear fade.
bool rig_hears_a_blend(const Rig *rig, const TestAudio *out, float latency);

/// Skips the program unless a plugin's `backend` output is what PINFOLD_BACKEND asks for.
void rig_need_backend(float in_use);

/// Whether it is.
bool rig_is_on_backend(float in_use);

#endif
