// SPDX-License-Identifier: ISC
#ifndef PINFOLD_STREAM_RESCUE_H
#define PINFOLD_STREAM_RESCUE_H

#include "stream/engine_fields.h"

/// Moves an engine whose GPU has failed to the CPU. A live stream gets as much of each path as the
/// CPU can carry, or silence if that would lose a peak. False if not even silence could be had.
/// [a thread that holds load_lock]
bool rescue_to_cpu(PinfoldEngine *engine, const char *failure, bool live);

#endif
