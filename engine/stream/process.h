// SPDX-License-Identifier: ISC
// One call of the audio thread: its chunks, the fade between two convolvers, and sleep in silence.
#ifndef PINFOLD_STREAM_PROCESS_H
#define PINFOLD_STREAM_PROCESS_H

#include "stream/stream.h"

/// [audio thread]
void stream_process(Stream *stream, const float *const *in, float *const *out, size_t frames);

/// The most frames of such a call that can be processed in one piece. [audio thread]
size_t stream_longest_chunk(const Stream *stream, float *const *out, size_t frames);

/// Writes silence in place of a call, and counts a miss. [audio thread]
void stream_miss(Stream *stream, float *const *out, size_t frames);

#endif
