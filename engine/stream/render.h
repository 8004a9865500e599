// SPDX-License-Identifier: ISC
// Running a convolver: feeding its lanes, meeting their deadlines and summing their output. For the
// one thread that runs its state.
#ifndef PINFOLD_STREAM_RENDER_H
#define PINFOLD_STREAM_RENDER_H

#include "stream/convolver.h"

/// Starts to fetch the fields that every call reads, without reading any.
void convolver_prefetch_fields(const Convolver *convolver, const State *state);

/// Starts to fetch what the next chunk touches: with many instances, none of it is in the cache.
void convolver_prefetch(const Convolver *convolver, uint32_t frames);

/// Writes the output for the last `frames` frames of the history, which lie in one grain.
void convolver_render(Convolver *convolver, uint32_t frames, float *const *out, Call *call);

/// Between chunks, has the lanes work out for a newly attached convolver what they have ahead for
/// the one that sounds. Returns whether it has all that the next frame needs. If it `may_lag`, long
/// jobs go in one at a time, so as not to make the other's late.
bool convolver_catch_up(Convolver *convolver, bool may_lag, Call *call);

/// Waits until every job for the input so far is complete. False if a lane failed. [not audio]
bool convolver_drain(Convolver *convolver);

#endif
