// SPDX-License-Identifier: ISC
// liblo reads and writes the messages. The socket is ours, since liblo's listens on every address.
#include "osc.h"

#include "common/console.h"
#include "common/osc_packet.h"
#include "osc_methods.h"

#include <stdalign.h>

int osc_open(const LiveOptions *options) {
  UdpAddress address;
  PinfoldError why;
  const int socket = udp_parse(options->osc, &address, &why) ? udp_bind(&address, &why) : -1;
  if (socket < 0)
    console_fail("cannot take OSC on %s: %s", options->osc, why.message);
  return socket;
}

static void serve_message(void *context, char *data, size_t size) {
  Call *call = context;
  Listener *listener = &call->session->listener;
  if (tracker_speaks_osc(listener->tracker.setup.kind) && listener_track(listener, data, size))
    return;
  lo_message message = lo_message_deserialise(data, size, NULL);
  if (!message) {
    call_warn("a message is malformed");
    return;
  }
  call->address = data;
  call->count = lo_message_get_argc(message);
  call->types = lo_message_get_types(message);
  call->values = lo_message_get_argv(message);
  osc_carry_out(call);
  lo_message_free(message);
}

void osc_serve(int socket, Session *session) {
  alignas(8) char packet[PACKET_BYTES];
  Call call = {.socket = socket, .session = session, .sender_size = sizeof call.sender};
  const ssize_t size = recvfrom(socket, packet, sizeof packet, 0, (struct sockaddr *)&call.sender,
                                &call.sender_size);
  if (size > 0 && !osc_split(packet, (size_t)size, serve_message, &call))
    call_warn("a message is malformed");
}
