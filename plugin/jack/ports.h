// SPDX-License-Identifier: ISC
// The client's ports in one direction, and the connections that they keep. [main thread]
#ifndef PINFOLD_JACK_PORTS_H
#define PINFOLD_JACK_PORTS_H

#include "live_options.h"

#include <jack/jack.h>

typedef struct {
  jack_port_t *handle;
  char *peer;                 ///< The name of the port to stay connected to, or NULL.
  const jack_port_t *partner; ///< The port that had that name when it was last connected.
  bool warned;
} Port;

typedef struct {
  bool input;
  uint32_t count;
  const char *sink;    ///< As in the options.
  uint32_t sink_ports; ///< How many it had when it was last looked at,
  unsigned sink_looks; ///< and for how many looks in a row.
  Port ports[PINFOLD_MAX_CHANNELS];
} Ports;

/// Registers the filter's inputs or its outputs.
bool ports_open(Ports *ports, bool input, jack_client_t *client, const PinfoldIr *ir,
                const LiveOptions *options);

void ports_free(Ports *ports);

/// Notes that a port has appeared.
void ports_notice(Ports *ports, jack_port_t *other);

/// Connects each port whose peer is new, or has become another port. A connection that the user has
/// removed stays removed until then.
void ports_connect(Ports *ports, jack_client_t *client);

/// Gives `to` the latency range that spans `from`, plus `delay`. [JACK's latency callback]
void ports_pass_latency(const Ports *from, const Ports *to, jack_latency_callback_mode_t mode,
                        uint32_t delay);

#endif
