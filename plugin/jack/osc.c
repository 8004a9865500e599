// SPDX-License-Identifier: ISC
// liblo reads and writes the messages. The socket is ours, since liblo's listens on every address.
#include "osc.h"

#include "common/console.h"
#include "osc_methods.h"

#include <errno.h>
#include <netdb.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_port(const char *text) {
  const size_t digits = strspn(text, "0123456789");
  return digits > 0 && !text[digits] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

static int bind_to(const struct addrinfo *address) {
  const int descriptor = socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0 || bind(descriptor, address->ai_addr, address->ai_addrlen) == 0)
    return descriptor;
  const int error = errno;
  close(descriptor);
  errno = error;
  return -1;
}

int osc_open(const LiveOptions *options) {
  const char *text = options->osc, *colon = strrchr(text, ':');
  const char *port = colon ? colon + 1 : text;
  char host[NI_MAXHOST] = "127.0.0.1";
  if (colon && colon != text) {
    const int brackets = text[0] == '[' && colon[-1] == ']'; // Around an IPv6 address.
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
  }
  const char *problem = "the port is not a number from 0 to 65535";
  int descriptor = -1;
  if (is_port(port)) {
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    const int error = getaddrinfo(host, port, &hints, &found);
    descriptor = error ? -1 : bind_to(found);
    problem = error ? gai_strerror(error) : strerror(errno);
    if (!error)
      freeaddrinfo(found);
  }
  if (descriptor < 0)
    console_fail("cannot take OSC on %s: %s", text, problem);
  return descriptor;
}

void osc_announce(int socket) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  char host[NI_MAXHOST], port[NI_MAXSERV];
  if (getsockname(socket, (struct sockaddr *)&address, &size) == 0 &&
      getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                  NI_NUMERICHOST | NI_NUMERICSERV) == 0)
    console_say("OSC on %s, UDP port %s", host, port);
}

static void serve_message(Call *call, char *data, size_t size) {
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

/// Bundles are carried out at once. One inside another is just a header among the messages.
static void serve_packet(Call *call, char *data, size_t size) {
  static const char tag[] = "#bundle";
  enum { HEADER = sizeof tag + 8 };
  for (size_t at = 0, length = size; length <= size - at && length % 4 == 0;) {
    const bool bundle = length >= HEADER && memcmp(data + at, tag, sizeof tag) == 0;
    if (!bundle)
      serve_message(call, data + at, length);
    at += bundle ? HEADER : length;
    uint32_t next;
    if (size - at < sizeof next)
      return;
    memcpy(&next, data + at, sizeof next);
    at += sizeof next;
    length = ntohl(next);
  }
  call_warn("a message is malformed");
}

void osc_serve(int socket, Session *session) {
  alignas(8) char packet[UINT16_MAX + 1];
  Call call = {.socket = socket, .session = session, .sender_size = sizeof call.sender};
  const ssize_t size = recvfrom(socket, packet, sizeof packet, 0, (struct sockaddr *)&call.sender,
                                &call.sender_size);
  if (size > 0)
    serve_packet(&call, packet, (size_t)size);
}
