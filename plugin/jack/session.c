// SPDX-License-Identifier: ISC
#include "session.h"

#include "base/error.h"
#include "common/console.h"
#include "events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void announce(const char *verb, const PinfoldReport *report) {
  for (size_t i = 0; i < report->warning_count; i++)
    console_say("warning: %s", report->warnings[i]);
  console_say("%s %s%s: back end %s, timing %s, latency %u frames", verb,
              report->file_count ? report->files[0] : "nothing",
              report->file_count > 1 ? " and others" : "",
              pinfold_backend_name(report->plan.backend), pinfold_timing_name(report->plan.timing),
              report->plan.latency);
}

/// [the player's thread]
static void tell(void *context, PinfoldNews news, const PinfoldReport *report) {
  Session *session = context;
  if (!atomic_load(&session->started))
    return;
  const bool retried = atomic_exchange(&session->retrying, false);
  if (news == PINFOLD_NEWS_FAILED) {
    if (!retried || strcmp(report->error, session->last_error.message) != 0)
      console_say("warning: the old filter stays: %s", report->error);
    error_format(&session->last_error, "%s", report->error);
  } else if (news == PINFOLD_NEWS_PLAN) {
    console_say("new plan: %s", report->plan.reason);
  } else {
    atomic_fetch_add(&session->reloads, 1);
    announce("reloaded", report);
  }
  events_post(EVENT_NEWS, 0);
}

void session_apply_mix(Session *session) {
  const float gain = powf(10, session->gain_db / 20);
  pinfold_player_set_mix(session->player, session->options->dry * gain,
                         session->options->wet * gain);
  pinfold_player_set_bypass(session->player, session->bypass);
}

/// The request sounds from the player's first frame.
static bool start_player(Session *session, const PinfoldRequest *request) {
  Stream *stream = &session->stream;
  PinfoldPlayerSetup setup = {.inputs = stream->inputs.count,
                              .outputs = stream->outputs.count,
                              .rate = session->ir.rate,
                              .settings = session->options->settings,
                              .own_thread = true,
                              .tell = tell,
                              .context = session};
  if (!setup.settings.block)
    setup.settings.block = jack_get_buffer_size(stream->client);
  PinfoldError why;
  if (pinfold_player_new(&setup, &session->player, &why))
    pinfold_ir_free(request->loaded);
  if (!session->player || pinfold_player_request(session->player, request, &why) ||
      pinfold_player_work(session->player, &why)) {
    if (setup.settings.backend == PINFOLD_BACKEND_AUTO)
      console_fail("%s", why.message);
    else
      console_fail("the %s back end cannot run %s", pinfold_backend_name(setup.settings.backend),
                   why.message);
    return false;
  }
  session_apply_mix(session);
  stream_set_player(stream, session->player);
  return true;
}

static PinfoldIr *load_at_server_rate(Session *session, PinfoldError *why) {
  jack_client_t *client = session->stream.client;
  session->ir.rate = client ? jack_get_sample_rate(client) : 0;
  PinfoldIr *ir = NULL;
  return pinfold_ir_load(&session->ir, &ir, why) ? NULL : ir;
}

/// The server's rate decides how the files are loaded, but a .conf may name the server. So this
/// tries the likely one first, and seldom has to load twice.
static PinfoldIr *join_and_load(Session *session, PinfoldError *why) {
  const LiveOptions *options = session->options;
  Stream *stream = &session->stream;
  PinfoldError refusal;
  bool joined = stream_join(stream, options->server, options->name, &refusal);
  PinfoldIr *ir = load_at_server_rate(session, why);
  if (!ir)
    return NULL;
  const char *server = options->server ? options->server : ir->jack_server;
  const char *name = options->name ? options->name : ir->jack_client;
  if (server != options->server || name != options->name)
    joined = stream_join(stream, server, name, &refusal);
  session->ir.rate = pinfold_filter_rate(ir->filter);
  if (joined && jack_get_sample_rate(stream->client) == session->ir.rate)
    return ir;
  pinfold_ir_free(ir);
  *why = refusal;
  return joined ? load_at_server_rate(session, why) : NULL;
}

bool session_open(Session *session, const LiveOptions *options) {
  session->options = options;
  session->ir = options->ir;
  Stream *stream = &session->stream;
  PinfoldError why;
  PinfoldIr *ir = join_and_load(session, &why);
  if (!ir) {
    console_fail("%s", why.message);
    return false;
  }
  if (!ports_open(&stream->inputs, true, stream->client, ir, options) ||
      !ports_open(&stream->outputs, false, stream->client, ir, options)) {
    pinfold_ir_free(ir);
    return false;
  }
  // Later files are fitted to the ports. A slice's outputs are those of the whole.
  session->ir.inputs = stream->inputs.count;
  if (!session->ir.slice_count)
    session->ir.outputs = stream->outputs.count;
  if (!start_player(session, &(PinfoldRequest){.options = session->ir, .loaded = ir}))
    return false;
  PinfoldReport *report = NULL;
  if (pinfold_player_report(session->player, &report, &why)) {
    console_fail("%s", why.message);
    return false;
  }
  atomic_store(&stream->latency, report->plan.latency);
  const bool active = stream_activate(stream);
  if (active)
    announce("loaded", report);
  else
    console_fail("the JACK server does not activate the client");
  pinfold_report_free(report);
  atomic_store(&session->started, true);
  return active;
}

void session_close(Session *session) {
  stream_close(&session->stream);
  pinfold_player_free(session->player);
  free(session->names);
}

bool session_follow_rate(Session *session) {
  const uint32_t rate = jack_get_sample_rate(session->stream.client);
  if (rate == session->ir.rate)
    return true;
  PinfoldReport *report = NULL;
  PinfoldError why;
  if (pinfold_player_report(session->player, &report, &why)) {
    console_fail("%s", why.message);
    return false;
  }
  stream_set_player(&session->stream, NULL);
  pinfold_player_free(session->player);
  session->player = NULL;
  console_say("the sample rate is now %u Hz", rate);
  // The names as they were given may hold $samplerate$. Failing those, what sounded is resampled.
  PinfoldRequest request = {.loaded = load_at_server_rate(session, &why)};
  request.options = session->ir;
  if (!request.loaded) {
    request.options.files = report->files;
    request.options.file_count = report->file_count;
  }
  const bool good = start_player(session, &request);
  pinfold_report_free(report);
  return good;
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
  atomic_store(&session->retrying, true);
  (void)pinfold_player_request(session->player, &(PinfoldRequest){.options = session->ir}, NULL);
}

void session_load(Session *session, const char *const *files, size_t count) {
  PinfoldError why = {"out of memory"};
  char **names = copy_names(files, count);
  if (names) {
    free(session->names);
    session->names = names;
    session->ir.files = (const char *const *)names;
    session->ir.file_count = count;
  }
  if (!names ||
      pinfold_player_request(session->player, &(PinfoldRequest){.options = session->ir}, &why))
    console_say("warning: the old filter stays: %s", why.message);
}
