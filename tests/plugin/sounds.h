// SPDX-License-Identifier: ISC
// Impulse responses in scratch files, and checks of what a plugin makes of them.
#ifndef PINFOLD_TESTS_PLUGIN_SOUNDS_H
#define PINFOLD_TESTS_PLUGIN_SOUNDS_H

#include "support/support.h"

#define EXACT_DB (-120.0)

/// Makes a scratch folder, and gives its path.
const char *scratch_folder(const char *name);

/// Writes a scratch file of noise that decays, at 48 kHz, and gives its path.
const char *write_ir(const char *name, uint32_t channels, size_t frames, uint64_t seed);

/// The same for a single tap.
const char *write_tap(const char *name, float gain);

/// How far frames `first` up to `end` of `out` are from `in` through the file, times `gain`.
double error_through(const TestAudio *out, const TestAudio *in, const char *ir_path, double gain,
                     size_t first, size_t end);

/// The same, for `in` itself.
double error_from(const TestAudio *out, const TestAudio *in, double gain, size_t first, size_t end);

/// The largest change from one sample to the next.
float largest_step(const TestAudio *audio);

/// Audio in which every sample is `level`.
TestAudio steady(uint32_t channels, size_t frames, float level);

#endif
