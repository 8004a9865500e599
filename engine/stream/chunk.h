// SPDX-License-Identifier: ISC
// One chunk from the convolvers to the outputs: the fade between two, the wet path and the mix.
// [audio thread]
#ifndef PINFOLD_STREAM_CHUNK_H
#define PINFOLD_STREAM_CHUNK_H

#include "stream/stream.h"

typedef struct {
  WetPath *path; ///< NULL if the convolvers write straight to the stream's `wet`.
  WetChunk wet;
} Chunk;

/// Decides the way of the next chunk, before the history takes it in.
Chunk chunk_begin(const Stream *stream);

/// Renders the chunk that the current convolver has just taken in.
void chunk_render(Stream *stream, Chunk *chunk, Call *call);

/// Renders it with the incoming convolver too, and moves the fade on.
void chunk_fade(Stream *stream, Chunk *chunk, Call *call);

/// Takes what is on the buses of the wet path to the stream's `wet`.
void chunk_finish(Stream *stream, Chunk *chunk);

#endif
