// SPDX-License-Identifier: ISC
// The audio that render reads: a file, or a pipe of any length. [one thread at a time]
#ifndef PINFOLD_CLI_INPUT_H
#define PINFOLD_CLI_INPUT_H

#include <sndfile.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNKNOWN_FRAMES UINT64_MAX

typedef struct {
  const char *name; ///< For messages.
  uint32_t channels, rate;
  uint64_t frames; ///< UNKNOWN_FRAMES from a pipe.
  uint64_t frames_read;
  int descriptor;
  SNDFILE *file;
  SF_INFO info;
  struct {
    unsigned char head[64];
    sf_count_t position, consumed;
  } replay; ///< Lets libsndfile go back to the start of a pipe.
} Input;

/// "-" is standard input. The Input must not move afterwards.
bool input_open(Input *input, const char *path);

/// Reads interleaved frames; fewer than `frames` only at the end.
bool input_read(Input *input, float *samples, size_t frames, size_t *got);

void input_close(Input *input);

#endif
