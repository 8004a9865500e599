// SPDX-License-Identifier: ISC
#include "common/osc_packet.h"

#include "base/numbers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static uint64_t big_endian(const char *bytes, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++)
    value = value << 8 | (unsigned char)bytes[i];
  return value;
}

/// A bundle inside another is just a header among the messages.
static bool walk(char *packet, size_t size, OscVisitor *visit, void *context) {
  static const char tag[] = "#bundle";
  enum { HEADER = sizeof tag + 8 };
  for (size_t at = 0, length = size; length <= size - at && length % 4 == 0;) {
    const bool is_bundle = length >= HEADER && memcmp(packet + at, tag, sizeof tag) == 0;
    if (!is_bundle && visit)
      visit(context, packet + at, length);
    at += is_bundle ? HEADER : length;
    if (at == size)
      return true;
    length = big_endian(packet + at, 4);
    at += 4;
  }
  return false;
}

bool osc_split(char *packet, size_t size, OscVisitor *visit, void *context) {
  return walk(packet, size, NULL, NULL) && walk(packet, size, visit, context);
}

/// Where the field after the string at `at` starts: beyond `size` if the string has no end.
static size_t after_string(const char *message, size_t size, size_t at) {
  return round_up(at + strnlen(message + at, size - at) + 1, 4);
}

static double number_of(char type, uint64_t bits) {
  const union {
    uint32_t bits;
    float number;
  } single = {(uint32_t)bits};
  const union {
    uint64_t bits;
    double number;
  } twice = {bits};
  switch (type) {
  case 'i':
    return (int32_t)single.bits;
  case 'h':
    return (double)(int64_t)bits;
  case 'f':
    return single.number;
  default:
    return type == 'd' ? twice.number : NAN;
  }
}

int osc_numbers(const char *message, size_t size, double *numbers, int most) {
  const size_t types = after_string(message, size, 0);
  if (types >= size || message[types] != ',')
    return -1;
  size_t at = after_string(message, size, types);
  int count = 0;
  for (const char *type = message + types + 1; at <= size && *type; type++) {
    const size_t width = *type == 'd' || *type == 'h' ? 8 : 4;
    if (count == most || width > size - at)
      return -1;
    numbers[count] = number_of(*type, big_endian(message + at, width));
    if (!(fabs(numbers[count++]) < 1e12))
      return -1;
    at += width;
  }
  return at == size ? count : -1;
}
