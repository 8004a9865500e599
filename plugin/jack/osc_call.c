// SPDX-License-Identifier: ISC
#include "osc_call.h"

#include "base/clock.h"
#include "common/console.h"

#include <math.h>
#include <netinet/in.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void call_warn(const char *format, ...) {
  enum { MOST_WARNINGS = 8 };
  static const int64_t span = 10 * NS_PER_S;
  static struct {
    char text[160];
    int64_t until;
  } recent[MOST_WARNINGS];
  char text[sizeof recent->text];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const int64_t now = clock_now();
  size_t place = MOST_WARNINGS;
  for (size_t i = 0; i < MOST_WARNINGS; i++) {
    if (recent[i].until <= now)
      place = i;
    else if (strcmp(recent[i].text, text) == 0)
      return;
  }
  if (place == MOST_WARNINGS)
    return;
  memcpy(recent[place].text, text, sizeof text);
  recent[place].until = now + span;
  console_say("warning: OSC: %s", text);
}

double call_number_at(const Call *call, int index) {
  const lo_type type = (lo_type)call->types[index];
  if (type == LO_TRUE || type == LO_FALSE)
    return type == LO_TRUE;
  if (!lo_is_numerical_type(type))
    return NAN;
  // An argument is aligned to four bytes only.
  lo_arg value;
  memcpy(&value, call->values[index], lo_arg_size(type, call->values[index]));
  return (double)lo_hires_val(type, &value);
}

double call_number(const Call *call) {
  return call->count == 1 ? call_number_at(call, 0) : NAN;
}

const char *call_text(const Call *call, int index) {
  const bool is_text = index < call->count && lo_is_string_type((lo_type)call->types[index]);
  return is_text ? (const char *)call->values[index] : NULL;
}

void call_answer(const Call *call, lo_message message) {
  struct sockaddr_storage to = call->sender;
  const double port = call_number(call);
  const bool has_port = port >= 1 && port <= UINT16_MAX;
  if (has_port) {
    // The port has the same place in an IPv6 address.
    const uint16_t number = htons((uint16_t)port);
    memcpy((char *)&to + offsetof(struct sockaddr_in, sin_port), &number, sizeof number);
  }
  size_t size = 0;
  void *packet = message ? lo_message_serialise(message, call->address, NULL, &size) : NULL;
  if (call->count && !has_port)
    call_warn("%s takes nothing, or the port to answer to", call->address);
  else if (packet)
    sendto(call->socket, packet, size, 0, (struct sockaddr *)&to, call->sender_size);
  free(packet);
  if (message)
    lo_message_free(message);
}
