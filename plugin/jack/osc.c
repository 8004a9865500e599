// SPDX-License-Identifier: ISC
// liblo reads and writes the messages. The socket is ours, since liblo's listens on every address.
#include "osc.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "common/console.h"
#include "common/levels.h"

#include <lo/lo.h>

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATUS_PATH "/pinfold/status"

typedef struct {
  int socket;
  Session *session;
  struct sockaddr_storage sender;
  socklen_t sender_size;
  int count;
  const char *types;
  lo_arg **values;
} Call;

/// A fader sends hundreds of messages a second, so few warnings are given, and none twice running.
__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...) {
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

/// The one argument as a number, whichever type the sender chose; else NaN.
static double number_of(const Call *call) {
  const lo_type type = call->count == 1 ? (lo_type)call->types[0] : LO_NIL;
  if (type == LO_TRUE || type == LO_FALSE)
    return type == LO_TRUE;
  if (!lo_is_numerical_type(type))
    return NAN;
  // An argument is aligned to four bytes only.
  lo_arg value;
  memcpy(&value, call->values[0], lo_arg_size(type, call->values[0]));
  return (double)lo_hires_val(type, &value);
}

static bool load(Call *call) {
  const char *files[PINFOLD_MAX_CHANNELS];
  if (call->count < 1 || call->count > (int)PINFOLD_MAX_CHANNELS)
    return false;
  for (int i = 0; i < call->count; i++) {
    files[i] = (const char *)call->values[i];
    if (!lo_is_string_type((lo_type)call->types[i]) || !*files[i])
      return false;
  }
  session_load(call->session, files, (size_t)call->count);
  return true;
}

static bool reload(Call *call) {
  pinfold_player_reload(call->session->player);
  return true;
}

static bool set_gain(Call *call) {
  const double decibels = number_of(call);
  if (!(decibels <= level_wet.maximum))
    return false;
  call->session->gain_db = (float)fmax(decibels, -1000);
  session_apply_mix(call->session);
  return true;
}

static bool set_bypass(Call *call) {
  const double value = number_of(call);
  if (isnan(value))
    return false;
  call->session->bypass = value > 0;
  session_apply_mix(call->session);
  return true;
}

static void add_text(lo_message message, const char *key, const char *text) {
  lo_message_add_string(message, key);
  lo_message_add_string(message, text);
}

static void add_count(lo_message message, const char *key, uint64_t count) {
  lo_message_add_string(message, key);
  lo_message_add_int32(message, count < INT32_MAX ? (int32_t)count : INT32_MAX);
}

static void add_number(lo_message message, const char *key, float number) {
  lo_message_add_string(message, key);
  lo_message_add_float(message, number);
}

/// Pairs of key and value, so that the list can grow.
static void describe(lo_message message, Session *session, const PinfoldReport *report, bool busy) {
  PinfoldStats stats;
  pinfold_stats(pinfold_player_engine(session->player), &stats);
  add_text(message, "file", report->file_count ? report->files[0] : "");
  add_text(message, "error", report->error);
  add_count(message, "loading", busy || stats.settling);
  add_count(message, "reloads", atomic_load(&session->reloads));
  add_text(message, "backend", pinfold_backend_name(stats.backend));
  add_text(message, "timing", pinfold_timing_name(stats.timing));
  add_count(message, "latency", stats.latency);
  add_number(message, "gain", session->gain_db);
  add_count(message, "bypass", session->bypass);
  add_number(message, "input_peak", session->meters.input_peak);
  add_number(message, "output_peak", session->meters.output_peak);
  add_number(message, "call_us", session->meters.worst_seconds * 1e6F);
  add_count(message, "clipped", session->meters.clipped);
  add_count(message, "misses", stats.misses);
  add_count(message, "xruns", atomic_load(&session->stream.xruns));
  add_count(message, "stand_ins", stats.stand_ins);
}

static bool send_status(Call *call) {
  struct sockaddr_storage to = call->sender;
  if (call->count) {
    const double port = number_of(call);
    if (!(port >= 1 && port <= UINT16_MAX))
      return false;
    // The port has the same place in an IPv6 address.
    const uint16_t number = htons((uint16_t)port);
    memcpy((char *)&to + offsetof(struct sockaddr_in, sin_port), &number, sizeof number);
  }
  const bool busy = pinfold_player_busy(call->session->player);
  PinfoldReport *report = NULL;
  lo_message message = lo_message_new();
  if (message && !pinfold_player_report(call->session->player, &report, NULL)) {
    describe(message, call->session, report, busy);
    size_t size = 0;
    void *packet = lo_message_serialise(message, STATUS_PATH, NULL, &size);
    if (packet)
      sendto(call->socket, packet, size, 0, (struct sockaddr *)&to, call->sender_size);
    free(packet);
  }
  pinfold_report_free(report);
  if (message)
    lo_message_free(message);
  return true;
}

static void serve_message(Call *call, char *data, size_t size) {
  static const struct {
    const char *path;
    bool (*run)(Call *call);
    const char *takes; ///< Followed by the level's limit, if there is one.
    const PinfoldParameter *level;
  } methods[] = {
      {"/pinfold/load", load, "the names of files", NULL},
      {"/pinfold/reload", reload, "nothing", NULL},
      {"/pinfold/gain", set_gain, "a level", &level_wet},
      {"/pinfold/bypass", set_bypass, "0 or 1", NULL},
      {STATUS_PATH, send_status, "nothing, or the port to answer to", NULL},
  };
  lo_message message = lo_message_deserialise(data, size, NULL);
  if (!message) {
    warn("a message is malformed");
    return;
  }
  call->count = lo_message_get_argc(message);
  call->types = lo_message_get_types(message);
  call->values = lo_message_get_argv(message);
  size_t i = 0;
  while (i < COUNT_OF(methods) && strcmp(data, methods[i].path) != 0)
    i++;
  if (i == COUNT_OF(methods)) {
    warn("there is no address %s", data);
  } else if (!methods[i].run(call)) {
    const PinfoldParameter *level = methods[i].level;
    if (level)
      warn("%s takes %s of at most %g %s", data, methods[i].takes, level->maximum, level->unit);
    else
      warn("%s takes %s", data, methods[i].takes);
  }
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
  warn("a message is malformed");
}

void osc_serve(int socket, Session *session) {
  alignas(8) char packet[UINT16_MAX + 1];
  Call call = {.socket = socket, .session = session, .sender_size = sizeof call.sender};
  const ssize_t size = recvfrom(socket, packet, sizeof packet, 0, (struct sockaddr *)&call.sender,
                                &call.sender_size);
  if (size > 0)
    serve_packet(&call, packet, (size_t)size);
}
