// SPDX-License-Identifier: ISC
// One instance of an LV2 plugin. Every host feature is optional.
#ifndef PINFOLD_LV2_INSTANCE_H
#define PINFOLD_LV2_INSTANCE_H

#include "common/copies.h"
#include "common/processor.h"
#include "common/protocol.h"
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

_Static_assert(PROPERTY_COUNT <= 32, "`due` has a bit for each property");

static inline uint32_t property_bit(PropertyId id) {
  return 1U << id;
}

typedef struct {
  // Each call reads the fields down to the processor's `audio`, so they stay together.
  const LV2_Atom *control; ///< NULL, like `notify`, if there are no messages.
  LV2_Atom_Sequence *notify;
  LV2_URID sequence_type; ///< 0 with no `map`.
  uint32_t due;           ///< A bit for each PropertyId that is still to be sent.
  uint8_t audio_ports;
  atomic_bool running; ///< There has been a call since activation.
  Processor processor;

  const LV2_Worker_Schedule *worker;
  LV2_URID_Map *map; ///< If NULL, there are no messages and no state.
  atomic_bool work_queued;
  LV2_Atom_Forge forge;
  LV2_Log_Logger logger;
  Uris uris;
  uint64_t digests[PROPERTY_COUNT]; ///< Of the values in the last report.
  /// A new rate brings a new player. No call runs then, but the worker or a save may.
  pthread_rwlock_t player_lock;
  pthread_mutex_t copies_lock;
  Copies copies;
  atomic_bool memo_restored; ///< It is sent with the next report.
  Memo memo;
} Instance;

/// The value of a float, double or int; 0 for anything else. [any thread]
double number_in(const Instance *self, LV2_URID type, uint32_t size, const void *value);

/// Acts on the control port's messages, and passes over malformed ones. [audio thread]
void messages_receive(Instance *self);

/// Makes due what a new report has changed. [audio thread]
void messages_note_report(Instance *self);

/// Fills the notify port. What does not fit waits for the next call. [audio thread]
void messages_send(Instance *self);

/// Asks the host's worker to do the player's work. False if its queue is full.
static inline bool schedule_work(const LV2_Worker_Schedule *worker) {
  // The player knows what is to be done, but some hosts drop an empty message.
  static const uint32_t token = 0;
  return worker->schedule_work(worker->handle, sizeof token, &token) == LV2_WORKER_SUCCESS;
}

#endif
