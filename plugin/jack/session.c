// SPDX-License-Identifier: ISC
#include "session.h"

#include "base/error.h"
#include "common/console.h"
#include "events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t latency_of(const Session *session) {
  PinfoldStats stats;
  pinfold_stats(pinfold_player_engine(session->player), &stats);
  return stats.latency;
}

static void announce(const Session *session, const char *verb, const PinfoldReport *report) {
  for (size_t i = 0; i < report->warning_count; i++)
    console_say("warning: %s", report->warnings[i]);
  console_say("%s %s%s: back end %s, timing %s, latency %u frames", verb,
              report->file_count ? report->files[0] : "nothing",
              report->file_count > 1 ? " and others" : "",
              pinfold_backend_name(report->plan.backend), pinfold_timing_name(report->plan.timing),
              latency_of(session));
}

/// On a crossover, a file that is fitted to the ports can send the full range to a tweeter.
static void warn_of_new_shapes(Session *session, const PinfoldReport *report) {
  const uint32_t inputs = session->sides[PINFOLD_INPUT].count;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldLayerReport *layer = report->layers[l];
    uint32_t *before = session->shapes[l];
    const bool is_new = layer->own_inputs != before[0] || layer->own_outputs != before[1];
    if (is_new && layer->sounding && layer->file_count &&
        (layer->own_inputs != inputs || layer->own_outputs != session->all_outputs))
      console_say(
          "warning: %s: has another shape, %ux%u, and is fitted to %ux%u; --strict would refuse it",
          layer->files[0], layer->own_inputs, layer->own_outputs, inputs, session->all_outputs);
    before[0] = layer->own_inputs;
    before[1] = layer->own_outputs;
  }
}

/// [the player's thread]
static void tell(void *context, PinfoldNews news, const PinfoldReport *report) {
  Session *session = context;
  if (!atomic_load(&session->started))
    return;
  warn_of_new_shapes(session, report);
  const bool retried = atomic_exchange(&session->retrying, false);
  if (news == PINFOLD_NEWS_FAILED) {
    if (!retried || strcmp(report->error, session->last_error.message) != 0)
      console_say("warning: the old filter stays: %s", report->error);
    error_format(&session->last_error, "%s", report->error);
  } else if (news == PINFOLD_NEWS_PLAN) {
    console_say("new plan: %s", report->plan.reason);
  } else if (news == PINFOLD_NEWS_LOADED) {
    atomic_fetch_add(&session->reloads, 1);
    announce(session, "reloaded", report);
  }
  events_post(EVENT_NEWS, 0);
}

void session_apply_mix(Session *session) {
  const float gain = powf(10, session->gain_db / 20);
  pinfold_player_set_mix(session->player, session->options->dry * gain,
                         session->options->wet * gain);
  pinfold_player_set_bypass(session->player, session->bypass);
}

void session_apply_channel(Session *session, PinfoldSide side, uint32_t channel) {
  const SessionSide *own = &session->sides[side];
  pinfold_player_set_channel_gain(session->player, side, channel,
                                  powf(10, own->gains_db[channel] / 20));
  pinfold_player_set_channel_mute(session->player, side, channel, own->mutes[channel]);
}

static Knobs knobs_of(const Session *session) {
  const PinfoldSettings *settings = &session->options->settings;
  return (Knobs){{.layout = session->ir.layout,
                  .shaping = session->ir.shaping,
                  .backend = settings->backend,
                  .timing = settings->timing,
                  .slack_ms = settings->slack_ms,
                  .device = settings->device,
                  .precision = settings->precision,
                  .latency = session->ir.latency},
                 session->blend.live};
}

void session_apply_controls(Session *session) {
  const Knobs knobs = knobs_of(session);
  stream_set_knobs(&session->stream, &knobs);
}

void session_measure(Session *session) {
  pinfold_player_meters(session->player, &session->meters);
  for (PinfoldSide side = PINFOLD_INPUT; side <= PINFOLD_OUTPUT; side++)
    pinfold_player_channel_peaks(session->player, side, session->sides[side].peaks);
}

/// Only OSC moves controls. Without it, they cost nothing as part of the filter.
static bool is_live(const LiveOptions *options) {
  return options->osc && !options->ir.slice_count;
}

