// SPDX-License-Identifier: ISC
// Remote control by OSC over UDP. docs/jack.md lists the messages. [main thread]
#ifndef PINFOLD_JACK_OSC_H
#define PINFOLD_JACK_OSC_H

#include "session.h"

/// Binds the options' address. Gives the socket to poll, or -1 after reporting why not.
int osc_open(const LiveOptions *options);

/// Carries out one packet. Call when the socket is readable.
void osc_serve(int socket, Session *session);

#endif
