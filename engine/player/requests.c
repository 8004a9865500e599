// SPDX-License-Identifier: ISC
// Requests from the audio thread and from others, merged in the order in which they were made.
#include "player/player.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

/// More steps than this in one piece of work come from a stuck control, not from a foot.
enum { MAX_STEPS = 1024 };

void player_ask(PinfoldPlayer *player) {
  atomic_fetch_add(&player->asked, 1);
  if (player->setup.own_thread)
    sem_post(&player->wake);
}

static void post_orders(PinfoldPlayer *player) {
  const Orders *orders = &player->orders;
  Orders *slot = &player->order_slots[player->order_box.writing];
  // A knob that turns posts in every call, and most of the room for names is unused.
  memcpy(slot, orders, offsetof(Orders, files));
  for (uint32_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    memcpy(slot->files[i], orders->files[i], strlen(orders->files[i]) + 1);
  mailbox_send(&player->order_box);
}

static void send_orders(PinfoldPlayer *player) {
  post_orders(player);
  player_ask(player);
}

bool pinfold_player_set_file(PinfoldPlayer *player, uint32_t index, const char *path) {
  const size_t length = strnlen(path, PATH_MAX);
  if (index >= PINFOLD_PLAYER_FILES || length == PATH_MAX)
    return false;
  Orders *orders = &player->orders;
  if (index == 0) {
    for (uint32_t i = 1; i < PINFOLD_PLAYER_FILES; i++)
      orders->files[i][0] = '\0';
    orders->steps_before_file = orders->counts.steps;
  }
  if (index == 0 || length > 0)
    atomic_store(&player->names_files, length > 0);
  memcpy(orders->files[index], path, length + 1);
  orders->counts.files[index]++;
  send_orders(player);
  return true;
}

void pinfold_player_step(PinfoldPlayer *player, int32_t steps) {
  if (!atomic_load(&player->names_files))
    return;
  player->orders.counts.steps += steps;
  send_orders(player);
}

void pinfold_player_select(PinfoldPlayer *player, uint32_t number) {
  player->orders.selection = number;
  player->orders.counts.selection++;
  atomic_store(&player->names_files, true);
  send_orders(player);
}

static bool has_settings(const PinfoldSettings *settings, const PinfoldControls *controls) {
  return settings->backend == controls->backend && settings->timing == controls->timing &&
         settings->slack_ms == controls->slack_ms && settings->device == controls->device &&
         settings->precision == controls->precision;
}

static void put_settings(PinfoldSettings *settings, const PinfoldControls *controls) {
  settings->backend = controls->backend;
  settings->timing = controls->timing;
  settings->slack_ms = controls->slack_ms;
  settings->device = controls->device;
  settings->precision = controls->precision;
}

void pinfold_player_set_controls(PinfoldPlayer *player, const PinfoldControls *controls) {
  Orders *orders = &player->orders;
  PinfoldSettings before = {0};
  put_settings(&before, &orders->controls);
  if (has_settings(&before, controls) && controls->layout == orders->controls.layout &&
      shaping_equal(&controls->shaping, &orders->controls.shaping))
    return;
  orders->controls = *controls;
  orders->counts.controls++;
  post_orders(player);
  // With no file they can wait for the work that a file will bring.
  if (atomic_load(&player->names_files))
    player_ask(player);
}

void pinfold_player_reload(PinfoldPlayer *player) {
  atomic_store(&player->reload, true);
  player_ask(player);
}

void player_name(PinfoldPlayer *player, Source *source) {
  Wanted *wanted = &player->wanted;
  source_unref(wanted->source);
  reading_clear(&wanted->given);
  wanted->source = source;
  wanted->changed = true;
}

static bool absorb_files(PinfoldPlayer *player, const Orders *orders) {
  const Source *old = player->wanted.source;
  const bool afresh = orders->counts.files[0] != player->seen.files[0];
  const char *files[PINFOLD_PLAYER_FILES];
  size_t count = 0;
  for (uint32_t i = 0; i < PINFOLD_PLAYER_FILES; i++) {
    const char *kept = i < old->options.file_count ? old->options.files[i] : "";
    files[count] =
        afresh || orders->counts.files[i] != player->seen.files[i] ? orders->files[i] : kept;
    count += *files[count] != '\0';
  }
  // Files that are added one by one stay named, as three of four may not load.
  Source *source = source_with_files(old, files, count, !afresh);
  if (!source)
    return false;
  player_name(player, source);
  // Once more, in case an earlier request cleared it meanwhile.
  if (count)
    atomic_store(&player->names_files, true);
  if (afresh) {
    player->wanted.steps = 0;
    player->seen.steps = orders->steps_before_file;
  }
  return true;
}

static void absorb_controls(Wanted *wanted, const PinfoldControls *controls) {
  wanted->layout = controls->layout;
  wanted->shaping = controls->shaping;
  wanted->settings_serial += !has_settings(&wanted->settings, controls);
  put_settings(&wanted->settings, controls);
  wanted->changed = true;
}

bool player_absorb(PinfoldPlayer *player) {
  const Orders *orders = &player->order_slots[mailbox_newest(&player->order_box)];
  Wanted *wanted = &player->wanted;
  if (memcmp(orders->counts.files, player->seen.files, sizeof player->seen.files) != 0 &&
      !absorb_files(player, orders))
    return false;
  if (orders->counts.controls != player->seen.controls)
    absorb_controls(wanted, &orders->controls);
  if (orders->counts.selection != player->seen.selection) {
    player->selection = orders->selection;
    player->selection_due = true;
  }
  const int64_t steps = wanted->steps + orders->counts.steps - player->seen.steps;
  wanted->steps = MAX(MIN(steps, MAX_STEPS), -MAX_STEPS);
  wanted->reread |= atomic_exchange(&player->reload, false);
  wanted->changed |= wanted->steps != 0 || wanted->reread;
  player->seen = orders->counts;
  return true;
}

static Source *source_of(const PinfoldPlayerSetup *setup, const PinfoldRequest *request) {
  PinfoldIrOptions options = request->options;
  options.rate = setup->rate;
  if (!options.slice_count) {
    options.inputs = setup->inputs;
    options.outputs = setup->outputs;
  }
  return source_new(&options, request->origin, request->keep_name);
}

PinfoldStatus pinfold_player_request(PinfoldPlayer *player, const PinfoldRequest *request,
                                     PinfoldError *why) {
  const PinfoldIrOptions *options = &request->options;
  Source *source = source_of(&player->setup, request);
  pthread_mutex_lock(&player->lock);
  if (!source || !player_absorb(player)) {
    pthread_mutex_unlock(&player->lock);
    source_unref(source);
    pinfold_ir_free(request->loaded);
    return FAIL_NO_MEMORY(why);
  }
  Wanted *wanted = &player->wanted;
  player_name(player, source);
  wanted->steps = 0;
  wanted->reread = false;
  if (request->loaded)
    wanted->given =
        (Reading){source_ref(source), request->loaded, options->layout, options->shaping};
  if (!request->keep_controls) {
    wanted->layout = options->layout;
    wanted->shaping = options->shaping;
  }
  if (request->settings) {
    wanted->settings = *request->settings;
    wanted->settings_serial++;
  }
  atomic_store(&player->names_files, options->file_count > 0);
  if (!player->selecting)
    player_ask(player);
  pthread_mutex_unlock(&player->lock);
  return PINFOLD_OK;
}