static bool make_player(Session *session, PinfoldError *why) {
  const LiveOptions *options = session->options;
  Stream *stream = &session->stream;
  PinfoldPlayerSetup setup = {.inputs = stream->inputs.count,
                              .outputs = stream->outputs.count,
                              .rate = session->ir.rate,
                              .settings = options->settings,
                              .own_thread = true,
                              .tell = tell,
                              .context = session,
                              .live = is_live(options),
                              .channel_controls = options->osc,
                              .reloads = options->watch || options->osc};
  if (!setup.settings.block)
    setup.settings.block = jack_get_buffer_size(stream->client);
  if (pinfold_player_new(&setup, &session->player, why))
    return false;
  listener_attach(&session->listener, pinfold_player_engine(session->player), setup.inputs);
  const Knobs knobs = knobs_of(session);
  pinfold_player_set_controls(session->player, &knobs.controls);
  pinfold_player_set_live(session->player, &knobs.live);
  pinfold_player_set_strict(session->player, session->blend.strict);
  session_apply_mix(session);
  for (PinfoldSide side = PINFOLD_INPUT; side <= PINFOLD_OUTPUT; side++)
    for (uint32_t c = 0; c < session->sides[side].count; c++)
      session_apply_channel(session, side, c);
  return true;
}

static PinfoldRequest request_for(const Session *session, uint32_t layer) {
  return (PinfoldRequest){.options = blend_layer_options(&session->blend, &session->ir, layer),
                          .keep_controls = true,
                          .layer = layer};
}

/// What was requested sounds from the player's first frame. `is_ready` is whether all went well so
/// far.
static bool start_player(Session *session, bool is_ready, PinfoldError *why) {
  const PinfoldBackend backend = session->options->settings.backend;
  if (is_ready && !pinfold_player_work(session->player, why)) {
    stream_set_player(&session->stream, session->player);
    return true;
  }
  if (backend == PINFOLD_BACKEND_AUTO)
    return FAILED("%s", why->message);
  return FAILED("the %s back end cannot run %s", pinfold_backend_name(backend), why->message);
}

static bool load_at_server_rate(Session *session, Blended *blended, PinfoldError *why) {
  jack_client_t *client = session->stream.client;
  session->ir.rate = client ? jack_get_sample_rate(client) : 0;
  return !blend_load(&session->blend, &session->ir, is_live(session->options), blended, why);
}

/// The server's rate decides how the files are loaded, but a .conf may name the server. So this
/// tries the likely one first, and seldom has to load twice.
static bool join_and_load(Session *session, Blended *blended, PinfoldError *why) {
  const LiveOptions *options = session->options;
  Stream *stream = &session->stream;
  PinfoldError refusal;
  bool joined = stream_join(stream, options->server, options->name, &refusal);
  if (!load_at_server_rate(session, blended, why))
    return false;
  const PinfoldIr *ir = blended->layers[0];
  const char *server = options->server ? options->server : ir->jack_server;
  const char *name = options->name ? options->name : ir->jack_client;
  if (server != options->server || name != options->name)
    joined = stream_join(stream, server, name, &refusal);
  session->ir.rate = pinfold_filter_rate(ir->filter);
  if (joined && jack_get_sample_rate(stream->client) == session->ir.rate)
    return true;
  blend_clear(blended);
  *why = refusal;
  return joined && load_at_server_rate(session, blended, why);
}

static bool open_ports(Session *session, const PinfoldIr *ir) {
  Stream *stream = &session->stream;
  if (!ports_open(&stream->inputs, true, stream->client, ir, session->options) ||
      !ports_open(&stream->outputs, false, stream->client, ir, session->options))
    return false;
  session->sides[PINFOLD_INPUT] = (SessionSide){.count = stream->inputs.count, .first_number = 1};
  session->sides[PINFOLD_OUTPUT] =
      (SessionSide){.count = stream->outputs.count, .first_number = session->ir.slice_first + 1};
  // Later files are fitted to the ports. A slice may be of any whole, unless strict holds that too.
  session->ir.inputs = stream->inputs.count;
  session->all_outputs = ir->all_outputs;
  if (!session->ir.slice_count || session->blend.strict)
    session->ir.outputs = ir->all_outputs;
  return true;
}

static bool repeats_mono(const PinfoldIr *ir) {
  return ir->channels == 1 && ir->layout == PINFOLD_LAYOUT_PARALLEL && ir->own_inputs > 1;
}

/// The player takes over the layers.
static bool play_layers(Session *session, Blended *blended) {
  session->blend.live = blended->live;
  const PinfoldIr *first = blended->layers[0];
  session->starts_still = !pinfold_filter_sets(first->filter);
  if (first->bank)
    session->listener.given.position = first->bank->position;
  // Once there are ports, a mono file is 1x1 unless the layout repeats it, and strict would refuse
  // it.
  if (session->blend.strict && repeats_mono(first))
    session->ir.layout = PINFOLD_LAYOUT_PARALLEL;
  PinfoldError why;
  bool good = make_player(session, &why);
  for (uint32_t l = 0; good && l < PINFOLD_LAYERS && blended->layers[l]; l++) {
    PinfoldRequest request = request_for(session, l);
    const PinfoldIr *ir = request.loaded = blended->layers[l];
    const bool is_mono =
        !session->ir.then_count &&
        (repeats_mono(ir) ||
         pinfold_live_get(&blended->live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL)) > 0);
    session->shapes[l][0] = is_mono ? 1 : ir->own_inputs;
    session->shapes[l][1] = is_mono ? 1 : ir->own_outputs;
    blended->layers[l] = NULL;
    if (!blended->is_shaped)
      request.options.shaping = (PinfoldShaping){0};
    good = !pinfold_player_request(session->player, &request, &why);
  }
  return start_player(session, good, &why);
}

