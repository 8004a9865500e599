// SPDX-License-Identifier: ISC
#include "osc_methods.h"

#include "base/numbers.h"
#include "common/levels.h"
#include "osc_motion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// What follows `start` in `text`; NULL if it does not start so.
static const char *after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool read_level(const Call *call, float *decibels) {
  const double value = call_number(call);
  if (value <= level_wet.maximum)
    *decibels = (float)fmax(value, -1000);
  else
    call_warn("%s takes a level of at most %g %s", call->address, level_wet.maximum,
              level_wet.unit);
  return value <= level_wet.maximum;
}

static bool read_switch(const Call *call, bool *is_on) {
  const double value = call_number(call);
  if (isnan(value))
    call_warn("%s takes 0 or 1", call->address);
  else
    *is_on = value > 0;
  return !isnan(value);
}

static void refuse_as_strict(const Call *call) {
  call_warn("--strict refuses %s", call->address);
}

static void load(const Call *call) {
  const char *files[PINFOLD_MAX_CHANNELS];
  bool good = call->count >= 1 && call->count <= (int)PINFOLD_MAX_CHANNELS;
  for (int i = 0; good && i < call->count; i++)
    good = (files[i] = call_text(call, i)) && *files[i];
  if (good)
    session_load(call->session, 0, files, (size_t)call->count);
  else
    call_warn("%s takes the names of files", call->address);
}

static void load_layer(const Call *call, uint32_t layer) {
  const char *file = call->count == 1 ? call_text(call, 0) : NULL;
  if (file)
    session_load(call->session, layer, &file, *file != '\0');
  else
    call_warn("%s takes the name of a file, or an empty one", call->address);
}

static void reload(const Call *call) {
  pinfold_player_reload(call->session->player);
}

static void set_gain(const Call *call) {
  if (read_level(call, &call->session->gain_db))
    session_apply_mix(call->session);
}

static void set_bypass(const Call *call) {
  if (call->session->blend.strict && call_number(call) > 0)
    refuse_as_strict(call);
  else if (read_switch(call, &call->session->bypass))
    session_apply_mix(call->session);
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
  add_count(message, "strict", session->blend.strict);
  const PinfoldPose pose = listener_pose(&session->listener);
  add_number(message, "yaw", pose.yaw);
  add_number(message, "pitch", pose.pitch);
  add_number(message, "roll", pose.roll);
}

static void send_status(const Call *call) {
  const bool busy = pinfold_player_loading(call->session->player);
  PinfoldReport *report = NULL;
  if (pinfold_player_report(call->session->player, &report, NULL))
    return;
  lo_message message = lo_message_new();
  if (message)
    describe(message, call->session, report, busy);
  call_answer(call, message);
  pinfold_report_free(report);
}

static void send_peaks(const Call *call, const SessionSide *side) {
  lo_message message = lo_message_new();
  for (uint32_t c = 0; message && c < side->count; c++)
    lo_message_add_float(message, side->peaks[c]);
  call_answer(call, message);
}

/// `rest` is "peaks", or a port's number or *, and then a control. False if it is not.
static bool serve_side(const Call *call, PinfoldSide which, const char *rest) {
  SessionSide *side = &call->session->sides[which];
  if (strcmp(rest, "peaks") == 0) {
    send_peaks(call, side);
    return true;
  }
  const bool all = *rest == '*';
  const char *control = rest + (all ? 1 : strspn(rest, "0123456789"));
  const unsigned long first = all ? 0 : strtoul(rest, NULL, 10) - side->first_number;
  const bool mutes = strcmp(control, "/mute") == 0;
  if (first >= side->count || *control != '/')
    return false;
  const uint32_t end = all ? side->count : (uint32_t)first + 1;
  if (!mutes && strcmp(control, "/gain") != 0)
    return which == PINFOLD_INPUT && osc_move_inputs(call, control + 1, (uint32_t)first, end);
  for (uint32_t c = (uint32_t)first; c < end; c++)
    if (mutes ? read_switch(call, &side->mutes[c]) : read_level(call, &side->gains_db[c]))
      session_apply_channel(call->session, which, c);
  return true;
}

