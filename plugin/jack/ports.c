// SPDX-License-Identifier: ISC
#include "ports.h"

#include "common/console.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool name_is_taken(jack_client_t *client, const char *name) {
  char *full = NULL;
  if (asprintf(&full, "%s:%s", jack_get_client_name(client), name) < 0)
    return false;
  const bool taken = jack_port_by_name(client, full);
  free(full);
  return taken;
}

static bool open_port(Port *port, jack_client_t *client, const char *name, bool input,
                      const LiveOptions *options) {
  if (name_is_taken(client, name)) {
    console_fail("%s: two ports are named '%s'", options->ir.files[0], name);
    return false;
  }
  port->handle = jack_port_register(client, name, JACK_DEFAULT_AUDIO_TYPE,
                                    input ? JackPortIsInput : JackPortIsOutput, 0);
  if (!port->handle)
    console_fail("JACK refuses the port '%s': the name is too long, or the server has no more "
                 "ports (see jackd --port-max)",
                 name);
  return port->handle;
}

bool ports_open(Ports *ports, bool input, jack_client_t *client, const PinfoldIr *ir,
                const LiveOptions *options) {
  const uint32_t count =
      input ? pinfold_filter_inputs(ir->filter) : pinfold_filter_outputs(ir->filter);
  const PinfoldIrPort *named = input ? ir->input_ports : ir->output_ports;
  const LivePeers *peers = input ? &options->sources : &options->destinations;
  if (peers->count > count) {
    console_fail("%s: has %u %s, but %u ports are given to connect", options->ir.files[0], count,
                 input ? "inputs" : "outputs", peers->count);
    return false;
  }
  // The outputs of a slice keep the numbers that they have in the whole.
  const uint32_t first = input ? 1 : options->ir.slice_first + 1;
  *ports = (Ports){.input = input, .count = count};
  for (uint32_t i = 0; i < count; i++) {
    char usual[16];
    (void)snprintf(usual, sizeof usual, "%s_%u", input ? "in" : "out", first + i);
    Port *port = &ports->ports[i];
    if (!open_port(port, client, named[i].name ? named[i].name : usual, input, options))
      return false;
    const char *peer = i < peers->count ? peers->names[i] : named[i].connection;
    if (peer && *peer && !(port->peer = strdup(peer))) {
      console_fail("out of memory");
      return false;
    }
  }
  return true;
}

void ports_free(Ports *ports) {
  for (uint32_t i = 0; i < ports->count; i++)
    free(ports->ports[i].peer);
}

void ports_notice(Ports *ports, jack_port_t *other) {
  // The new port may have the handle of one that has gone.
  for (Port *port = ports->ports; port < ports->ports + ports->count; port++)
    if (port->partner == other)
      port->partner = NULL;
}

/// The partner may have gone, so its handle is only compared.
static void leave_partner(Port *port, bool input, jack_client_t *client) {
  const char *own = jack_port_name(port->handle);
  const char **names = port->partner ? jack_port_get_connections(port->handle) : NULL;
  for (const char **name = names; name && *name; name++)
    if (jack_port_by_name(client, *name) == port->partner)
      jack_disconnect(client, input ? *name : own, input ? own : *name);
  jack_free((void *)names);
  port->partner = NULL;
}

static bool connect_port(const Port *port, bool input, jack_client_t *client) {
  const char *own = jack_port_name(port->handle);
  const int result =
      input ? jack_connect(client, port->peer, own) : jack_connect(client, own, port->peer);
  return result == 0 || result == EEXIST;
}

void ports_connect(Ports *ports, jack_client_t *client) {
  const int direction = ports->input ? JackPortIsOutput : JackPortIsInput;
  for (Port *port = ports->ports; port < ports->ports + ports->count; port++) {
    // PipeWire's system: names are those of the default device, and move with no notice.
    const jack_port_t *peer = port->peer ? jack_port_by_name(client, port->peer) : NULL;
    if (!port->peer || (port->partner && (!peer || peer == port->partner)))
      continue;
    leave_partner(port, ports->input, client);
    const bool fits = peer && (jack_port_flags(peer) & direction) &&
                      strcmp(jack_port_type(peer), JACK_DEFAULT_AUDIO_TYPE) == 0;
    // A port is there before its client is active, so a failure is tried again.
    if (fits && connect_port(port, ports->input, client))
      port->partner = peer;
    const char *own = jack_port_short_name(port->handle);
    if (!peer && !port->warned)
      console_say("%s waits for the port %s", own, port->peer);
    else if (!fits && !port->warned)
      console_say("warning: %s stays unconnected: %s is not an audio %s", own, port->peer,
                  ports->input ? "output" : "input");
    port->warned |= !fits;
  }
}

void ports_pass_latency(const Ports *from, const Ports *to, jack_latency_callback_mode_t mode,
                        uint32_t delay) {
  jack_latency_range_t all = {UINT32_MAX, 0};
  for (uint32_t i = 0; i < from->count; i++) {
    if (!jack_port_connected(from->ports[i].handle))
      continue;
    jack_latency_range_t range;
    jack_port_get_latency_range(from->ports[i].handle, mode, &range);
    all = (jack_latency_range_t){MIN(all.min, range.min), MAX(all.max, range.max)};
  }
  all = (jack_latency_range_t){MIN(all.min, all.max) + delay, all.max + delay};
  for (uint32_t i = 0; i < to->count; i++)
    jack_port_set_latency_range(to->ports[i].handle, mode, &all);
}