bool session_open(Session *session, const LiveOptions *options) {
  session->options = options;
  session->ir = options->ir;
  session->blend = options->blend;
  session->listener.given = *options->ir.motion;
  session->listener.tracker.setup = options->tracker;
  Stream *stream = &session->stream;
  PinfoldError why;
  Blended blended;
  const bool plays = (join_and_load(session, &blended, &why) || FAILED("%s", why.message)) &&
                     open_ports(session, blended.layers[0]) && play_layers(session, &blended);
  blend_clear(&blended);
  if (!plays)
    return false;
  PinfoldReport *report = NULL;
  if (pinfold_player_report(session->player, &report, &why))
    return FAILED("%s", why.message);
  atomic_store(&stream->latency, latency_of(session));
  const bool active = stream_activate(stream);
  if (active)
    announce(session, "loaded", report);
  else
    console_fail("the JACK server does not activate the client");
  if (active && options->tracker.kind && session->starts_still)
    console_say("warning: %s: is no bank of several sets, so --tracker has nothing to move",
                options->ir.files[0]);
  pinfold_report_free(report);
  atomic_store(&session->started, true);
  return active;
}

void session_close(Session *session) {
  stream_close(&session->stream);
  pinfold_player_free(session->player);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    free(session->names[l]);
}

/// The names as they were given may hold $samplerate$. Failing those, what sounded is resampled.
static bool request_again(Session *session, uint32_t layer, const PinfoldLayerReport *sounded,
                          PinfoldError *why) {
  PinfoldRequest request = request_for(session, layer);
  if (!request.options.file_count || (!pinfold_player_request(session->player, &request, why) &&
                                      !pinfold_player_work(session->player, why)))
    return true;
  request.options.files = sounded->files;
  request.options.file_count = sounded->sounding ? sounded->file_count : 0;
  return !pinfold_player_request(session->player, &request, why) &&
         !pinfold_player_work(session->player, why);
}

bool session_follow_rate(Session *session) {
  const uint32_t rate = jack_get_sample_rate(session->stream.client);
  if (rate == session->ir.rate)
    return true;
  PinfoldReport *report = NULL;
  PinfoldError why;
  if (pinfold_player_report(session->player, &report, &why))
    return FAILED("%s", why.message);
  stream_set_player(&session->stream, NULL);
  pinfold_player_free(session->player);
  session->player = NULL;
  session->ir.rate = rate;
  console_say("the sample rate is now %u Hz", rate);
  bool good = make_player(session, &why);
  for (uint32_t l = 0; good && l < PINFOLD_LAYERS; l++)
    good = request_again(session, l, report->layers[l], &why);
  pinfold_report_free(report);
  return start_player(session, good, &why);
}

/// The pointers and their texts, in one block.
static char **copy_names(const char *const *names, size_t count) {
  size_t size = count * sizeof *names;
  for (size_t i = 0; i < count; i++)
    size += strlen(names[i]) + 1;
  char **copy = count ? malloc(size) : NULL;
  if (!copy)
    return NULL;
  char *text = (char *)(copy + count);
  for (size_t i = 0; i < count; i++) {
    copy[i] = text;
    text = stpcpy(text, names[i]) + 1;
  }
  return copy;
}

void session_retry(Session *session) {
  PinfoldReport *report = NULL;
  if (pinfold_player_report(session->player, &report, NULL))
    return;
  atomic_store(&session->retrying, true);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldRequest request = request_for(session, l);
    if (report->layers[l]->status)
      (void)pinfold_player_request(session->player, &request, NULL);
  }
  pinfold_report_free(report);
}

void session_load(Session *session, uint32_t layer, const char *const *files, size_t count) {
  char **names = copy_names(files, count);
  if (count && !names) {
    console_say("warning: the old filter stays: out of memory");
    return;
  }
  free(session->names[layer]);
  session->names[layer] = names;
  if (layer == 0) {
    session->ir.files = (const char *const *)names;
    session->ir.file_count = count;
  } else {
    session->blend.files[layer] = names ? names[0] : NULL;
  }
  const PinfoldRequest request = request_for(session, layer);
  PinfoldError why;
  if (pinfold_player_request(session->player, &request, &why))
    console_say("warning: the old filter stays: %s", why.message);
}
