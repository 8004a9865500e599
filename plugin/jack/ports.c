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
  *ports = (Ports){.input = input, .count = count, .sink = options->sink};
  for (uint32_t i = 0; i < count; i++) {
    char usual[16];
    (void)snprintf(usual, sizeof usual, "%s_%u", input ? "in" : "out", first + i);
    Port *port = &ports->ports[i];
    if (!open_port(port, client, named[i].name ? named[i].name : usual, input, options))
      return false;
    const char *peer = i < peers->count ? peers->names[i] : named[i].connection;
    if (input && options->sink)
      continue;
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

/// Whether it is the name of a port of the sink, and goes on with `start`.
static bool is_of_sink(const Ports *ports, const char *name, const char *start) {
  const size_t length = ports->sink ? strlen(ports->sink) : 0;
  return length && strncmp(name, ports->sink, length) == 0 &&
         strncmp(name + length, start, strlen(start)) == 0;
}

/// Makes the sink's channels the peers, if there is one for each input.
static void follow_sink(Ports *ports, jack_client_t *client) {
  enum { LOOKS_TO_SETTLE = 5 }; // Ports appear one by one.
  const char **names = jack_get_ports(client, NULL, JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput);
  uint32_t found = 0;
  for (const char **name = names; name && *name; name++)
    found += is_of_sink(ports, *name, ":output_");
  const char **name = names;
  for (Port *port = ports->ports; port < ports->ports + ports->count; port++) {
    while (found == ports->count && !is_of_sink(ports, *name, ":output_"))
      name++;
    free(port->peer);
    port->peer = found == ports->count ? strdup(*name++) : NULL;
  }
  jack_free((void *)names);
  ports->sink_looks = found == ports->sink_ports ? ports->sink_looks + 1 : 0;
  ports->sink_ports = found;
  if (ports->sink_looks == LOOKS_TO_SETTLE && !found)
    console_say("the inputs wait for the device '%s', which pinfold-speakers.conf adds to PipeWire",
                ports->sink);
  else if (ports->sink_looks == LOOKS_TO_SETTLE && found != ports->count)
    console_say("warning: the inputs stay unconnected: the device '%s' has %u channels, and the "
                "filter takes %u; change its audio.position, or --inputs",
                ports->sink, found, ports->count);
}

void ports_connect(Ports *ports, jack_client_t *client) {
  if (ports->input && ports->sink)
    follow_sink(ports, client);
  const int direction = ports->input ? JackPortIsOutput : JackPortIsInput;
  for (Port *port = ports->ports; port < ports->ports + ports->count; port++) {
    // PipeWire's system: names are those of the default device, and move with no notice.
    const jack_port_t *peer = port->peer ? jack_port_by_name(client, port->peer) : NULL;
    if (!port->peer || (port->partner && (!peer || peer == port->partner)))
      continue;
    leave_partner(port, ports->input, client);
    const bool loops = peer && !ports->input && is_of_sink(ports, jack_port_name(peer), ":");
    const bool fits = peer && !loops && (jack_port_flags(peer) & direction) &&
                      strcmp(jack_port_type(peer), JACK_DEFAULT_AUDIO_TYPE) == 0;
    // A port is there before its client is active, so a failure is tried again.
    if (fits && connect_port(port, ports->input, client))
      port->partner = peer;
    const char *own = jack_port_short_name(port->handle);
    if (!peer && !port->warned)
      console_say("%s waits for the port %s", own, port->peer);
    else if (loops && !port->warned)
      console_say("warning: %s stays unconnected: %s leads back to the inputs; name the sound "
                  "card's own port",
                  own, port->peer);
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
