// SPDX-License-Identifier: ISC
// UDP ports to listen on. [not audio]
#ifndef PINFOLD_COMMON_UDP_H
#define PINFOLD_COMMON_UDP_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
  uint32_t port;  ///< 0 takes a free one.
  char host[256]; ///< "" is 127.0.0.1, and "0.0.0.0" is every address.
} UdpAddress;

/// Reads "[ADDRESS:]PORT".
bool udp_parse(const char *text, UdpAddress *address, PinfoldError *why);

/// A socket that never blocks, or -1.
int udp_bind(const UdpAddress *address, PinfoldError *why);

/// Where a socket is bound.
UdpAddress udp_address_of(int socket);

/// The host, where the address leaves it out too.
const char *udp_host(const UdpAddress *address);

/// A port that many listen to, in any processes. The system gives a packet to one socket only, so
/// the first to come holds the port and passes each packet on. When it goes, another takes over.
typedef struct {
  UdpAddress address;
  int source; ///< To poll: the port, or the way to its holder. -1 while there is neither.
  int door;   ///< To poll: where others come to the holder; else -1.
  int *followers;
  size_t follower_count;
} SharedPort;

#define SHARED_PORT_CLOSED ((SharedPort){.source = -1, .door = -1})

/// For a closed port, which stays so on failure.
bool shared_port_open(SharedPort *port, const UdpAddress *address, PinfoldError *why);

/// Call it when `source` or `door` is ready. Gives the size of a packet, or -1 if none waits. The
/// port may be closed afterwards, if its holder has gone and another program was quicker.
ssize_t shared_port_read(SharedPort *port, char *packet, size_t room);

void shared_port_close(SharedPort *port);

#endif
