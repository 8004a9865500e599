// SPDX-License-Identifier: ISC
// One instance of an LV2 plugin. Every host feature is optional.
#ifndef PINFOLD_LV2_INSTANCE_H
#define PINFOLD_LV2_INSTANCE_H

#include "common/copies.h"
#include "common/ports.h"
#include "common/protocol.h"

#include <lv2/atom/forge.h>
#include <lv2/log/logger.h>
#include <lv2/worker/worker.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  LV2_URID get, set, put, property, value, body;
  LV2_URID state_changed;
  LV2_URID nominal_block, maximum_block, sample_rate;
  LV2_URID properties[PROPERTY_COUNT];
} Uris;

/// What is still to be sent on the notify port.
typedef struct {
  bool due[PROPERTY_COUNT];
  bool edited; ///< A file was chosen, and the host is told once that is done.
} Outbox;

/// The meters as the output ports show them.
typedef struct {
  float level_in, level_out, call_time, load;
  uint64_t clipped;
  uint32_t frames_since_reading;
  uint32_t clipping_frames; ///< For how much longer the clipping port is on.
} Display;

typedef struct {
  // Each call reads the fields down to `audio`, mostly from a cold cache. So they stay together.
  const PluginInfo *plugin;
  PinfoldPlayer *player;
  PinfoldEngine *engine;
  const LV2_Worker_Schedule *worker;
  LV2_URID_Map *map; ///< If NULL, there are no messages and no state.
  uint32_t rate;
  uint32_t inputs; ///< The plugin's.
  uint32_t block;  ///< The frames of the last call.
  bool has_run;
  atomic_bool running; ///< There has been a call since activation.
  atomic_bool work_queued;
  atomic_bool awaits_controls; ///< A state was restored in mid-stream; its controls come after it.
  const PinfoldReport *report; ///< The player's latest.
  PluginStatus outcome;        ///< What that report comes to.
  Display display;
  Outbox outbox;
  uint64_t input_controls;  ///< A bit for each PortId that is one.
  float values[PORT_COUNT]; ///< The input controls as last read.
  void *ports[PORT_COUNT];
  float *audio[2 * PLUGIN_MAX_CHANNELS]; ///< The inputs, then the outputs.

  LV2_Atom_Forge forge;
  LV2_Log_Logger logger;
  Uris uris;
  uint64_t digests[PROPERTY_COUNT]; ///< Of the values in `report`.
  /// A new rate brings a new player. No call runs then, but the worker or a save may.
  pthread_rwlock_t player_lock;
  pthread_mutex_t copies_lock;
  Copies copies;
} Instance;

/// Gives the controls their defaults. [not audio]
void controls_init(Instance *self);

/// Passes changed controls to the player. [audio thread]
void controls_read(Instance *self);

/// Passes them all, to a new player. [audio thread]
void controls_apply(Instance *self);

/// Empties the meters, while no call runs. [any thread]
void controls_reset_display(Instance *self);

/// Fills the output controls after a call of `frames`. [audio thread]
void controls_write(Instance *self, uint32_t frames, bool loading);

/// Acts on the control port's messages, and passes over malformed ones. [audio thread]
void messages_receive(Instance *self);

/// Makes due what a new report has changed. [audio thread]
void messages_note_report(Instance *self);

/// Fills the notify port. What does not fit waits for the next call. [audio thread]
void messages_send(Instance *self, bool loading);

/// Asks the host's worker to do the player's work. False if its queue is full.
static inline bool schedule_work(const LV2_Worker_Schedule *worker) {
  // The player knows what is to be done, but some hosts drop an empty message.
  static const uint32_t token = 0;
  return worker->schedule_work(worker->handle, sizeof token, &token) == LV2_WORKER_SUCCESS;
}

#endif
