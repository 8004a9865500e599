// SPDX-License-Identifier: ISC
// Giving a new state the past of a stream that is running on.
#ifndef PINFOLD_STREAM_PRIME_H
#define PINFOLD_STREAM_PRIME_H

#include "stream/convolver.h"

/// Starts the convolver's new state where `predecessor`, which may be running or NULL, has come to,
/// with that one's input. It leaves the predecessor's write_limit set. [not audio]
PinfoldStatus convolver_prime(Convolver *convolver, State *predecessor, PinfoldError *why);

#endif
