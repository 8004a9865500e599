// SPDX-License-Identifier: ISC
// A player's life: its making, its first settings, its own thread and its end.
#include "player/player.h"

#include "base/error.h"
#include "base/samples.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "plan/settings.h"
#include "stream/engine.h"

#include <stdlib.h>
#include <string.h>

static void *serve(void *context) {
  PinfoldPlayer *player = context;
  // Its maker may have real-time priority.
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
  while (!atomic_load(&player->quit)) {
    if (sem_wait(&player->wake) == 0 && !atomic_load(&player->quit))
      (void)pinfold_player_work(player, NULL);
  }
  return NULL;
}

static PinfoldStatus start_thread(PinfoldPlayer *player, PinfoldError *why) {
  player->has_thread = thread_start(&player->thread, "pinfold-load", serve, player);
  if (!player->has_thread)
    return FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
  return PINFOLD_OK;
}

/// A wrong PINFOLD_LATE is left for the engine to refuse, when it loads.
static bool is_told_to_drop(PinfoldSettings settings) {
  if (settings.late == PINFOLD_LATE_AUTO)
    (void)settings_from_environment(&settings, PINFOLD_SETTING_LATE, NULL);
  return settings.late == PINFOLD_LATE_DROP;
}

static void read_setting(PinfoldPlayer *player, PinfoldSettings *settings, PinfoldSettingId id) {
  const PinfoldStatus status = settings_from_environment(settings, id, &player->played.error);
  if (status) {
    player->played.status = status;
    player_announce(player, PINFOLD_NEWS_FAILED);
  }
}

static PinfoldStatus read_environment(PinfoldPlayer *player, PinfoldError *why) {
  PinfoldSettings settings = {0};
  read_setting(player, &settings, PINFOLD_SETTING_BACKEND);
  read_setting(player, &settings, PINFOLD_SETTING_TIMING);
  player->auto_backend = settings.backend;
  player->auto_timing = settings.timing;
  const char *file = secure_getenv("PINFOLD_IR");
  if (!file || !*file)
    return PINFOLD_OK;
  const PinfoldRequest request = {.options = {.files = &file, .file_count = 1}};
  const PinfoldStatus status = pinfold_player_request(player, &request, why);
  if (!status)
    (void)pinfold_player_work(player, NULL);
  return status;
}

static PinfoldStatus start(PinfoldPlayer *player, PinfoldError *why) {
  const PinfoldPlayerSetup *setup = &player->setup;
  PinfoldStatus status =
      pinfold_engine_new(setup->inputs, setup->outputs, setup->rate, &player->engine, why);
  if (status)
    return status;
  const PinfoldIrOptions no_files = {
      .inputs = setup->inputs, .outputs = setup->outputs, .rate = setup->rate};
  Source *empty = source_new(&no_files, NULL, false);
  if (!empty)
    return FAIL_NO_MEMORY(why);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    player->wanted.layers[l].source = source_ref(empty);
  source_unref(empty);
  if (setup->channel_controls)
    player->audio.channels = channels_new(setup->inputs, setup->outputs, setup->rate);
  if ((setup->channel_controls && !player->audio.channels) || !player_publish(player))
    return FAIL_NO_MEMORY(why);
  if (setup->environment)
    status = read_environment(player, why);
  return !status && setup->own_thread ? start_thread(player, why) : status;
}

PinfoldStatus pinfold_player_new(const PinfoldPlayerSetup *setup, PinfoldPlayer **player,
                                 PinfoldError *why) {
  *player = NULL;
  PinfoldPlayer *made = touched_new(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->setup = *setup;
  made->wanted.settings = setup->settings;
  made->told_to_drop = is_told_to_drop(setup->settings);
  made->audio = (Audio){.metered = !setup->no_meters,
                        .is_live = setup->live,
                        .inputs = setup->inputs,
                        .outputs = setup->outputs,
                        .rate = setup->rate,
                        .wet = 1.0F,
                        .gain = 1.0F};
  atomic_init(&made->wet_share, 1.0F);
  atomic_init(&made->bakes, !setup->live);
  atomic_init(&made->wet, 1.0F);
  atomic_init(&made->passing, true);
  pthread_mutex_init(&made->work_lock, NULL);
  pthread_mutex_init(&made->lock, NULL);
  sem_init(&made->wake, 0, 0);
  mailbox_init(&made->order_box);
  mailbox_init(&made->report_box);
  const PinfoldStatus status = start(made, why);
  if (status)
    pinfold_player_free(made);
  else
    *player = made;
  return status;
}

void pinfold_player_free(PinfoldPlayer *player) {
  if (!player || (player->engine && engine_is_inherited(player->engine)))
    return;
  if (player->has_thread) {
    atomic_store(&player->quit, true);
    sem_post(&player->wake);
    pthread_join(player->thread, NULL);
  }
  pinfold_engine_free(player->engine);
  channels_free(player->audio.channels);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    reading_clear(&player->played.layers[l].reading);
    shaped_clear(&player->played.layers[l].shaped);
    reading_clear(&player->wanted.layers[l].given);
    source_unref(player->wanted.layers[l].source);
    source_unref(player->requested[l]);
  }
  for (unsigned slot = 0; slot < MAILBOX_SLOTS; slot++)
    pinfold_report_free(player->reports[slot]);
  sem_destroy(&player->wake);
  pthread_mutex_destroy(&player->lock);
  pthread_mutex_destroy(&player->work_lock);
  free(player);
}

PinfoldEngine *pinfold_player_engine(PinfoldPlayer *player) {
  return player->engine;
}
