// SPDX-License-Identifier: ISC
#include "stream.h"

#include "events.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void pass_knobs(Stream *stream, PinfoldPlayer *player) {
  const unsigned before = stream->knob_box.reading, newest = mailbox_newest(&stream->knob_box);
  if (newest == before)
    return;
  pinfold_player_set_controls(player, &stream->knobs[newest].controls);
  pinfold_player_set_live(player, &stream->knobs[newest].live);
}

static int process(jack_nframes_t frames, void *context) {
  Stream *stream = context;
  const float *in[PINFOLD_MAX_CHANNELS];
  float *out[PINFOLD_MAX_CHANNELS];
  for (uint32_t i = 0; i < stream->inputs.count; i++)
    in[i] = jack_port_get_buffer(stream->inputs.ports[i].handle, frames);
  const uint32_t outputs = stream->outputs.count;
  for (uint32_t i = 0; i < outputs; i++)
    out[i] = jack_port_get_buffer(stream->outputs.ports[i].handle, frames);

  atomic_store(&stream->in_cycle, true);
  PinfoldPlayer *player = atomic_load(&stream->player);
  if (player) {
    // A live player follows a change of period by itself.
    pinfold_player_set_pace(player, atomic_load(&stream->freewheeling) ? PINFOLD_PACE_FREEWHEEL
                                                                       : PINFOLD_PACE_LIVE);
    pass_knobs(stream, player);
    pinfold_player_process(player, in, out, frames);
  }
  atomic_store(&stream->in_cycle, false);

  for (uint32_t i = 0; !player && i < outputs; i++)
    if (out[i])
      memset(out[i], 0, frames * sizeof *out[i]);
  return 0;
}

static void note_freewheel(int starting, void *context) {
  atomic_store(&((Stream *)context)->freewheeling, starting);
}

static int note_xrun(void *context) {
  atomic_fetch_add(&((Stream *)context)->xruns, 1);
  return 0;
}

static int note_rate(jack_nframes_t rate, void *context) {
  (void)rate, (void)context;
  events_post(EVENT_RATE, 0);
  return 0;
}

static void note_port(jack_port_id_t id, int registered, void *context) {
  (void)context;
  if (registered)
    events_post(EVENT_NEW_PORT, id);
}

static void note_shutdown(void *context) {
  (void)context;
  events_post(EVENT_SERVER_GONE, 0);
}

static void report_latency(jack_latency_callback_mode_t mode, void *context) {
  const Stream *stream = context;
  const uint32_t latency = atomic_load(&stream->latency);
  if (mode == JackCaptureLatency)
    ports_pass_latency(&stream->inputs, &stream->outputs, mode, latency);
  else
    ports_pass_latency(&stream->outputs, &stream->inputs, mode, latency);
}

static void ignore_message(const char *message) {
  (void)message;
}

static void explain_refusal(const char *server, const char *name, jack_status_t status,
                            PinfoldError *why) {
  if (!server)
    server = getenv("JACK_DEFAULT_SERVER");
  if (status & JackServerFailed)
    (void)snprintf(why->message, sizeof why->message,
                   "the JACK server '%s' is not running: start it, or on PipeWire use "
                   "'pw-jack pinfold jack'",
                   server ? server : "default");
  else
    (void)snprintf(why->message, sizeof why->message,
                   "JACK refuses the client '%s' (status 0x%x): if that name is taken or too long, "
                   "give another with --name",
                   name, (unsigned)status);
}

bool stream_join(Stream *stream, const char *server, const char *name, PinfoldError *why) {
  // The library would add half a dozen lines to each failure.
  jack_set_error_function(ignore_message);
  jack_set_info_function(ignore_message);
  mailbox_init(&stream->knob_box);
  if (stream->client)
    jack_client_close(stream->client);
  const unsigned flags =
      JackNoStartServer | (server ? JackServerName : 0U) | (name ? JackUseExactName : 0U);
  if (!name)
    name = "pinfold";
  jack_status_t status = 0;
  stream->client = jack_client_open(name, (jack_options_t)flags, &status, server);
  if (!stream->client)
    explain_refusal(server, name, status, why);
  return stream->client;
}

bool stream_activate(Stream *stream) {
  jack_client_t *client = stream->client;
  jack_on_shutdown(client, note_shutdown, stream);
  return !jack_set_process_callback(client, process, stream) &&
         !jack_set_freewheel_callback(client, note_freewheel, stream) &&
         !jack_set_xrun_callback(client, note_xrun, stream) &&
         !jack_set_sample_rate_callback(client, note_rate, stream) &&
         !jack_set_port_registration_callback(client, note_port, stream) &&
         !jack_set_latency_callback(client, report_latency, stream) && !jack_activate(client);
}

void stream_set_player(Stream *stream, PinfoldPlayer *player) {
  const bool had_one = atomic_exchange(&stream->player, player);
  while (had_one && atomic_load(&stream->in_cycle))
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

void stream_set_knobs(Stream *stream, const Knobs *knobs) {
  stream->knobs[stream->knob_box.writing] = *knobs;
  mailbox_send(&stream->knob_box);
}

void stream_set_latency(Stream *stream, uint32_t frames) {
  if (atomic_exchange(&stream->latency, frames) != frames)
    jack_recompute_total_latencies(stream->client);
}

void stream_close(Stream *stream) {
  // Closing may cancel the audio thread, which must not be inside the engine then.
  stream_set_player(stream, NULL);
  if (stream->client)
    jack_client_close(stream->client);
  ports_free(&stream->inputs);
  ports_free(&stream->outputs);
}
