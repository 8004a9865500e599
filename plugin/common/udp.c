// SPDX-License-Identifier: ISC
#include "common/udp.h"

#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

bool udp_parse(const char *text, UdpAddress *address, PinfoldError *why) {
  const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
  const size_t digits = strspn(port, "0123456789");
  if (!digits || port[digits] || strtoul(port, NULL, 10) > UINT16_MAX) {
    error_format(why, "the port is not a number from 0 to 65535");
    return false;
  }
  *address = (UdpAddress){.port = (uint32_t)strtoul(port, NULL, 10)};
  if (colon && colon != text) {
    const int brackets = text[0] == '[' && colon[-1] == ']'; // Around an IPv6 address.
    (void)snprintf(address->host, sizeof address->host, "%.*s", (int)(colon - text) - 2 * brackets,
                   text + brackets);
  }
  return true;
}

const char *udp_host(const UdpAddress *address) {
  return *address->host ? address->host : "127.0.0.1";
}

static void shut(int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
  *descriptor = -1;
}

int udp_bind(const UdpAddress *address, PinfoldError *why) {
  char port[16];
  (void)snprintf(port, sizeof port, "%u", address->port);
  const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  struct addrinfo *found = NULL;
  const int error = getaddrinfo(udp_host(address), port, &hints, &found);
  if (error) {
    error_format(why, "%s", gai_strerror(error));
    return -1;
  }
  int descriptor = socket(found->ai_family, SOCK_DGRAM | SOCKET_FLAGS, 0);
  if (descriptor < 0 || bind(descriptor, found->ai_addr, found->ai_addrlen) != 0) {
    error_format(why, "%s", strerror(errno));
    shut(&descriptor);
  }
  freeaddrinfo(found);
  return descriptor;
}

UdpAddress udp_address_of(int socket) {
  UdpAddress address = {0};
  struct sockaddr_storage bound;
  socklen_t size = sizeof bound;
  char port[NI_MAXSERV];
  if (getsockname(socket, (struct sockaddr *)&bound, &size) == 0 &&
      getnameinfo((struct sockaddr *)&bound, size, address.host, sizeof address.host, port,
                  sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) == 0)
    address.port = (uint32_t)strtoul(port, NULL, 10);
  return address;
}

/// An abstract name is seen as far as the port is, and goes with its holder even in a crash.
static struct sockaddr_un door_of(const UdpAddress *address) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  (void)snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "pinfold-udp-%u-%.64s", address->port,
                 udp_host(address));
  return name;
}

static bool hold(SharedPort *port, PinfoldError *why) {
  if ((port->source = udp_bind(&port->address, why)) < 0)
    return false;
  if (!port->address.port)
    port->address.port = udp_address_of(port->source).port;
  const struct sockaddr_un name = door_of(&port->address);
  port->door = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);
  if (port->door >= 0 && (bind(port->door, (const struct sockaddr *)&name, sizeof name) != 0 ||
                          listen(port->door, SOMAXCONN) != 0))
    shut(&port->door);
  return true;
}

static bool follow(SharedPort *port) {
  const struct sockaddr_un name = door_of(&port->address);
  port->source = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);
  if (port->source >= 0 && connect(port->source, (const struct sockaddr *)&name, sizeof name) != 0)
    shut(&port->source);
  return port->source >= 0;
}

bool shared_port_open(SharedPort *port, const UdpAddress *address, PinfoldError *why) {
  enum { TRIES = 20 };
  port->address = *address;
  // A new holder takes a moment to open its door.
  for (int tries = 0; tries < TRIES; tries++, clock_nap(5 * NS_PER_MS))
    if (hold(port, why) || follow(port))
      return true;
  return false;
}

static void admit(SharedPort *port) {
  for (int follower; (follower = accept4(port->door, NULL, NULL, SOCKET_FLAGS)) >= 0;) {
    int *more = reallocarray(port->followers, port->follower_count + 1, sizeof *more);
    if (more)
      (port->followers = more)[port->follower_count++] = follower;
    else
      close(follower);
  }
}

/// One that is too slow misses the packet.
static void pass_on(SharedPort *port, const char *packet, size_t size) {
  for (size_t i = port->follower_count; i-- > 0;)
    if (send(port->followers[i], packet, size, MSG_NOSIGNAL) < 0 &&
        (errno == EPIPE || errno == ECONNRESET)) {
      close(port->followers[i]);
      port->followers[i] = port->followers[--port->follower_count];
    }
}

static bool is_follower(const SharedPort *port) {
  int family = AF_UNIX;
  socklen_t size = sizeof family;
  getsockopt(port->source, SOL_SOCKET, SO_DOMAIN, &family, &size);
  return family == AF_UNIX;
}

ssize_t shared_port_read(SharedPort *port, char *packet, size_t room) {
  if (port->door >= 0)
    admit(port);
  const ssize_t size = port->source < 0 ? -1 : recv(port->source, packet, room, 0);
  if (size > 0) {
    pass_on(port, packet, (size_t)size);
    return size;
  }
  if (port->source >= 0 && (size == 0 || errno == ECONNRESET) && is_follower(port)) {
    const UdpAddress address = port->address;
    shared_port_close(port);
    shared_port_open(port, &address, NULL);
  }
  return -1;
}

void shared_port_close(SharedPort *port) {
  // The door's name must be free before the port is, for the next holder.
  shut(&port->door);
  shut(&port->source);
  while (port->follower_count)
    close(port->followers[--port->follower_count]);
  free(port->followers);
  port->followers = NULL;
}
