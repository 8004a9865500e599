// SPDX-License-Identifier: ISC
// The connection to the server, and all that runs in its callbacks. [main thread]
#ifndef PINFOLD_JACK_STREAM_H
#define PINFOLD_JACK_STREAM_H

#include "player/mailbox.h"
#include "ports.h"

#include <pinfold/player.h>

#include <stdatomic.h>

/// What a player takes only from its audio thread.
typedef struct {
  PinfoldControls controls;
  PinfoldLive live;
} Knobs;

typedef struct {
  jack_client_t *client;
  Ports inputs, outputs;
  atomic_bool freewheeling;
  atomic_uint latency, xruns;
  _Atomic(PinfoldPlayer *) player; ///< NULL plays silence.
  atomic_bool in_cycle;
  Mailbox knob_box;
  Knobs knobs[MAILBOX_SLOTS];
} Stream;

/// Joins a server; either name may be NULL. Leaves the one that was joined before.
bool stream_join(Stream *stream, const char *server, const char *name, PinfoldError *why);

/// Starts the callbacks, once the ports are open.
bool stream_activate(Stream *stream);

/// Returns once the audio thread has let go of the player before.
void stream_set_player(Stream *stream, PinfoldPlayer *player);

/// The player gets them in the next cycle.
void stream_set_knobs(Stream *stream, const Knobs *knobs);

/// Tells the server, if it differs.
void stream_set_latency(Stream *stream, uint32_t frames);

void stream_close(Stream *stream);

#endif
