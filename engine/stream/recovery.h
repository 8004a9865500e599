// SPDX-License-Identifier: ISC
// An engine's maintenance: freeing old convolvers, and carrying out what its health calls for.
#ifndef PINFOLD_STREAM_RECOVERY_H
#define PINFOLD_STREAM_RECOVERY_H

#include "stream/engine_fields.h"

/// Steps the engine's health, and acts until nothing follows. [a thread that holds load_lock]
void engine_handle(PinfoldEngine *engine, HealthEvent event);

/// Maintenance.run, for an engine. [its maintenance thread]
int64_t engine_maintain(void *context);

#endif
