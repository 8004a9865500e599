// SPDX-License-Identifier: ISC
#include "common/processor.h"

#include "common/port_settings.h"
#include "common/saved.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { READINGS_PER_SECOND = 25, GLIDES_PER_SECOND = 50 };

const PortId shown_ids[SHOWN_COUNT] = {
    [SHOWN_LATENCY] = PORT_LATENCY,       [SHOWN_MISSES] = PORT_MISSES,
    [SHOWN_STAND_INS] = PORT_STAND_INS,   [SHOWN_BACKEND] = PORT_BACKEND,
    [SHOWN_CLIPPING] = PORT_CLIPPING,     [SHOWN_STATUS] = PORT_STATUS,
    [SHOWN_LEVEL_IN] = PORT_LEVEL_IN,     [SHOWN_LEVEL_OUT] = PORT_LEVEL_OUT,
    [SHOWN_CALL_TIME] = PORT_CALL_TIME,   [SHOWN_LOAD] = PORT_LOAD,
    [SHOWN_TEMPO] = PORT_TEMPO,           [SHOWN_YAW] = PORT_HEAD_YAW,
    [SHOWN_PITCH] = PORT_HEAD_PITCH,      [SHOWN_ROLL] = PORT_HEAD_ROLL,
    [SHOWN_TRACKER] = PORT_TRACKER_STATUS};

/// A place from here on is that of a knob.
enum { FIRST_KNOB = SHOWN_COUNT };

bool processor_init(Processor *self, const PluginInfo *plugin) {
  self->plugin = plugin;
  self->inputs = (uint8_t)plugin->inputs;
  self->has_head = plugin_has_head(plugin);
  for (Shown shown = 0; shown < SHOWN_COUNT; shown++)
    self->places[shown_ids[shown]] = (uint8_t)shown;
  for (PortId id = PORT_ENABLED; id < PORT_COUNT; id++) {
    if (!plugin_has_port(plugin, id))
      continue;
    const PortInfo port = port_info(id);
    if (!port.output) {
      self->places[id] = (uint8_t)(FIRST_KNOB + self->knob_count);
      self->knobs[self->knob_count++] = port.initial;
    }
    processor_connect(self, id, NULL);
  }
  return listener_start(&self->listener, plugin);
}

void processor_free(Processor *self) {
  pinfold_player_free(self->player);
  listener_stop(&self->listener);
}

void processor_connect(Processor *self, PortId id, float *port) {
  const unsigned place = self->places[id];
  if (place < FIRST_KNOB)
    self->shown_ports[place] = port ? port : &self->unseen;
  else
    self->knob_ports[place - FIRST_KNOB] = port ? port : &self->knobs[place - FIRST_KNOB];
}

static void hold_gains(Processor *self, float values[PORT_COUNT], bool freewheel) {
  Handover *handover = &self->handover;
  handover->is_under_way |= atomic_load(&self->awaits_controls);
  const bool holds = handover->is_under_way && !freewheel;
  for (unsigned g = 0; g <= PINFOLD_LAYERS; g++) {
    const PortId id = g < PINFOLD_LAYERS ? PORT_OF_LAYER(g, PINFOLD_LAYER_GAIN) : PORT_GAIN;
    const float before = handover->gains_db[g], wanted = port_value(id, values[id]);
    if (holds && wanted < before)
      handover->falling_frames = self->rate / GLIDES_PER_SECOND;
    values[id] = handover->gains_db[g] = holds ? fminf(wanted, before) : wanted;
  }
}

static void follow_handover(Processor *self, uint32_t frames, bool files_sound) {
  Handover *handover = &self->handover;
  handover->falling_frames =
      frames && frames < handover->falling_frames ? handover->falling_frames - frames : 0;
  handover->is_under_way = !files_sound;
  self->controls_due |= files_sound;
}

static void apply_controls(Processor *self) {
  float values[PORT_COUNT] = {0};
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (self->places[id] >= FIRST_KNOB)
      values[id] = self->knobs[self->places[id] - FIRST_KNOB];
  values[PORT_TEMPO] = self->tempo;
  // A live callback must not begin to wait because of a stray value just above zero.
  const bool freewheel = values[PORT_FREEWHEEL] >= 0.5F;
  hold_gains(self, values, freewheel);
  if (self->has_head)
    listener_set_head(&self->listener, values, freewheel);
  if (plugin_has_port(self->plugin, PORT_FIRST_SOURCE))
    listener_set_sources(&self->listener, self->plugin, values);
  PinfoldControls controls = port_controls(values);
  controls.moves = self->listener.moves;
  const PinfoldLive live = port_live(values);
  pinfold_player_set_controls(self->player, &controls);
  pinfold_player_set_live(self->player, &live);
  pinfold_player_set_strict(self->player, values[PORT_STRICT] > 0);
  pinfold_player_set_mix(self->player, port_gain(PORT_DRY, values[PORT_DRY]),
                         port_gain(PORT_WET, values[PORT_WET]));
  pinfold_player_set_bypass(self->player, port_value(PORT_ENABLED, values[PORT_ENABLED]) == 0);
  pinfold_player_set_pace(self->player, freewheel ? PINFOLD_PACE_FREEWHEEL : PINFOLD_PACE_UNKNOWN);
  if (freewheel)
    self->listening = (TestPlayer){0};
}