/// A choice may also be given by its name.
static bool read_control(const Call *call, const PinfoldParameter *parameter, float *value) {
  double number = call_number(call);
  const char *text = call->count == 1 ? call_text(call, 0) : NULL;
  for (unsigned i = 0; text && parameter->choices && (float)i <= parameter->maximum; i++)
    if (strcmp(text, parameter->choices[i]) == 0)
      number = i;
  *value = fabs(number) < 1e30 ? (float)number : NAN;
  if (*value >= parameter->minimum && *value <= parameter->maximum)
    return true;
  call_warn("%s takes a number from %g to %g", call->address, parameter->minimum,
            parameter->maximum);
  return false;
}

/// Strict leaves only what cannot move a crossover's bands, or send one to another's output.
static bool serve_shaping(const Call *call, const char *name) {
  Session *session = call->session;
  PinfoldShapeId id = 0;
  while (id < PINFOLD_SHAPE_COUNT && strcmp(pinfold_shaping_parameter(id)->name, name) != 0)
    id++;
  if (id == PINFOLD_SHAPE_COUNT)
    return false;
  float value;
  if (session->blend.strict && (!pinfold_shaping_is_live(id) || id == PINFOLD_SHAPE_WIDTH)) {
    refuse_as_strict(call);
  } else if (read_control(call, pinfold_shaping_parameter(id), &value)) {
    pinfold_shaping_set(&session->ir.shaping, id, value);
    session_apply_controls(session);
  }
  return true;
}

static bool serve_live(const Call *call, const char *name) {
  Session *session = call->session;
  PinfoldLiveId id = 0;
  while (id < PINFOLD_LIVE_COUNT && strcmp(pinfold_live_info(id)->parameter.name, name) != 0)
    id++;
  if (id == PINFOLD_LIVE_COUNT)
    return false;
  bool is_unsafe = id == PINFOLD_LIVE_MIX, pans = false;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    is_unsafe |= id == PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL);
    pans |= id == PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_PAN);
  }
  float value;
  if (session->blend.strict && is_unsafe) {
    refuse_as_strict(call);
  } else if (pans && (session->ir.slice_count || session->all_outputs != 2)) {
    call_warn("%s is for two outputs", call->address);
  } else if (read_control(call, &pinfold_live_info(id)->parameter, &value)) {
    pinfold_live_set(&session->blend.live, id, value);
    session_apply_controls(session);
  }
  return true;
}

/// False if there is no such name.
static bool serve(const Call *call, const char *name) {
  static const struct {
    const char *name;
    void (*run)(const Call *call);
  } methods[] = {{"load", load},
                 {"reload", reload},
                 {"gain", set_gain},
                 {"bypass", set_bypass},
                 {"status", send_status}};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    if (strcmp(name, methods[i].name) == 0) {
      methods[i].run(call);
      return true;
    }
  const char *rest;
  if ((rest = after(name, "input/")))
    return serve_side(call, PINFOLD_INPUT, rest);
  if ((rest = after(name, "output/")))
    return serve_side(call, PINFOLD_OUTPUT, rest);
  if ((rest = after(name, "layer")) && *rest >= '2' && *rest <= (int)('0' + PINFOLD_LAYERS) &&
      strcmp(rest + 1, "-file") == 0) {
    load_layer(call, (uint32_t)(*rest - '1'));
    return true;
  }
  return osc_move_listener(call, name) || serve_shaping(call, name) || serve_live(call, name);
}

void osc_carry_out(const Call *call) {
  const char *name = after(call->address, "/pinfold/");
  if (!name || !serve(call, name))
    call_warn("there is no address %s", call->address);
}
