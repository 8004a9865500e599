// SPDX-License-Identifier: ISC
// One instance of an LV2 plugin. Every host feature is optional.
#ifndef PINFOLD_LV2_INSTANCE_H
#define PINFOLD_LV2_INSTANCE_H

#include "ports.h"
#include "protocol.h"

#include <lv2/atom/forge.h>
#include <lv2/log/logger.h>
#include <lv2/state/state.h>
#include <lv2/worker/worker.h>

#include <stdatomic.h>

typedef struct {
  LV2_URID get, set, property, value;
  LV2_URID state_changed, version, file_count, linked_count;
  LV2_URID nominal_block, maximum_block;
  LV2_URID properties[PROPERTY_COUNT];
} Uris;

/// What is still to be sent on the notify port.
typedef struct {
  uint32_t serial; ///< Of the last report that was seen.
  bool due[PROPERTY_COUNT];
  uint64_t digests[PROPERTY_COUNT]; ///< Of the values in that report.
  bool edited;                      ///< A file was chosen, and the host is told once that is done.
  uint32_t block;                   ///< The frames of the last call.
} Outbox;

/// The meters as the output ports show them.
typedef struct {
  float level_in, level_out, call_time, load;
  uint64_t clipped;
  uint32_t frames_since_reading;
  uint32_t clipping_frames; ///< For how much longer the clipping port is on.
} Display;

typedef struct {
  const PluginInfo *plugin;
  PinfoldPlayer *player;
  uint32_t rate;

  LV2_URID_Map *map; ///< If NULL, there are no messages and no state.
  const LV2_Worker_Schedule *worker;
  LV2_Log_Logger logger;
  LV2_Atom_Forge forge;
  Uris uris;

  const float *inputs[PLUGIN_MAX_CHANNELS];
  float *outputs[PLUGIN_MAX_CHANNELS];
  void *ports[PORT_COUNT];
  float values[PORT_COUNT]; ///< The input controls as last read.
  bool has_run;
  atomic_bool work_queued;
  Outbox outbox;
  Display display;
} Instance;

/// Passes changed controls to the player. [audio thread]
void controls_read(Instance *self);

/// Fills the output controls after a call of `frames`. [audio thread]
void controls_write(Instance *self, uint32_t frames);

/// Acts on the control port's messages, and passes over malformed ones. [audio thread]
void messages_receive(Instance *self);

/// Fills the notify port. What does not fit waits for the next call. [audio thread]
void messages_send(Instance *self);

/// Asks the host's worker to do the player's work. False if its queue is full.
static inline bool schedule_work(const LV2_Worker_Schedule *worker) {
  // The player knows what is to be done, but some hosts drop an empty message.
  static const uint32_t token = 0;
  return worker->schedule_work(worker->handle, sizeof token, &token) == LV2_WORKER_SUCCESS;
}

extern const LV2_State_Interface state_interface;

#endif
