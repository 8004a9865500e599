// SPDX-License-Identifier: ISC
// Putting a new convolver in the place of an engine's old one. For a thread that holds load_lock.
#ifndef PINFOLD_STREAM_SWAP_H
#define PINFOLD_STREAM_SWAP_H

#include "stream/engine_fields.h"

/// Adds what this process is doing now to a request. `engine` may be NULL, and then needs no lock.
LoadRequest engine_situate(const PinfoldEngine *engine, const LoadRequest *request);

/// Enters the engine in the census, for a request and the plan that it runs on.
void engine_count(PinfoldEngine *engine, const LoadRequest *request, double load_on_cpu,
                  const PinfoldPlan *plan);

/// Makes `choice` what the engine reports.
void engine_report(PinfoldEngine *engine, const Choice *choice, const PinfoldPlan *plan);

/// Builds the chosen convolver, primes it if need be and offers it to the audio thread.
PinfoldStatus engine_install(PinfoldEngine *engine, const PinfoldFilter *filter,
                             const LoadRequest *request, const Choice *choice, uint32_t least_reach,
                             PinfoldError *why);

/// Whether no call has come for a while, as far as earlier askings show.
bool engine_has_stopped(PinfoldEngine *engine);

/// Frees the retired convolvers that are idle, and returns whether none is left. This one needs
/// swap_lock in place of load_lock.
bool engine_collect(PinfoldEngine *engine);

/// Ends a swap that no call will end. Returns whether the newest convolver is the only one left.
bool engine_try_to_settle(PinfoldEngine *engine);

#endif
