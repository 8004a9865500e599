// SPDX-License-Identifier: ISC
// The control ports, in and out.
#include "instance.h"

#include <math.h>
#include <string.h>

enum { READINGS_PER_SECOND = 25, GLIDES_PER_SECOND = 50 };

static const PortId shown_ids[SHOWN_COUNT] = {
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

void controls_init(Instance *self) {
  for (Shown shown = 0; shown < SHOWN_COUNT; shown++)
    self->places[shown_ids[shown]] = (uint8_t)shown;
  unsigned knob = 0;
  for (PortId id = PORT_ENABLED; id < PORT_COUNT; id++) {
    const PortInfo port = port_info(id);
    if (!port.output) {
      self->places[id] = (uint8_t)(FIRST_KNOB + knob);
      self->knobs[knob++] = port.initial;
    }
    controls_connect(self, id, NULL);
  }
}

void controls_connect(Instance *self, PortId id, float *port) {
  const unsigned place = self->places[id];
  if (place < FIRST_KNOB)
    self->shown_ports[place] = port ? port : &self->unseen;
  else
    self->knob_ports[place - FIRST_KNOB] = port ? port : &self->knobs[place - FIRST_KNOB];
}

static void hold_gains(Instance *self, float values[PORT_COUNT], bool freewheel) {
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

static void follow_handover(Instance *self, uint32_t frames, bool files_sound) {
  Handover *handover = &self->handover;
  handover->falling_frames =
      frames && frames < handover->falling_frames ? handover->falling_frames - frames : 0;
  handover->is_under_way = !files_sound;
  self->controls_due |= files_sound;
}

void controls_apply(Instance *self) {
  float values[PORT_COUNT] = {0};
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (self->places[id] >= FIRST_KNOB)
      values[id] = self->knobs[self->places[id] - FIRST_KNOB];
  values[PORT_TEMPO] = self->tempo;
  // A live callback must not begin to wait because of a stray value just above zero.
  const bool freewheel = values[PORT_FREEWHEEL] >= 0.5F;
  hold_gains(self, values, freewheel);
  const PinfoldControls controls = port_controls(values);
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

static float value_of(const Instance *self, PortId id) {
  return port_value(id, *self->knob_ports[self->places[id] - FIRST_KNOB]);
}

static bool is_pressed(const Instance *self, PortId id) {
  const unsigned knob = self->places[id] - (unsigned)FIRST_KNOB;
  // A switch that is down at the start was saved that way, and is no press.
  return self->has_run && *self->knob_ports[knob] > 0 && !(self->knobs[knob] > 0);
}

__attribute__((cold)) static void take_changes(Instance *self) {
  const int32_t steps = is_pressed(self, PORT_NEXT) - is_pressed(self, PORT_PREVIOUS);
  if (steps) {
    pinfold_player_step(self->player, steps);
    self->outbox.edited = true;
  }
  if (is_pressed(self, PORT_LISTEN) && self->report)
    self->listening = test_sound_start((TestSound)value_of(self, PORT_LISTEN_SOUND),
                                       &self->report->plan, self->rate);
  self->controls_due = false;
  for (unsigned knob = 0; knob < KNOB_COUNT; knob++)
    self->knobs[knob] = *self->knob_ports[knob];
  controls_apply(self);
}

/// Compared as bits, a NaN that stays is no change.
static uint32_t bits_at(const float *value) {
  uint32_t bits;
  memcpy(&bits, value, sizeof bits);
  return bits;
}

void controls_read(Instance *self) {
  // With no branch between them, the loads all miss the cache at the same time.
  uint32_t changes = self->controls_due;
#pragma GCC unroll 128
  for (unsigned knob = 0; knob < KNOB_COUNT; knob++)
    changes |= bits_at(self->knob_ports[knob]) ^ bits_at(&self->knobs[knob]);
  if (changes)
    take_changes(self);
  self->has_run = true;
}

static float level_of(PortId id, float peak) {
  return peak > 0 ? port_value(id, 20.0F * log10f(peak)) : LEVEL_OFF_DB;
}

void controls_reset_display(Instance *self) {
  // Each starts at another phase, or one callback would read the meters of all instances.
  static atomic_uint turns;
  const uint32_t interval = self->rate / READINGS_PER_SECOND;
  const uint64_t golden_step = (uint64_t)(interval * 0.618);
  const uint32_t phase = (uint32_t)(atomic_fetch_add(&turns, 1) * golden_step % interval);
  self->display =
      (Display){.level_in = LEVEL_OFF_DB, .level_out = LEVEL_OFF_DB, .frames_since_reading = phase};
}

__attribute__((cold)) static void read_meters(Instance *self) {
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

void controls_write(Instance *self, uint32_t frames, bool loading) {
  Display *display = &self->display;
  display->clipping_frames -= frames < display->clipping_frames ? frames : display->clipping_frames;
  display->frames_since_reading += frames;
  if (display->frames_since_reading >= self->rate / READINGS_PER_SECOND)
    read_meters(self);
  PinfoldStats stats;
  pinfold_stats(self->engine, &stats);
  if (self->handover.is_under_way)
    follow_handover(self, frames, !loading && !stats.settling);
  // Changed or not, as a host need not keep an output's buffer from one call to the next.
  float *const *ports = self->shown_ports;
  *ports[SHOWN_LATENCY] = (float)stats.latency;
  *ports[SHOWN_MISSES] = (float)stats.misses;
  *ports[SHOWN_STAND_INS] = (float)stats.stand_ins;
  *ports[SHOWN_BACKEND] = port_backend(stats.backend);
  *ports[SHOWN_CLIPPING] = display->clipping_frames ? 1.0F : 0.0F;
  *ports[SHOWN_STATUS] = (float)status_of((PluginStatus)self->outcome, loading, stats.health);
  *ports[SHOWN_LEVEL_IN] = display->level_in;
  *ports[SHOWN_LEVEL_OUT] = display->level_out;
  *ports[SHOWN_CALL_TIME] = display->call_time;
  *ports[SHOWN_LOAD] = display->load;
  *ports[SHOWN_TEMPO] = self->tempo;
}
