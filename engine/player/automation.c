// SPDX-License-Identifier: ISC
#include "player/automation.h"

#include "base/numbers.h"
#include "ir/blend/design.h"
#include "stream/engine.h"

#include <math.h>
#include <string.h>

enum { REMAKES_PER_SECOND = 4, LEVELS_PER_SECOND = 100, RESTS_PER_SECOND = 4 };

void automation_apply(PinfoldPlayer *player) {
  static const PinfoldShaping no_shaping;
  static const PinfoldLive no_live;
  Automation *automation = &player->automation;
  const bool bakes = atomic_load(&player->bakes);
  const PinfoldShaping shaping =
      shaping_part(bakes ? &no_shaping : &automation->controls.shaping, true);
  const WetSettings wet =
      wet_design(&shaping, bakes ? &no_live : &automation->live, player->audio.rate);
  automation->has_room = engine_set_wet(player->engine, &wet);
  player->audio.gain = powf(10, shaping.gain_db / 20);
}

/// Orders the controls. Unless it is `whole`, what would remake the filter stays as it was.
static void order(PinfoldPlayer *player, bool whole) {
  const Automation *automation = &player->automation;
  Orders *orders = &player->orders;
  const PinfoldLive before = orders->live;
  orders->live = automation->live;
  for (uint32_t l = 0; !whole && l < PINFOLD_LAYERS; l++) {
    const PinfoldLiveId id = PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL);
    pinfold_live_set(&orders->live, id, pinfold_live_get(&before, id));
  }
  if (whole)
    orders->controls = automation->controls;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (pinfold_shaping_is_live(id))
      pinfold_shaping_set(&orders->controls.shaping, id,
                          pinfold_shaping_get(&automation->controls.shaping, id));
  orders->counts.controls++;
  orders->counts.live++;
  player_post(player);
}

/// With no file, orders can wait for the work that a file will bring.
static void ask_if_named(PinfoldPlayer *player, void (*ask)(PinfoldPlayer *)) {
  if (atomic_load(&player->named_layers))
    ask(player);
}

static void pass_on(PinfoldPlayer *player, bool has_moved) {
  Automation *automation = &player->automation;
  Orders *orders = &player->orders;
  const uint32_t rate = player->audio.rate;
  if (!player->audio.started)
    automation->remake_wait = automation->level_wait = automation->rest_wait = 0;
  if (atomic_load(&player->is_renamed) && atomic_exchange(&player->is_renamed, false))
    automation->remake_wait = 0;

  const bool remakes = automation->lacks_remake && automation->remake_wait == 0;
  const bool rests = orders->is_moving && automation->rest_wait == 0;
  const bool levels = rests || (automation->lacks_level && automation->level_wait == 0);
  orders->is_moving = automation->rest_wait > 0;
  if (remakes || (!atomic_load(&player->bakes) && (has_moved || rests)))
    order(player, remakes);
  if (remakes) {
    automation->lacks_remake = false;
    automation->remake_wait = rate / REMAKES_PER_SECOND;
    ask_if_named(player, player_ask);
  }
  if (levels || (has_moved && !automation->has_room)) {
    automation->lacks_level = false;
    automation->level_wait = rate / LEVELS_PER_SECOND;
    ask_if_named(player, player_ask_upkeep);
  }
  player->audio.automates =
      automation->remake_wait || automation->level_wait || automation->rest_wait;
}

void automation_advance(PinfoldPlayer *player, size_t frames) {
  Automation *automation = &player->automation;
  pass_on(player, false);
  automation->remake_wait -= (uint32_t)MIN(frames, automation->remake_wait);
  automation->level_wait -= (uint32_t)MIN(frames, automation->level_wait);
  automation->rest_wait -= (uint32_t)MIN(frames, automation->rest_wait);
}

void automation_restart(PinfoldPlayer *player) {
  Automation *automation = &player->automation;
  automation->remake_wait = automation->level_wait = automation->rest_wait = 0;
  pass_on(player, false);
  automation->remake_wait = automation->level_wait = 0;
}

static bool needs_remake(const PinfoldPlayer *player) {
  const Automation *now = &player->automation;
  const Orders *ordered = &player->orders;
  const PinfoldShaping fixed = shaping_part(&now->controls.shaping, false);
  const PinfoldShaping fixed_before = shaping_part(&ordered->controls.shaping, false);
  return atomic_load(&player->bakes) || !controls_agree(&now->controls, &ordered->controls) ||
         !shaping_equal(&fixed, &fixed_before) || !live_channels_agree(&now->live, &ordered->live);
}

static void follow_move(PinfoldPlayer *player) {
  player->automation.lacks_remake = needs_remake(player);
  automation_apply(player);
  pass_on(player, true);
}

void pinfold_player_set_controls(PinfoldPlayer *player, const PinfoldControls *controls) {
  Automation *automation = &player->automation;
  const PinfoldShaping *now = &controls->shaping, *before = &automation->controls.shaping;
  if (controls_agree(controls, &automation->controls) && shaping_equal(now, before))
    return;
  const bool has_other_tone = now->low_cut_hz != before->low_cut_hz ||
                              now->high_cut_hz != before->high_cut_hz ||
                              now->width_percent != before->width_percent;
  if (levels_follow(now) && (has_other_tone || now->predelay_ms != before->predelay_ms)) {
    automation->lacks_level |= has_other_tone || !player->audio.started;
    automation->rest_wait = player->audio.rate / RESTS_PER_SECOND;
  }
  automation->controls = *controls;
  if (player->audio.is_live) {
    follow_move(player);
    return;
  }
  player->orders.controls = *controls;
  player->orders.counts.controls++;
  player_post(player);
  ask_if_named(player, player_ask);
}

void pinfold_player_set_live(PinfoldPlayer *player, const PinfoldLive *live) {
  if (memcmp(live, &player->automation.live, sizeof *live) == 0)
    return;
  player->automation.live = *live;
  atomic_store(&player->wet_share, pinfold_live_get(live, PINFOLD_LIVE_MIX) / 100);
  if (player->audio.is_live) {
    follow_move(player);
    return;
  }
  player->orders.live = *live;
  player->orders.counts.live++;
  player_post(player);
  ask_if_named(player, player_ask);
}
