// SPDX-License-Identifier: ISC
// Requests from the audio thread and from others, merged in the order in which they were made.
#include "player/player.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/blend/design.h"

#include <string.h>

/// More steps than this in one piece of work come from a stuck control, not from a foot.
enum { MAX_STEPS = 1024 };

void player_ask_upkeep(PinfoldPlayer *player) {
  atomic_fetch_add(&player->asked, 1);
  if (player->setup.own_thread)
    sem_post(&player->wake);
}

void player_ask(PinfoldPlayer *player) {
  atomic_store(&player->load_asked, atomic_fetch_add(&player->asked, 1) + 1);
  if (player->setup.own_thread)
    sem_post(&player->wake);
}

static void note_named(PinfoldPlayer *player, uint32_t layer, bool is_named) {
  atomic_store(&player->is_renamed, true);
  if (is_named)
    atomic_fetch_or(&player->named_layers, 1U << layer);
  else
    atomic_fetch_and(&player->named_layers, ~(1U << layer));
}

void player_post(PinfoldPlayer *player) {
  const Orders *orders = &player->orders;
  Orders *slot = &player->order_slots[player->order_box.writing];
  // A knob that turns posts in every call, and most of the room for names is unused.
  memcpy(slot, orders, offsetof(Orders, files));
  for (uint32_t i = 0; i < ORDERED_FILES; i++)
    memcpy(slot->files[i], orders->files[i], strlen(orders->files[i]) + 1);
  mailbox_send(&player->order_box);
}

/// A file is read with the newest controls, even those that were waiting for their turn.
static void send_orders(PinfoldPlayer *player) {
  Automation *automation = &player->automation;
  if (automation->lacks_remake) {
    player->orders.controls = automation->controls;
    player->orders.live = automation->live;
    player->orders.counts.controls++;
    player->orders.counts.live++;
    automation->lacks_remake = false;
  }
  player_post(player);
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
    note_named(player, 0, length > 0);
  memcpy(orders->files[index], path, length + 1);
  orders->counts.files[index]++;
  send_orders(player);
  return true;
}

static uint32_t file_of_layer(uint32_t layer) {
  return PINFOLD_PLAYER_FILES + layer - 1;
}

bool pinfold_player_set_layer(PinfoldPlayer *player, uint32_t layer, const char *path) {
  if (layer == 0)
    return pinfold_player_set_file(player, 0, path);
  const size_t length = strnlen(path, PATH_MAX);
  if (layer >= PINFOLD_LAYERS || length == PATH_MAX)
    return false;
  note_named(player, layer, length > 0);
  memcpy(player->orders.files[file_of_layer(layer)], path, length + 1);
  player->orders.counts.files[file_of_layer(layer)]++;
  send_orders(player);
  return true;
}

void pinfold_player_step(PinfoldPlayer *player, int32_t steps) {
  if (!(atomic_load(&player->named_layers) & 1))
    return;
  player->orders.counts.steps += steps;
  send_orders(player);
}

void pinfold_player_select(PinfoldPlayer *player, uint32_t number) {
  player->orders.selection = number;
  player->orders.counts.selection++;
  note_named(player, 0, true);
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

bool controls_agree(const PinfoldControls *a, const PinfoldControls *b) {
  return a->layout == b->layout && a->latency == b->latency && a->backend == b->backend &&
         a->timing == b->timing && a->slack_ms == b->slack_ms && a->device == b->device &&
         a->precision == b->precision && a->moves == b->moves &&
         a->interpolation == b->interpolation;
}

bool live_channels_agree(const PinfoldLive *a, const PinfoldLive *b) {
  bool agree = true;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldLiveId id = PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL);
    agree = agree && pinfold_live_get(a, id) == pinfold_live_get(b, id);
  }
  return agree;
}

void pinfold_player_reload(PinfoldPlayer *player) {
  atomic_store(&player->reload, true);
  player_ask(player);
}

/// Puts `source`, which it takes over, in place of the one that is wanted.
static void name_layer(PinfoldPlayer *player, uint32_t l, Source *source) {
  WantedLayer *layer = &player->wanted.layers[l];
  source_unref(layer->source);
  reading_clear(&layer->given);
  layer->source = source;
  player->wanted.changed = player->wanted.is_renamed = true;
}

/// Undo names a file of a restored session by its path alone, and must find it as it was restored.
static Source *restored_source(const PinfoldPlayer *player, uint32_t l, const char *path) {
  const Source *source = player->requested[l];
  if (!source || source->options.file_count != 1)
    return NULL;
  const PinfoldIrOptions *options = &source->options;
  bool is_same = strcmp(options->files[0], path) == 0;
  for (size_t i = 0; i < options->moved_count; i++)
    is_same = is_same || (strcmp(options->moved[i].name, options->files[0]) == 0 &&
                          strcmp(options->moved[i].path, path) == 0);
  return is_same ? source_new(options, source->origin, false) : NULL;
}

static bool name_files(PinfoldPlayer *player, uint32_t l, const char *const *files, size_t count,
                       bool keep_name) {
  Source *source = count == 1 && !keep_name ? restored_source(player, l, files[0]) : NULL;
  if (!source)
    source = source_with_files(player->wanted.layers[l].source, files, count, keep_name);
  if (!source)
    return false;
  name_layer(player, l, source);
  // Once more, in case an earlier request cleared it meanwhile.
  if (count)
    atomic_fetch_or(&player->named_layers, 1U << l);
  return true;
}

