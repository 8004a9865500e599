// SPDX-License-Identifier: ISC
// What the rest of the library may ask of an engine, beyond the public API.
#ifndef PINFOLD_STREAM_ENGINE_H
#define PINFOLD_STREAM_ENGINE_H

#include <pinfold/engine.h>

/// Drops the engine's reference to its filter, if that runs on the CPU for good and so needs no
/// rescue. Its plan then stays until the next load. Returns whether it did. [not audio]
bool engine_release_filter(PinfoldEngine *engine);

/// Says whether calls keep time with the clock, which counts where nothing else shows that the host
/// is live. [any thread]
void engine_set_keeps_time(PinfoldEngine *engine, bool keeps_time);

/// Starts to fetch the fields with which a call begins. [audio thread]
void engine_prefetch(const PinfoldEngine *engine);

#endif
