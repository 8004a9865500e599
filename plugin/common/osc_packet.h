// SPDX-License-Identifier: ISC
// As much of OSC as a plugin needs, which is why it is not liblo's: that prints. [any thread]
#ifndef PINFOLD_COMMON_OSC_PACKET_H
#define PINFOLD_COMMON_OSC_PACKET_H

#include <stdbool.h>
#include <stddef.h>

/// The most that a UDP packet holds.
enum { PACKET_BYTES = 65536 };

typedef void OscVisitor(void *context, char *message, size_t size);

/// Visits each message of a packet in turn, whatever a bundle's time tag. False, with none visited,
/// if the bundle is malformed.
bool osc_split(char *packet, size_t size, OscVisitor *visit, void *context);

/// Reads a message of up to `most` numbers, of any numeric type, and gives their count. Unless that
/// is -1, for any other message, `message` is a string: the address. A number must be finite, and
/// below a million million.
int osc_numbers(const char *message, size_t size, double *numbers, int most);

#endif
