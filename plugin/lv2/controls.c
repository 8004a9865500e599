// SPDX-License-Identifier: ISC
// The control ports, in and out.
#include "instance.h"

#include <math.h>
#include <string.h>

enum { READINGS_PER_SECOND = 25 };

void controls_init(Instance *self) {
  _Static_assert(PORT_COUNT <= 64, "input_controls has a bit for each port");
  for (PortId id = 0; id < PORT_COUNT; id++) {
    const PortInfo port = port_info(id);
    self->values[id] = port.initial;
    self->input_controls |= (uint64_t)(!port.output && port.kind != PORT_KIND_ATOM) << id;
  }
}

void controls_apply(Instance *self) {
  const PinfoldControls controls = port_controls(self->values);
  pinfold_player_set_controls(self->player, &controls);
  pinfold_player_set_mix(self->player, port_gain(PORT_DRY, self->values[PORT_DRY]),
                         port_gain(PORT_WET, self->values[PORT_WET]));
  pinfold_player_set_bypass(self->player,
                            port_value(PORT_ENABLED, self->values[PORT_ENABLED]) == 0);
  // A live callback must not begin to wait because of a stray value just above zero.
  const bool freewheel = self->values[PORT_FREEWHEEL] >= 0.5F;
  pinfold_player_set_pace(self->player, freewheel ? PINFOLD_PACE_FREEWHEEL : PINFOLD_PACE_UNKNOWN);
}

static bool is_pressed(const Instance *self, PortId id) {
  const float *port = self->ports[id];
  // A switch that is down at the start was saved that way, and is no press.
  return self->has_run && port && *port > 0 && !(self->values[id] > 0);
}

/// Compared as bits, a NaN that stays is no change.
static uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

void controls_read(Instance *self) {
  const int32_t steps = is_pressed(self, PORT_NEXT) - is_pressed(self, PORT_PREVIOUS);
  if (steps) {
    pinfold_player_step(self->player, steps);
    self->outbox.edited = true;
  }
  bool changed = false;
  for (uint64_t left = self->input_controls; left; left &= left - 1) {
    const PortId id = (PortId)__builtin_ctzll(left);
    const float *port = self->ports[id];
    if (port && bits_of(*port) != bits_of(self->values[id])) {
      self->values[id] = *port;
      changed = true;
    }
  }
  if (changed)
    controls_apply(self);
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
  self->display = (Display){.level_in = LEVEL_OFF_DB,
                            .level_out = LEVEL_OFF_DB,
                            .clipped = self->display.clipped,
                            .frames_since_reading = phase};
}

static void update_display(Instance *self, uint32_t frames) {
  Display *display = &self->display;
  display->clipping_frames -= frames < display->clipping_frames ? frames : display->clipping_frames;
  display->frames_since_reading += frames;
  if (display->frames_since_reading < self->rate / READINGS_PER_SECOND)
    return;
  PinfoldMeters meters;
  pinfold_player_meters(self->player, &meters);
  *display = (Display){
      .level_in = level_of(PORT_LEVEL_IN, meters.input_peak),
      .level_out = level_of(PORT_LEVEL_OUT, meters.output_peak),
      .call_time = port_value(PORT_CALL_TIME, meters.worst_seconds * 1e6F),
      .load = port_value(PORT_LOAD, meters.worst_share * 100.0F),
      .clipped = meters.clipped,
      .clipping_frames = meters.clipped != display->clipped ? self->rate : display->clipping_frames,
  };
}

static PluginStatus status_of(PluginStatus outcome, bool loading, PinfoldHealth health) {
  if (loading)
    return STATUS_LOADING;
  return outcome == STATUS_READY && health != PINFOLD_HEALTH_OK ? STATUS_FALLBACK : outcome;
}

static void put(const Instance *self, PortId id, float value) {
  float *port = self->ports[id];
  if (port)
    *port = value;
}

void controls_write(Instance *self, uint32_t frames, bool loading) {
  update_display(self, frames);
  PinfoldStats stats;
  pinfold_stats(self->engine, &stats);
  put(self, PORT_LATENCY, (float)stats.latency);
  put(self, PORT_MISSES, (float)stats.misses);
  put(self, PORT_STAND_INS, (float)stats.stand_ins);
  put(self, PORT_BACKEND, port_backend(stats.backend));
  put(self, PORT_CLIPPING, self->display.clipping_frames ? 1.0F : 0.0F);
  put(self, PORT_STATUS, (float)status_of(self->outcome, loading, stats.health));
  put(self, PORT_LEVEL_IN, self->display.level_in);
  put(self, PORT_LEVEL_OUT, self->display.level_out);
  put(self, PORT_CALL_TIME, self->display.call_time);
  put(self, PORT_LOAD, self->display.load);
}
