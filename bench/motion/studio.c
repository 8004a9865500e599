// SPDX-License-Identifier: ISC
#include "motion/studio.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "row/row.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A server that crashed keeps one of the machine's eight places until its name is used again.
#define SERVER "pinfold-bench"
#define POLL_NS (250 * NS_PER_US)
#define SLOW_POLL_NS (20 * NS_PER_MS)
#define LOADING_NS (300 * NS_PER_S)
#define LEAST_CHANGE 1e-4F

static int play(jack_nframes_t frames, void *context) {
  Studio *studio = context;
  float *out = jack_port_get_buffer(studio->out, frames);
  for (jack_nframes_t k = 0; k < frames; k++)
    out[k] = studio->plays_noise ? noise_sample(studio->frames + k) / 4 : 1;
  studio->frames += frames;
  return 0;
}

static int listen_in(jack_nframes_t frames, void *context) {
  Studio *studio = context;
  const float *in = jack_port_get_buffer(studio->in, frames);
  for (jack_nframes_t k = 0; k < frames; k++) {
    if (fabsf(in[k] - studio->latest) > LEAST_CHANGE) {
      studio->steady_since = jack_last_frame_time(studio->sink) + k;
      studio->latest = in[k];
    }
  }
  return 0;
}

static void keep_quiet(const char *message) {
  (void)message;
}

static PinfoldStatus check(const Child *child, const char *name, PinfoldError *why) {
  const PinfoldStatus status = child_check_command(child, why);
  return status ? FAIL(why, status, "%s: %s", name, why->message) : PINFOLD_OK;
}

static PinfoldStatus join(Studio *studio, bool is_source, PinfoldError *why) {
  jack_client_t **client = is_source ? &studio->source : &studio->sink;
  while (!(*client = jack_client_open(is_source ? "source" : "sink", JackNoStartServer, NULL))) {
    const PinfoldStatus status = check(&studio->server, "jackd", why);
    if (status)
      return status;
    clock_nap(SLOW_POLL_NS);
  }
  jack_port_t *port = jack_port_register(*client, "port", JACK_DEFAULT_AUDIO_TYPE,
                                         is_source ? JackPortIsOutput : JackPortIsInput, 0);
  *(is_source ? &studio->out : &studio->in) = port;
  if (!port || jack_set_process_callback(*client, is_source ? play : listen_in, studio) ||
      jack_activate(*client))
    return FAIL(why, PINFOLD_IO_ERROR, "jackd: it refuses a client");
  // PipeWire's stand-in for the library joins the desktop's server, whatever name it is given.
  return jack_port_by_name(*client, "system:playback_1") &&
                 !jack_port_by_name(*client, "system:playback_3")
             ? PINFOLD_OK
             : FAIL(why, PINFOLD_UNAVAILABLE, "jackd: another server answers in its place");
}

static PinfoldStatus find_port(Studio *studio, PinfoldError *why) {
  studio->osc = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct sockaddr *address = (struct sockaddr *)&studio->osc;
  socklen_t size = sizeof studio->osc;
  const int trial = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool found = studio->socket >= 0 && trial >= 0 && bind(trial, address, size) == 0 &&
                     getsockname(trial, address, &size) == 0;
  const int error = errno;
  if (trial >= 0)
    close(trial);
  snprintf(studio->osc_port, sizeof studio->osc_port, "%u", ntohs(studio->osc.sin_port));
  return found ? PINFOLD_OK : FAIL(why, PINFOLD_IO_ERROR, "no port for OSC: %s", strerror(error));
}

PinfoldStatus studio_open(Studio *studio, const char *folder, bool plays_noise, PinfoldError *why) {
  // Synchronous and patient: a program that cannot keep up slows the clock, and skips no work.
  static const char *const jackd[] = {"jackd", "-n", SERVER,  "-S", "-t", "10000", "-d",
                                      "dummy", "-r", "48000", "-p", "64", NULL};
  *studio = (Studio){.folder = folder,
                     .plays_noise = plays_noise,
                     .server.pipe = -1,
                     .program.pipe = -1,
                     .socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  setenv("JACK_DEFAULT_SERVER", SERVER, true);
  setenv("JACK_NO_START_SERVER", "1", true);
  jack_set_error_function(keep_quiet);
  jack_set_info_function(keep_quiet);
  PinfoldStatus status = find_port(studio, why);
  if (!status)
    status = child_start_command(&studio->server, jackd, folder, "server.log", why);
  if (!status)
    status = join(studio, true, why);
  return status ? status : join(studio, false, why);
}

void studio_close(Studio *studio) {
  child_end_command(&studio->program);
  if (studio->sink)
    jack_client_close(studio->sink);
  if (studio->source)
    jack_client_close(studio->source);
  child_end_command(&studio->server);
  if (studio->socket >= 0)
    close(studio->socket);
}

/// Returns how many of the program's ports of that kind are connected, up to `most`.
static uint32_t connect_ports(const Studio *studio, enum JackPortFlags kind, uint32_t most) {
  const char **names = jack_get_ports(studio->source, "^" STUDIO_CLIENT ":", NULL, kind);
  uint32_t count = 0;
  for (; names && names[count] && count < most; count++) {
    const int error = kind == JackPortIsInput
                          ? jack_connect(studio->source, jack_port_name(studio->out), names[count])
                          : jack_connect(studio->source, names[count], jack_port_name(studio->in));
    if (error && error != EEXIST)
      break;
  }
  jack_free((void *)names);
  return count;
}

PinfoldStatus studio_start(Studio *studio, const char *const *argv, uint32_t inputs,
                           PinfoldError *why) {
  PinfoldStatus status =
      child_start_command(&studio->program, argv, studio->folder, "program.log", why);
  const int64_t give_up = clock_now() + LOADING_NS;
  while (!status && (connect_ports(studio, JackPortIsInput, inputs) < inputs ||
                     !connect_ports(studio, JackPortIsOutput, 1) || studio->latest == 0)) {
    clock_nap(SLOW_POLL_NS);
    child_progress();
    if (clock_now() > give_up)
      return FAIL(why, PINFOLD_BUSY, "%s: it makes no sound", argv[0]);
    status = check(&studio->program, basename(argv[0]), why);
  }
  return status;
}

PinfoldStatus studio_wait(Studio *studio, uint64_t frames, PinfoldError *why) {
  for (uint64_t now = studio->frames, end = now + frames; now < end; now = studio->frames) {
    clock_nap(
        MAX(MIN((int64_t)(end - now) * NS_PER_S / BENCH_RATE, SLOW_POLL_NS) - POLL_NS, POLL_NS));
    if (check(&studio->server, "jackd", why) || check(&studio->program, "the client", why))
      return PINFOLD_DEVICE_FAILED;
    if (studio->frames != now)
      child_progress();
  }
  return PINFOLD_OK;
}

void studio_turn(const Studio *studio, float yaw) {
  struct {
    char address[16], types[4];
    uint32_t yaw;
  } message = {"/pinfold/pose", ",f", 0};
  memcpy(&message.yaw, &yaw, sizeof yaw);
  message.yaw = htonl(message.yaw);
  sendto(studio->socket, &message, sizeof message, 0, (const struct sockaddr *)&studio->osc,
         sizeof studio->osc);
}
