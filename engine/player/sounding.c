// SPDX-License-Identifier: ISC
#include "player/sounding.h"

#include "ir/blend/design.h"
#include "ir/blend/layers.h"
#include "stream/engine.h"

static const PinfoldShaping no_shaping;

static PinfoldStatus load_baked(PinfoldPlayer *player, const Readings *readings,
                                const Wanted *wanted, const PinfoldSettings *settings,
                                PinfoldError *why) {
  PinfoldFilter *layers[PINFOLD_LAYERS] = {0}, *filter = NULL;
  const PinfoldShaping *shaping = &wanted->shaping;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const Reading *reading = readings->layers[l];
    layers[l] = reading->ir ? reading->ir->filter : NULL;
    if (layers[l] && !shaping_equal(&reading->options.shaping, &no_shaping))
      shaping = &no_shaping;
  }
  PinfoldStatus status = layers_present(layers)
                             ? pinfold_blend(layers, shaping, &wanted->live, &filter, why)
                             : PINFOLD_OK;
  if (!status)
    status = pinfold_load(player->engine, filter, settings, why);
  pinfold_filter_unref(filter);
  return status;
}

/// A layer that has not changed is not shaped again.
static PinfoldStatus shape_layer(const Played *played, uint32_t l, const Reading *reading,
                                 const PinfoldShaping *fixed, Shaped *shaped, PinfoldError *why) {
  const PlayedLayer *old = &played->layers[l];
  const PinfoldShaping fixed_before = shaping_part(&played->shaping, false);
  if (reading != &old->reading || !old->shaped.filter || !shaping_equal(fixed, &fixed_before))
    return pinfold_shape(reading->ir->filter, fixed, &shaped->filter, why);
  *shaped = old->shaped;
  shaped->leveller.survey = NULL;
  pinfold_filter_ref(shaped->filter);
  return PINFOLD_OK;
}

static PinfoldStatus reserve(PinfoldPlayer *player, const Wanted *wanted, const Layering *layering,
                             PinfoldError *why) {
  const PinfoldShaping live = shaping_part(&wanted->shaping, true);
  const WetSettings wet = wet_design(&live, &wanted->live, player->setup.rate);
  return engine_reserve_wet(player->engine, &wet, layering, why);
}

static PinfoldStatus load_layers(PinfoldPlayer *player, const Readings *readings,
                                 const Wanted *wanted, const PinfoldSettings *settings,
                                 Shaped shaped[PINFOLD_LAYERS], PinfoldError *why) {
  const PinfoldShaping fixed = shaping_part(&wanted->shaping, false);
  PinfoldFilter *layers[PINFOLD_LAYERS] = {0}, *stack = NULL;
  Layering layering = ONE_LAYER;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; !status && l < PINFOLD_LAYERS; l++) {
    if (!readings->layers[l]->ir)
      continue;
    status = shape_layer(&player->played, l, readings->layers[l], &fixed, &shaped[l], why);
    layers[l] = shaped[l].filter;
    if (!status)
      status = leveller_gain(&shaped[l].leveller, layers[l], &wanted->shaping, !wanted->is_moving,
                             &layering.levels[l], why);
  }
  if (!status && layers_present(layers)) {
    layering.present = layers_present(layers);
    status = layers_stack(layers, &stack, why);
  }
  if (!status)
    status = reserve(player, wanted, &layering, why);
  if (!status)
    status = engine_load_layers(player->engine, stack, &layering, settings, why);
  pinfold_filter_unref(stack);
  return status;
}

PinfoldStatus player_sound(PinfoldPlayer *player, const Readings *readings, const Wanted *wanted,
                           uint32_t block, PinfoldError *why) {
  PinfoldSettings settings = wanted->settings;
  settings.backend = settings.backend ? settings.backend : player->auto_backend;
  settings.timing = settings.timing ? settings.timing : player->auto_timing;
  settings.block = block;
  Shaped shaped[PINFOLD_LAYERS] = {0};
  const PinfoldStatus status = wanted->bakes
                                   ? load_baked(player, readings, wanted, &settings, why)
                                   : load_layers(player, readings, wanted, &settings, shaped, why);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    Shaped *kept = &player->played.layers[l].shaped;
    shaped_clear(status ? &shaped[l] : kept);
    if (!status)
      *kept = shaped[l];
  }
  return status;
}

PinfoldStatus player_keep_up(PinfoldPlayer *player, const Wanted *wanted, PinfoldError *why) {
  Played *played = &player->played;
  if (wanted->bakes || !played->present)
    return PINFOLD_OK;
  PinfoldShaping shaping = wanted->shaping;
  shaping.normalise = played->shaping.normalise;
  Layering layering = ONE_LAYER;
  layering.present = played->present;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; !status && l < PINFOLD_LAYERS; l++) {
    Shaped *shaped = &played->layers[l].shaped;
    if (shaped->filter)
      status = leveller_gain(&shaped->leveller, shaped->filter, &shaping, !wanted->is_moving,
                             &layering.levels[l], why);
  }
  if (!status)
    status = reserve(player, wanted, &layering, why);
  if (!status && levels_follow(&shaping))
    engine_set_levels(player->engine, layering.levels);
  return status;
}
