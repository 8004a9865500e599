// SPDX-License-Identifier: ISC
// The JACK client.
#ifndef PINFOLD_JACK_LIVE_H
#define PINFOLD_JACK_LIVE_H

#include "live_options.h"

/// Runs until SIGINT, SIGTERM or a hang-up. False, with a message, if it cannot start or the server
/// goes. [main thread, once in a process]
bool live_run(const LiveOptions *options);

#endif
