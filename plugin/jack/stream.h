// SPDX-License-Identifier: ISC
// The connection to the server, and all that runs in its callbacks. [main thread]
#ifndef PINFOLD_JACK_STREAM_H
#define PINFOLD_JACK_STREAM_H

#include "ports.h"

#include <pinfold/player.h>

#include <stdatomic.h>

typedef struct {
  jack_client_t *client;
  Ports inputs, outputs;
  atomic_bool freewheeling;
  atomic_uint latency, xruns;
  _Atomic(PinfoldPlayer *) player; ///< NULL plays silence.
  atomic_bool in_cycle;
} Stream;

/// Joins a server; either name may be NULL. Leaves the one that was joined before.
bool stream_join(Stream *stream, const char *server, const char *name, PinfoldError *why);

/// Starts the callbacks, once the ports are open.
bool stream_activate(Stream *stream);

/// Returns once the audio thread has let go of the player before.
void stream_set_player(Stream *stream, PinfoldPlayer *player);

/// Tells the server, if it differs.
void stream_set_latency(Stream *stream, uint32_t frames);

void stream_close(Stream *stream);

#endif
