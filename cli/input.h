// SPDX-License-Identifier: ISC
// The audio that render reads: a file, or a pipe of any length. [one thread at a time]
#ifndef PINFOLD_CLI_INPUT_H
#define PINFOLD_CLI_INPUT_H

#include "sound/sound.h"

typedef struct {
  Sound sound;
  uint32_t channels; ///< In a frame that input_read gives.
} Input;

/// "-" is standard input. The Input must not move afterwards.
bool input_open(Input *input, const char *path, const RawSamples *raw);

/// Whether it names a loudspeaker of 7.1 for each channel.
bool input_fits_7_1(const Input *input);

/// For such an input: from now on it has the channels of 7.1, with silence in those that it lacks.
void input_widen_to_7_1(Input *input);

/// Reads interleaved frames; fewer than `frames` only at the end.
bool input_read(Input *input, float *samples, size_t frames, size_t *got);

void input_close(Input *input);

#endif
