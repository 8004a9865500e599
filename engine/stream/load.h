// SPDX-License-Identifier: ISC
// Finding a place for a filter that the user has asked for.
#ifndef PINFOLD_STREAM_LOAD_H
#define PINFOLD_STREAM_LOAD_H

#include "stream/engine_fields.h"

/// Chooses and installs, making way or falling back where it has to, and gives the event that
/// follows, which may be one on failure too. It leaves the engine's own filter and request alone.
/// [a thread that holds load_lock]
PinfoldStatus engine_load(PinfoldEngine *engine, const PinfoldFilter *filter,
                          const LoadRequest *request, HealthEvent *event, PinfoldError *why);

#endif
