// SPDX-License-Identifier: ISC
// One instance of an LV2 plugin. Every host feature is optional.
#ifndef PINFOLD_LV2_INSTANCE_H
#define PINFOLD_LV2_INSTANCE_H

#include "common/copies.h"
#include "common/ports.h"
#include "common/protocol.h"
#include "common/test_sound.h"
#include "memo.h"

#include <lv2/atom/forge.h>
#include <lv2/log/logger.h>
#include <lv2/worker/worker.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  LV2_URID get, set, put, property, value, body;
  LV2_URID state_changed, position, tempo;
  LV2_URID nominal_block, maximum_block, sample_rate;
  LV2_URID properties[PROPERTY_COUNT];
} Uris;

/// What is still to be sent on the notify port.
typedef struct {
  uint32_t due; ///< A bit for each PropertyId.
  bool edited;  ///< A file was chosen, and the host is told once that is done.
} Outbox;

_Static_assert(PROPERTY_COUNT <= 32, "`due` has a bit for each property");

static inline uint32_t property_bit(PropertyId id) {
  return 1U << id;
}

/// The output controls, as Instance keeps them.
typedef enum {
  SHOWN_LATENCY,
  SHOWN_MISSES,
  SHOWN_STAND_INS,
  SHOWN_BACKEND,
  SHOWN_CLIPPING,
  SHOWN_STATUS,
  SHOWN_LEVEL_IN,
  SHOWN_LEVEL_OUT,
  SHOWN_CALL_TIME,
  SHOWN_LOAD,
  SHOWN_TEMPO,
  SHOWN_YAW,
  SHOWN_PITCH,
  SHOWN_ROLL,
  SHOWN_TRACKER,
  SHOWN_COUNT,
} Shown;

/// The ports that are neither those nor the two for atoms.
enum { KNOB_COUNT = PORT_COUNT - SHOWN_COUNT - 2 };

/// The meters as the output ports show them.
typedef struct {
  float level_in, level_out, call_time, load;
  uint32_t frames_since_reading;
  uint32_t clipping_frames; ///< For how much longer the clipping port is on.
} Display;

/// A state that is restored in mid-stream has gains that suit its own files. So a gain that falls
/// does so before they sound, and one that rises waits until they do.
typedef struct {
  bool is_under_way;
  uint32_t falling_frames;
  float gains_db[PINFOLD_LAYERS + 1]; ///< As the player has them: each layer's, then that of all.
} Handover;

typedef struct {
  // Each call reads the fields down to `audio`, mostly from a cold cache. So they stay together.
  PinfoldPlayer *player;
  PinfoldEngine *engine;
  const PinfoldReport *report; ///< The player's latest.
  const LV2_Atom *control;     ///< NULL, like `notify`, if there are no messages.
  LV2_Atom_Sequence *notify;
  LV2_URID sequence_type; ///< 0 with no `map`.
  uint32_t rate;
  uint32_t block; ///< The frames of the last call.
  Outbox outbox;
  uint8_t inputs, audio_ports;
  uint8_t outcome; ///< The PluginStatus that `report` comes to.
  bool has_run;
  bool controls_due;   ///< They are passed on again, though no port has changed.
  atomic_bool running; ///< There has been a call since activation.
  float tempo;
  Display display;
  TestPlayer listening;
  Handover handover;
  /// No pointer is NULL: a port that is not connected has its own value, or `unseen`.
  const float *knob_ports[KNOB_COUNT];
  float knobs[KNOB_COUNT]; ///< As last read.
  float *shown_ports[SHOWN_COUNT];
  float *audio[2 * PLUGIN_MAX_CHANNELS]; ///< The inputs, then the outputs.

  float unseen;
  uint8_t places[PORT_COUNT]; ///< Of each control among the knobs, or among those shown.
  uint64_t clipped;           ///< The player's count at the last reading.
  const PluginInfo *plugin;
  const LV2_Worker_Schedule *worker;
  LV2_URID_Map *map; ///< If NULL, there are no messages and no state.
  atomic_bool work_queued;
  atomic_bool awaits_controls; ///< A state was restored in mid-stream; its controls come after it.
  LV2_Atom_Forge forge;
  LV2_Log_Logger logger;
  Uris uris;
  uint64_t digests[PROPERTY_COUNT]; ///< Of the values in `report`.
  /// A new rate brings a new player. No call runs then, but the worker or a save may.
  pthread_rwlock_t player_lock;
  pthread_mutex_t copies_lock;
  Copies copies;
  atomic_bool memo_restored; ///< It is sent with the next report.
  Memo memo;
} Instance;

/// Gives the controls their defaults. [not audio]
void controls_init(Instance *self);

/// `port` may be NULL. [audio thread]
void controls_connect(Instance *self, PortId id, float *port);

/// The value of a float, double or int; 0 for anything else. [any thread]
double number_in(const Instance *self, LV2_URID type, uint32_t size, const void *value);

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