static bool absorb_first_layer(PinfoldPlayer *player, const Orders *orders) {
  const Source *old = player->wanted.layers[0].source;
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
  if (!name_files(player, 0, files, count, !afresh))
    return false;
  if (afresh) {
    player->wanted.layers[0].steps = 0;
    player->seen.steps = orders->steps_before_file;
  }
  return true;
}

static bool absorb_files(PinfoldPlayer *player, const Orders *orders) {
  const uint32_t *counts = orders->counts.files, *seen = player->seen.files;
  bool is_done = memcmp(counts, seen, PINFOLD_PLAYER_FILES * sizeof *seen) == 0 ||
                 absorb_first_layer(player, orders);
  for (uint32_t l = 1; is_done && l < PINFOLD_LAYERS; l++) {
    const char *file = orders->files[file_of_layer(l)];
    if (counts[file_of_layer(l)] != seen[file_of_layer(l)])
      is_done = name_files(player, l, &file, *file != '\0', false);
  }
  return is_done;
}

static void absorb_controls(PinfoldPlayer *player, const PinfoldControls *controls) {
  Wanted *wanted = &player->wanted;
  const PinfoldShaping fixed = shaping_part(&controls->shaping, false);
  const PinfoldShaping fixed_before = shaping_part(&wanted->shaping, false);
  const bool has_other_settings = !has_settings(&wanted->settings, controls);
  wanted->changed |= atomic_load(&player->bakes) || has_other_settings ||
                     wanted->layout != controls->layout || wanted->latency != controls->latency ||
                     !shaping_equal(&fixed, &fixed_before);
  const bool moves = controls->moves, interpolates = controls->interpolation;
  wanted->changed |= wanted->moves != moves || wanted->interpolates != interpolates;
  wanted->moves = moves;
  wanted->interpolates = interpolates;
  wanted->layout = controls->layout;
  wanted->latency = controls->latency;
  wanted->shaping = controls->shaping;
  wanted->settings_serial += has_other_settings;
  put_settings(&wanted->settings, controls);
}

bool player_absorb(PinfoldPlayer *player) {
  const Orders *orders = &player->order_slots[mailbox_newest(&player->order_box)];
  Wanted *wanted = &player->wanted;
  if (!absorb_files(player, orders))
    return false;
  if (orders->counts.controls != player->seen.controls)
    absorb_controls(player, &orders->controls);
  if (orders->counts.live != player->seen.live) {
    wanted->changed |=
        atomic_load(&player->bakes) || !live_channels_agree(&wanted->live, &orders->live);
    wanted->live = orders->live;
  }
  wanted->is_moving = orders->is_moving;
  const bool strict = atomic_load(&player->strict);
  wanted->changed |= strict != wanted->strict;
  wanted->strict = strict;
  if (orders->counts.selection != player->seen.selection) {
    player->selection = orders->selection;
    player->selection_due = true;
  }
  WantedLayer *first = wanted->layers;
  const int64_t steps = first->steps + orders->counts.steps - player->seen.steps;
  first->steps = MAX(MIN(steps, MAX_STEPS), -MAX_STEPS);
  const bool reload = atomic_exchange(&player->reload, false);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    wanted->layers[l].reread |= reload;
  wanted->changed |= first->steps != 0 || reload;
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

static void take_controls(PinfoldPlayer *player, const PinfoldRequest *request) {
  Wanted *wanted = &player->wanted;
  wanted->layout = request->options.layout;
  wanted->latency = request->options.latency;
  wanted->shaping = request->options.shaping;
  wanted->live = request->live ? *request->live : (PinfoldLive){0};
  atomic_store(&player->wet_share, pinfold_live_get(&wanted->live, PINFOLD_LIVE_MIX) / 100);
}

/// Takes over `source`. [holding `lock`]
static void take_request(PinfoldPlayer *player, const PinfoldRequest *request, Source *source) {
  const PinfoldIrOptions *options = &request->options;
  const uint32_t l = request->layer;
  WantedLayer *layer = &player->wanted.layers[l];
  name_layer(player, l, source);
  layer->steps = 0;
  layer->reread = false;
  if (request->loaded)
    layer->given = (Reading){
        source_ref(source),
        request->loaded,
        {options->layout, options->channel, options->latency, .shaping = options->shaping}};
  source_unref(player->requested[l]);
  player->requested[l] = *source->origin || options->moved_count ? source_ref(source) : NULL;
  if (l == 0)
    atomic_store(&player->bakes, !player->setup.live || options->slice_count);
  if (!request->keep_controls && !player->setup.live)
    take_controls(player, request);
  if (request->settings) {
    player->wanted.settings = *request->settings;
    player->wanted.settings_serial++;
  }
  note_named(player, l, options->file_count > 0);
}

PinfoldStatus pinfold_player_request(PinfoldPlayer *player, const PinfoldRequest *request,
                                     PinfoldError *why) {
  if (request->layer >= PINFOLD_LAYERS) {
    pinfold_ir_free(request->loaded);
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "there are only %u layers", PINFOLD_LAYERS);
  }
  Source *source = source_of(&player->setup, request);
  pthread_mutex_lock(&player->lock);
  if (!source || !player_absorb(player)) {
    pthread_mutex_unlock(&player->lock);
    source_unref(source);
    pinfold_ir_free(request->loaded);
    return FAIL_NO_MEMORY(why);
  }
  take_request(player, request, source);
  if (!player->selecting)
    player_ask(player);
  pthread_mutex_unlock(&player->lock);
  return PINFOLD_OK;
}
