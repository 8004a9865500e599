// SPDX-License-Identifier: ISC
// The inside of a player. Orders go from the audio thread to `wanted`, work turns that into
// `played`, and reports go back.
#ifndef PINFOLD_PLAYER_PLAYER_H
#define PINFOLD_PLAYER_PLAYER_H

#include "ir/blend/leveller.h"
#include "player/channels.h"
#include "player/mailbox.h"
#include "player/meters.h"
#include "player/reading.h"

#include <pinfold/player.h>

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>

/// The names that the audio thread can give: the first layer's, and then one for each other layer.
enum { ORDERED_FILES = PINFOLD_PLAYER_FILES + PINFOLD_LAYERS - 1 };

/// How often the audio thread has asked for each thing, so that a reader sees what is new to it.
typedef struct {
  uint32_t controls, live, selection, files[ORDERED_FILES];
  int64_t steps;
} OrderCounts;

/// All that the audio thread has asked for.
typedef struct {
  OrderCounts counts;
  int64_t steps_before_file; ///< Those that the last first file made void.
  uint32_t selection;
  PinfoldControls controls;
  PinfoldLive live;
  bool is_moving; ///< A control that levels follow has moved lately, so an estimate will do.
  char files[ORDERED_FILES][PATH_MAX]; ///< Last, as only their texts are copied.
} Orders;

typedef struct {
  Source *source;
  // The rest is cleared when work begins.
  bool reread;
  int64_t steps;
  Reading given; ///< The source, if the caller has read it.
} WantedLayer;

/// What should sound.
typedef struct {
  WantedLayer layers[PINFOLD_LAYERS];
  PinfoldLayout layout;
  uint32_t latency;
  PinfoldShaping shaping;
  PinfoldLive live;
  bool is_moving;
  bool moves, interpolates; ///< A bank does.
  bool bakes, strict;       ///< As the player's.
  PinfoldSettings settings;
  uint32_t settings_serial;
  // These are cleared when work begins.
  bool changed; ///< In more than what acts on the stream.
  bool is_renamed;
} Wanted;

/// A layer in the engine, where live controls act on the stream.
typedef struct {
  PinfoldFilter *filter;
  Leveller leveller;
} Shaped;

static inline void shaped_clear(Shaped *shaped) {
  pinfold_filter_unref(shaped->filter);
  shaped->filter = NULL;
  leveller_clear(&shaped->leveller);
}

typedef struct {
  Reading reading;
  Shaped shaped; ///< [holding `work_lock`]
  PinfoldStatus status;
  PinfoldError error;
} PlayedLayer;

/// What sounds. Changed with both locks held, so either is enough to read it.
typedef struct {
  PlayedLayer layers[PINFOLD_LAYERS];
  uint32_t present; ///< A bit for each layer that has a filter.
  PinfoldShaping shaping;
  PinfoldLive live;
  uint32_t settings_serial;
  PinfoldStatus status;
  PinfoldError error;
  PinfoldPlan plan;
  PinfoldHealth health;
  PinfoldHealth health_told; ///< What the user last heard of. [holding `work_lock`]
  uint32_t serial;
} Played;

/// The controls of a live player, of which `orders` may lack the newest. [audio thread]
typedef struct {
  PinfoldControls controls;
  PinfoldLive live;
  bool has_room;    ///< The engine has taken them whole.
  bool lacks_level; ///< Work has yet to be told of a move that levels follow.
  bool lacks_remake;
  uint32_t remake_wait, level_wait, rest_wait; ///< In frames.
} Automation;

/// What only the audio thread touches.
typedef struct {
  bool started; ///< Audio has run since the last reset.
  bool holding; ///< The wet signal is silent until `held_for` is served.
  bool metered, is_live;
  bool automates; ///< The automation has something to wait for.
  uint8_t equal_calls;
  uint8_t untimed_calls; ///< Before the next one that reads the clock.
  uint32_t inputs, outputs, rate;
  uint32_t last_frames;
  float dry, wet;
  float gain; ///< The shaping's, where that acts on the stream.
  uint32_t served_seen;
  PinfoldPace pace_seen;
  Channels *channels; ///< NULL without channel controls.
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
  _Atomic float wet_share; ///< The mix control.
  atomic_bool bypass, strict;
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
  Source *requested[PINFOLD_LAYERS]; ///< By the last request that said where files came from.
  Wanted wanted;
  Played played;

  atomic_uint_fast64_t load_asked; ///< `asked`, when that was last for more than upkeep.
  atomic_uint named_layers;        ///< A bit for each layer whose last request named a file.
  atomic_bool reload;
  atomic_bool is_renamed; ///< Files are about to be read, so no control need wait for its turn.
  /// Live controls are made part of the filter, as the player is not live, or plays a slice. That
  /// is trimmed and normalised as the whole matrix is, which only the loader sees.
  atomic_bool bakes;
  atomic_uint block;
  /// The period that was planned for, if another plan has to come from the files; else 0.
  atomic_uint fixed_block;

  Automation automation;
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

/// The same, for work that only keeps up with a live control. [any thread]
void player_ask_upkeep(PinfoldPlayer *player);

/// Makes `orders` known, without asking for work. [audio thread]
void player_post(PinfoldPlayer *player);

/// Whether they are the same but for their shaping. [any thread]
bool controls_agree(const PinfoldControls *a, const PinfoldControls *b);

/// Whether they have each layer read the same channel. [any thread]
bool live_channels_agree(const PinfoldLive *a, const PinfoldLive *b);

/// Brings the audio thread's orders into `wanted`. False for want of memory. [holding `lock`]
bool player_absorb(PinfoldPlayer *player);

/// [holding `work_lock`]
void player_work(PinfoldPlayer *player);

/// Sends a report to the audio thread and gives it; NULL for want of memory. [holding `work_lock`]
const PinfoldReport *player_publish(PinfoldPlayer *player);

/// Publishes, and tells the setup's listeners. [holding `work_lock`]
void player_announce(PinfoldPlayer *player, PinfoldNews news);

#endif
