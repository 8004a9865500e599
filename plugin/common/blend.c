// SPDX-License-Identifier: ISC
#include "common/blend.h"

#include "base/error.h"
#include "common/flags.h"

#include <sys/param.h>

static const PinfoldShaping no_shaping;

static float control_of(const Blend *blend, uint32_t layer, PinfoldLayerControl control) {
  return pinfold_live_get(&blend->live, PINFOLD_LIVE_LAYER(layer, control));
}

static bool pans(const Blend *blend) {
  bool any = false;
  for (uint32_t l = 0; l <= blend->last; l++)
    any |= control_of(blend, l, PINFOLD_LAYER_PAN) != 0;
  return any;
}

bool blend_changes_reverb(const PinfoldIrOptions *options) {
  const PinfoldShaping *shaping = &options->shaping;
  return shaping->reverb_time_ms != 0 || shaping->reverb_lows_percent != 0 ||
         shaping->reverb_highs_percent != 0;
}

bool blend_add(Blend *blend, const char *file, PinfoldError *why) {
  if (blend->last == PINFOLD_LAYERS - 1)
    return flag_error(why, "there are at most %u layers, the first included", PINFOLD_LAYERS);
  blend->files[++blend->last] = file;
  return *file || flag_error(why, "the name is empty");
}

bool blend_check(const Blend *blend, const PinfoldIrOptions *options, PinfoldError *why) {
  if (blend->aligns[0] && !blend->last)
    return flag_error(why, "blend-delay auto needs a second layer");
  if (pans(blend) && options->slice_count)
    return flag_error(why, "blend-pan needs both outputs, and so no slice");
  if (blend->strict && pinfold_live_get(&blend->live, PINFOLD_LIVE_MIX) < 100)
    return flag_error(why, "strict refuses the dry signal of a mix below 100");
  return true;
}

PinfoldIrOptions blend_layer_options(const Blend *blend, const PinfoldIrOptions *options,
                                     uint32_t layer) {
  PinfoldIrOptions own = *options;
  if (layer > 0) {
    own.files = &blend->files[layer];
    own.file_count = blend->files[layer] != NULL;
  }
  return own;
}

static PinfoldStatus load_layer(const Blend *blend, const PinfoldIrOptions *options, uint32_t l,
                                Blended *blended, PinfoldError *why) {
  PinfoldIrOptions own = blend_layer_options(blend, options, l);
  PinfoldIr *earlier = blended->layers[l];
  own.channel = (uint32_t)control_of(blend, l, PINFOLD_LAYER_CHANNEL);
  own.earlier = earlier;
  blended->layers[l] = NULL;
  const PinfoldStatus status = pinfold_ir_load(&own, &blended->layers[l], why);
  pinfold_ir_free(earlier);
  return status;
}

/// Mono and stereo files go together. In a larger matrix, a file of another shape is a mistake.
static PinfoldStatus fit_layers(const Blend *blend, PinfoldIrOptions *options, Blended *blended,
                                PinfoldError *why) {
  options->outputs = pans(blend) ? 2 : 1;
  for (uint32_t l = 0; l <= blend->last; l++) {
    options->inputs = MAX(options->inputs, pinfold_filter_inputs(blended->layers[l]->filter));
    options->outputs = MAX(options->outputs, blended->layers[l]->all_outputs);
  }
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; !status && l <= blend->last; l++) {
    const PinfoldIr *ir = blended->layers[l];
    const char *name = blend_layer_options(blend, options, l).files[0];
    const uint32_t inputs = pinfold_filter_inputs(ir->filter);
    if (pans(blend) && options->outputs > 2)
      return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: panning is for two outputs, and there are %u", name,
                  options->outputs);
    if (inputs == options->inputs && ir->all_outputs == options->outputs)
      continue;
    if (blend->strict || options->outputs > 2)
      return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is %ux%u, but the blend is %ux%u", name, inputs,
                  ir->all_outputs, options->inputs, options->outputs);
    status = load_layer(blend, options, l, blended, why);
  }
  return status;
}

static void get_filters(const Blended *blended, PinfoldFilter *filters[PINFOLD_LAYERS]) {
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    filters[l] = blended->layers[l] ? blended->layers[l]->filter : NULL;
}

static PinfoldStatus align_layers(const Blend *blend, const PinfoldIrOptions *options,
                                  Blended *blended, PinfoldError *why) {
  PinfoldFilter *filters[PINFOLD_LAYERS];
  get_filters(blended, filters);
  for (uint32_t l = 0; l <= blend->last; l++) {
    PinfoldError cause;
    const PinfoldStatus status =
        blend->aligns[l]
            ? pinfold_align(filters, blended->is_shaped ? &no_shaping : &options->shaping, l,
                            &blended->live, &cause)
            : PINFOLD_OK;
    if (status)
      return FAIL(why, status, "%s: %s", blend_layer_options(blend, options, l).files[0],
                  cause.message);
    if (control_of(blend, l, PINFOLD_LAYER_INVERT) != 0)
      pinfold_live_set(&blended->live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_INVERT), 1);
  }
  return PINFOLD_OK;
}

PinfoldStatus blend_load(const Blend *blend, const PinfoldIrOptions *options, bool is_live,
                         Blended *blended, PinfoldError *why) {
  // Only the loader can shape a slice as the whole. For one layer it also needs less memory.
  const bool is_alone = !is_live && !blend->last && !pans(blend) && !blend_changes_reverb(options);
  *blended = (Blended){.live = blend->live, .is_shaped = is_alone || options->slice_count};
  PinfoldIrOptions all = *options;
  if (!blended->is_shaped)
    all.shaping = no_shaping;
  for (uint32_t l = 0; l <= blend->last; l++) {
    const PinfoldStatus status = load_layer(blend, &all, l, blended, why);
    if (status)
      return status;
    all.rate = pinfold_filter_rate(blended->layers[0]->filter);
  }
  const PinfoldStatus status =
      options->outputs ? PINFOLD_OK : fit_layers(blend, &all, blended, why);
  return status ? status : align_layers(blend, options, blended, why);
}

PinfoldStatus blend_filter(const Blended *blended, const PinfoldIrOptions *options,
                           PinfoldFilter **filter, PinfoldError *why) {
  PinfoldFilter *filters[PINFOLD_LAYERS];
  get_filters(blended, filters);
  PinfoldError cause;
  const PinfoldStatus status =
      pinfold_blend(filters, blended->is_shaped ? &no_shaping : &options->shaping, &blended->live,
                    filter, &cause);
  return status ? FAIL(why, status, "%s: %s", options->files[0], cause.message) : PINFOLD_OK;
}

void blend_clear(Blended *blended) {
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    pinfold_ir_free(blended->layers[l]);
  *blended = (Blended){0};
}
