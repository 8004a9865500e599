// SPDX-License-Identifier: ISC
// The inside of a player. Orders go from the audio thread to `wanted`, work turns that into
// `played`, and reports go back.
#ifndef PINFOLD_PLAYER_PLAYER_H
#define PINFOLD_PLAYER_PLAYER_H

#include "player/mailbox.h"
#include "player/meters.h"
#include "player/reading.h"

#include <pinfold/player.h>

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>

/// How often the audio thread has asked for each thing, so that a reader sees what is new to it.
typedef struct {
  uint32_t controls, selection, files[PINFOLD_PLAYER_FILES];
  int64_t steps;
} OrderCounts;

/// All that the audio thread has asked for.
typedef struct {
  OrderCounts counts;
  int64_t steps_before_file; ///< Those that the last first file made void.
  uint32_t selection;
  PinfoldControls controls;
  char files[PINFOLD_PLAYER_FILES][PATH_MAX]; ///< Last, as only their texts are copied.
} Orders;

/// What should sound.
typedef struct {
  Source *source;
  PinfoldLayout layout;
  PinfoldShaping shaping;
  PinfoldSettings settings;
  uint32_t settings_serial;
  // The rest is cleared when work begins.
  bool changed;
  bool reread;
  int64_t steps;
  Reading given; ///< The source, if the caller has read it.
} Wanted;

/// What sounds. Changed with both locks held, so either is enough to read it.
typedef struct {
  Reading reading;
  PinfoldShaping shaping;
  uint32_t settings_serial;
  PinfoldStatus status;
  PinfoldError error;
  PinfoldPlan plan;
  PinfoldHealth health;
  PinfoldHealth health_told; ///< What the user last heard of. [holding `work_lock`]
  uint32_t serial;
} Played;

/// What only the audio thread touches.
typedef struct {
  bool started; ///< Audio has run since the last reset.
  bool holding; ///< The wet signal is silent until `held_for` is served.
  bool metered;
  uint8_t equal_calls;
  uint8_t untimed_calls; ///< Before the next one that reads the clock.
  uint32_t inputs, outputs, rate;
  uint32_t last_frames;
  float dry, wet;
  size_t span_frames; ///< Of the calls that are being timed against the clock.
  int64_t span_began, span_busy_ns;
} Audio;

struct PinfoldPlayer {
  // Each call reads the fields down to `meters`, mostly from a cold cache. So they stay together.
  PinfoldEngine *engine;
  atomic_uint_fast64_t asked, served; ///< There is work while they differ.
  atomic_uint plans;                  ///< The engine's count of plans at the last report.
  atomic_int pace;
  _Atomic float dry, wet;
  atomic_bool bypass;
  atomic_bool passing; ///< Audio passes through.
  Mailbox report_box;
  Audio audio;
  PinfoldReport *reports[MAILBOX_SLOTS];
  Meters meters;

  uint64_t held_for;     ///< [audio thread]
  uint64_t patient_from; ///< After a wait in vain, `served` must reach this first. [audio thread]
  PinfoldPlayerSetup setup;
  PinfoldBackend auto_backend; ///< What stands in for auto.
  PinfoldTiming auto_timing;
  bool told_to_drop; ///< By the setup or PINFOLD_LATE, which shows that the host is live.

  pthread_mutex_t work_lock; ///< Held through a piece of work, and taken before `lock`.
  pthread_mutex_t lock;      ///< Held briefly, for the fields down to `played`.
  OrderCounts seen;
  bool selection_due;
  bool selecting; ///< Work is about to look at `wanted`, so a request need not ask for more.
  uint32_t selection;
  Wanted wanted;
  Played played;

  atomic_bool reload;
  atomic_bool names_files; ///< The last request was not for pass-through.
  atomic_uint block;
  /// The period that was planned for, if another plan has to come from the files; else 0.
  atomic_uint fixed_block;

  Orders orders; ///< The audio thread's own.
  Mailbox order_box;
  Orders order_slots[MAILBOX_SLOTS];

  bool has_thread;
  atomic_bool quit;
  sem_t wake;
  pthread_t thread;
};

static inline bool player_is_busy(const PinfoldPlayer *player) {
  return atomic_load(&player->served) != atomic_load(&player->asked);
}

/// Notes that there is work, and wakes the player's own thread. [any thread]
void player_ask(PinfoldPlayer *player);

/// Brings the audio thread's orders into `wanted`. False for want of memory. [holding `lock`]
bool player_absorb(PinfoldPlayer *player);

/// Puts `source`, which it takes over, in place of the one that is wanted. [holding `lock`]
void player_name(PinfoldPlayer *player, Source *source);

/// [holding `work_lock`]
void player_work(PinfoldPlayer *player);

/// Sends a report to the audio thread and gives it; NULL for want of memory. [holding `work_lock`]
const PinfoldReport *player_publish(PinfoldPlayer *player);

/// Publishes, and tells the setup's listeners. [holding `work_lock`]
void player_announce(PinfoldPlayer *player, PinfoldNews news);

#endif