static float value_of(const Processor *self, PortId id) {
  return port_value(id, *self->knob_ports[self->places[id] - FIRST_KNOB]);
}

static bool is_pressed(const Processor *self, PortId id) {
  const unsigned knob = self->places[id] - (unsigned)FIRST_KNOB;
  // A switch that is down at the start was saved that way, and is no press.
  return self->has_run && *self->knob_ports[knob] > 0 && !(self->knobs[knob] > 0);
}

__attribute__((cold)) static void take_changes(Processor *self) {
  const int32_t steps = is_pressed(self, PORT_NEXT) - is_pressed(self, PORT_PREVIOUS);
  if (steps) {
    pinfold_player_step(self->player, steps);
    self->edited = true;
  }
  if (is_pressed(self, PORT_LISTEN) && self->report)
    self->listening = test_sound_start((TestSound)value_of(self, PORT_LISTEN_SOUND),
                                       &self->report->plan, self->rate);
  const bool recentres = self->has_head && is_pressed(self, PORT_RECENTRE);
  self->controls_due = false;
  for (unsigned knob = 0; knob < self->knob_count; knob++)
    self->knobs[knob] = *self->knob_ports[knob];
  apply_controls(self);
  if (recentres)
    listener_recentre(&self->listener);
}

/// Compared as bits, a NaN that stays is no change.
static uint32_t bits_at(const float *value) {
  uint32_t bits;
  memcpy(&bits, value, sizeof bits);
  return bits;
}

void processor_read(Processor *self) {
  // With no branch between them, the loads all miss the cache at the same time.
  uint32_t changes = self->controls_due;
#pragma GCC unroll 16
  for (unsigned knob = 0; knob < self->knob_count; knob++)
    changes |= bits_at(self->knob_ports[knob]) ^ bits_at(&self->knobs[knob]);
  if (changes)
    take_changes(self);
  self->has_run = true;
}

bool processor_may_load(Processor *self) {
  // This call may have come before the host had set all the controls.
  const bool restored = atomic_exchange(&self->awaits_controls, false);
  self->handover.is_under_way |= restored;
  return !restored && !self->handover.falling_frames;
}

void processor_set_tempo(Processor *self, double tempo) {
  if (!(tempo > 0 && tempo <= FLT_MAX) || (float)tempo == self->tempo)
    return;
  self->tempo = (float)tempo;
  self->controls_due = true;
}

static float level_of(PortId id, float peak) {
  return peak > 0 ? port_value(id, 20.0F * log10f(peak)) : LEVEL_OFF_DB;
}

static void reset_display(Processor *self) {
  // Each starts at another phase, or one callback would read the meters of all instances.
  static atomic_uint turns;
  const uint32_t interval = self->rate / READINGS_PER_SECOND;
  const uint64_t golden_step = (uint64_t)(interval * 0.618);
  const uint32_t phase = (uint32_t)(atomic_fetch_add(&turns, 1) * golden_step % interval);
  self->display =
      (Display){.level_in = LEVEL_OFF_DB, .level_out = LEVEL_OFF_DB, .frames_since_reading = phase};
}

__attribute__((cold)) static void read_meters(Processor *self) {
  PinfoldMeters meters;
  pinfold_player_meters(self->player, &meters);
  self->display = (Display){
      .level_in = level_of(PORT_LEVEL_IN, meters.input_peak),
      .level_out = level_of(PORT_LEVEL_OUT, meters.output_peak),
      .call_time = port_value(PORT_CALL_TIME, meters.worst_seconds * 1e6F),
      .load = port_value(PORT_LOAD, meters.worst_share * 100.0F),
      .clipping_frames =
          meters.clipped != self->clipped ? self->rate : self->display.clipping_frames,
  };
  self->clipped = meters.clipped;
}

static PluginStatus status_of(PluginStatus outcome, bool loading, PinfoldHealth health) {
  if (loading)
    return STATUS_LOADING;
  return outcome == STATUS_READY && health != PINFOLD_HEALTH_OK ? STATUS_FALLBACK : outcome;
}

