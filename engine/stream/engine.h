// SPDX-License-Identifier: ISC
// What the rest of the library may ask of an engine, beyond the public API.
#ifndef PINFOLD_STREAM_ENGINE_H
#define PINFOLD_STREAM_ENGINE_H

#include "plan/choice.h"
#include "stream/wet/settings.h"

/// As pinfold_load, for a filter whose outputs are layers. Reserve for them first. [not audio]
PinfoldStatus engine_load_layers(PinfoldEngine *engine, PinfoldFilter *filter,
                                 const Layering *layering, const PinfoldSettings *settings,
                                 PinfoldError *why);

/// Makes room for that in the wet path. [not audio, one at a time]
PinfoldStatus engine_reserve_wet(PinfoldEngine *engine, const WetSettings *settings,
                                 const Layering *layering, PinfoldError *why);

/// Returns whether there is room for them. If not, reserve it and call this again. [audio thread]
bool engine_set_wet(PinfoldEngine *engine, const WetSettings *settings);

/// Has the levels of the newest filter's layers glide to these. Reserve first. [not audio]
void engine_set_levels(PinfoldEngine *engine, const float levels[PINFOLD_LAYERS]);

/// Drops the engine's reference to its filter, if that runs on the CPU for good and so needs no
/// rescue. Its plan then stays until the next load. Returns whether it did. [not audio]
bool engine_release_filter(PinfoldEngine *engine);

/// Says whether calls keep time with the clock, which counts where nothing else shows that the host
/// is live. [any thread]
void engine_set_keeps_time(PinfoldEngine *engine, bool keeps_time);

/// Whether it was made before this process was forked, and so has none of its threads.
/// [any thread]
bool engine_is_inherited(const PinfoldEngine *engine);

/// Starts to fetch the fields with which a call begins. [audio thread]
void engine_prefetch(const PinfoldEngine *engine);

#endif