static void write_controls(Processor *self, uint32_t frames) {
  Display *display = &self->display;
  display->clipping_frames -= frames < display->clipping_frames ? frames : display->clipping_frames;
  display->frames_since_reading += frames;
  if (display->frames_since_reading >= self->rate / READINGS_PER_SECOND)
    read_meters(self);
  PinfoldStats stats;
  pinfold_stats(self->engine, &stats);
  if (self->handover.is_under_way)
    follow_handover(self, frames, !self->loading && !stats.settling);
  // Changed or not, as a host need not keep an output's buffer from one call to the next.
  float *const *ports = self->shown_ports;
  *ports[SHOWN_LATENCY] = (float)stats.latency;
  *ports[SHOWN_MISSES] = (float)stats.misses;
  *ports[SHOWN_STAND_INS] = (float)stats.stand_ins;
  *ports[SHOWN_BACKEND] = port_backend(stats.backend);
  *ports[SHOWN_CLIPPING] = display->clipping_frames ? 1.0F : 0.0F;
  *ports[SHOWN_STATUS] = (float)status_of((PluginStatus)self->outcome, self->loading, stats.health);
  *ports[SHOWN_LEVEL_IN] = display->level_in;
  *ports[SHOWN_LEVEL_OUT] = display->level_out;
  *ports[SHOWN_CALL_TIME] = display->call_time;
  *ports[SHOWN_LOAD] = display->load;
  *ports[SHOWN_TEMPO] = self->tempo;
  if (!self->has_head)
    return;
  *ports[SHOWN_YAW] = self->listener.pose.yaw;
  *ports[SHOWN_PITCH] = self->listener.pose.pitch;
  *ports[SHOWN_ROLL] = self->listener.pose.roll;
  *ports[SHOWN_TRACKER] = (float)self->listener.state;
}

static bool follow_report(Processor *self) {
  const PinfoldReport *report = pinfold_player_latest(self->player);
  if (report == self->report)
    return false;
  self->report = report;
  if (report->status)
    self->outcome = STATUS_FAILED;
  else
    self->outcome = report->sounding ? STATUS_READY : STATUS_NO_IR;
  return true;
}

/// Adds the test sound to the first two inputs. Those belong to the host, so the sums are made in
/// the outputs, and processed in place.
__attribute__((cold)) static void process_with_test_sound(Processor *self, uint32_t frames) {
  const float *in[PLUGIN_MAX_CHANNELS];
  memcpy(in, self->audio, sizeof in);
  float *const *out = self->audio + self->inputs;
  const unsigned last = self->inputs > 1;
  bool possible = in[0] && in[last] && out[0] && out[last];
  for (unsigned i = 2; i < self->inputs; i++)
    possible = possible && in[i] != out[0] && in[i] != out[1];
  if (possible) {
    for (uint32_t f = 0; f < frames; f++) {
      const float sound = test_sound_next(&self->listening), left = in[0][f], right = in[last][f];
      out[0][f] = left + sound;
      out[last][f] = right + sound;
    }
    in[0] = out[0];
    in[last] = out[last];
  } else {
    self->listening = (TestPlayer){0};
  }
  pinfold_player_process(self->player, in, out, frames);
}

bool processor_run(Processor *self, uint32_t frames) {
  if (self->has_head)
    listener_steer(&self->listener, self->engine);
  if (self->listening.frames_left)
    process_with_test_sound(self, frames);
  else
    pinfold_player_process(self->player, (const float *const *)self->audio,
                           self->audio + self->inputs, frames);
  self->block = frames ? frames : self->block;
  // In this order, so that work which has ended is in the report.
  self->loading = pinfold_player_loading(self->player);
  const bool has_news = follow_report(self);
  write_controls(self, frames);
  return has_news;
}

void processor_reset(Processor *self) {
  pinfold_player_reset(self->player);
  reset_display(self);
  self->listening = (TestPlayer){0};
  self->handover = (Handover){0};
  atomic_store(&self->awaits_controls, false);
  self->controls_due = true;
}

static bool take_over(Processor *self, const PinfoldReport *report) {
  // PINFOLD_IR must not go on sounding in place of a file that fails.
  if (!saved_request(self->player, 0, &(Saved){0}))
    (void)pinfold_player_work(self->player, NULL);
  apply_controls(self);
  bool named = true;
  for (uint32_t layer = 0; layer < plugin_layers(self->plugin); layer++)
    named &= !saved_take_over(self->player, layer, report->layers[layer]);
  (void)pinfold_player_work(self->player, NULL);
  return named;
}

bool processor_start(Processor *self, PinfoldPlayerSetup setup) {
  setup.inputs = self->plugin->inputs;
  setup.outputs = self->plugin->outputs;
  setup.settings = (PinfoldSettings){.block = self->block, .fallback = true};
  setup.environment = setup.live = true;
  PinfoldPlayer *player = NULL;
  PinfoldReport *report = NULL;
  PinfoldError why;
  if (pinfold_player_new(&setup, &player, &why) ||
      (self->player && pinfold_player_report(self->player, &report, &why))) {
    setup.warn(setup.context, why.message);
    pinfold_player_free(player);
    return false;
  }
  pinfold_player_free(self->player);
  self->player = player;
  self->engine = pinfold_player_engine(player);
  self->rate = setup.rate;
  self->report = NULL;
  self->clipped = 0;
  self->listener.is_due = true;
  reset_display(self);
  const bool named = !report || take_over(self, report);
  pinfold_report_free(report);
  return named;
}
