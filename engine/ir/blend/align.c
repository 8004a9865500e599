// SPDX-License-Identifier: ISC
// Finds the delay and polarity at which two layers agree best: the extreme of their
// cross-correlation, over the sound that follows the first one's onset.
#include <pinfold/live.h>

#include "base/error.h"
#include "base/samples.h"
#include "ir/blend/layers.h"
#include "lane/filter.h"
#include "stream/wet/delay.h"
#include "stream/wet/settings.h"

#include <math.h>
#include <stdlib.h>

enum { COMPARED_MS = 50, STEPS_PER_FRAME = 200 };
#define ONSET_BELOW_PEAK 0.1F

/// A layer's paths as one response, as a listener in the middle hears a mono source.
static PinfoldStatus read_sum(const PinfoldFilter *stack, uint32_t first_output, uint32_t outputs,
                              int64_t first, size_t count, float *sum, PinfoldError *why) {
  float *taps = malloc(count * sizeof *taps);
  PinfoldStatus status = taps ? PINFOLD_OK : FAIL_NO_MEMORY(why);
  for (uint32_t cell = 0; !status && cell < stack->inputs * outputs; cell++) {
    const uint32_t response =
        filter_response_of(stack, cell / outputs, first_output + cell % outputs);
    if (response == NO_RESPONSE)
      continue;
    status = filter_read_response(stack, response, first, count, taps, why);
    for (size_t i = 0; !status && i < count; i++)
      sum[i] += taps[i];
  }
  free(taps);
  return status;
}

/// The place of the largest magnitude, between its neighbours, and the value there.
static double find_extreme(const double *values, size_t count, double *extreme) {
  const size_t edge = MOST_INTERPOLATOR_TAPS;
  size_t best = edge;
  for (size_t k = edge; k < count - edge; k++)
    if (fabs(values[k]) > fabs(values[best]))
      best = k;
  double place = (double)best;
  *extreme = values[best];
  for (int step = -STEPS_PER_FRAME; step <= STEPS_PER_FRAME; step++) {
    const double at = (double)best + (double)step / STEPS_PER_FRAME;
    Interpolator interpolator;
    interpolator_design(&interpolator, at);
    double value = 0;
    for (uint32_t k = 0; k < interpolator.count; k++)
      value += interpolator.taps[k] * values[interpolator.first + k];
    if (fabs(value) > fabs(*extreme) * (1 + 1e-7)) {
      *extreme = value;
      place = at;
    }
  }
  return place;
}

typedef struct {
  double frames; ///< By which the layer comes after the reference.
  bool is_inverted;
} Offset;

/// Each has `margin` zeros before and after its `length` taps.
typedef struct {
  float *reference, *layer;
  size_t length, margin, compared;
} Pair;

static PinfoldStatus correlate(const Pair *pair, Offset *offset, PinfoldError *why) {
  const size_t all = pair->length + 2 * pair->margin;
  const size_t onset = samples_onset(pair->reference, all, ONSET_BELOW_PEAK);
  const size_t other = samples_onset(pair->layer, all, ONSET_BELOW_PEAK);
  if (onset == all || other == all)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a layer that is silent cannot be aligned");
  // Only as far as a reflection could be taken for the direct sound.
  const size_t before = pair->compared / 5, reach = before + MOST_INTERPOLATOR_TAPS;
  double *values = calloc(2 * reach + 1, sizeof *values);
  if (!values)
    return FAIL_NO_MEMORY(why);
  for (size_t k = 0; k <= 2 * reach; k++) {
    const float *a = pair->reference + onset - before,
                *b = pair->layer + other - before + k - reach;
    for (size_t i = 0; i < before + pair->compared; i++)
      values[k] += (double)a[i] * b[i];
  }
  double extreme;
  const double place = find_extreme(values, 2 * reach + 1, &extreme);
  *offset = (Offset){(double)other - (double)onset + place - (double)reach, extreme < 0};
  free(values);
  return PINFOLD_OK;
}

static PinfoldStatus measure_offset(const PinfoldFilter *stack, uint32_t present,
                                    uint32_t reference, uint32_t layer, Offset *offset,
                                    PinfoldError *why) {
  const uint32_t outputs = stack->outputs / (uint32_t)__builtin_popcount(present);
  const size_t compared = (size_t)stack->rate * COMPARED_MS / 1000;
  Pair pair = {.length = pinfold_filter_length(stack),
               .margin = 2 * compared + MOST_INTERPOLATOR_TAPS,
               .compared = compared};
  const size_t all = pair.length + 2 * pair.margin;
  pair.reference = calloc(2 * all, sizeof(float));
  if (!pair.reference)
    return FAIL_NO_MEMORY(why);
  pair.layer = pair.reference + all;
  PinfoldStatus status = read_sum(stack, stack_output(present, reference, outputs), outputs,
                                  -(int64_t)pair.margin, all, pair.reference, why);
  if (!status)
    status = read_sum(stack, stack_output(present, layer, outputs), outputs, -(int64_t)pair.margin,
                      all, pair.layer, why);
  if (!status)
    status = correlate(&pair, offset, why);
  free(pair.reference);
  return status;
}

PinfoldStatus pinfold_align(PinfoldFilter *const layers[PINFOLD_LAYERS],
                            const PinfoldShaping *shaping, uint32_t layer, PinfoldLive *live,
                            PinfoldError *why) {
  const uint32_t present = layers_present(layers);
  if (layer >= PINFOLD_LAYERS || !layers[layer] || present == 1U << layer)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "aligning takes two layers with a file");
  const uint32_t reference = (uint32_t)__builtin_ctz(present & ~(1U << layer));
  PinfoldFilter *stack;
  Offset offset = {0};
  PinfoldStatus status = layers_shape(layers, shaping, &stack, NULL, why);
  if (!status)
    status = measure_offset(stack, present, reference, layer, &offset, why);
  pinfold_filter_unref(stack);
  if (status)
    return status;
  const double delay_ms =
      pinfold_live_get(live, PINFOLD_LIVE_LAYER(reference, PINFOLD_LAYER_DELAY)) -
      offset.frames * 1000 / layers[layer]->rate;
  if (fabs(delay_ms) > LAYER_DELAY_MS)
    return FAIL(
        why, PINFOLD_BAD_ARGUMENT,
        "layer %u would need a delay of %.1f ms, and the limit is %d: trim the layers first",
        layer + 1, delay_ms, LAYER_DELAY_MS);
  const bool inverts =
      pinfold_live_get(live, PINFOLD_LIVE_LAYER(reference, PINFOLD_LAYER_INVERT)) != 0;
  pinfold_live_set(live, PINFOLD_LIVE_LAYER(layer, PINFOLD_LAYER_DELAY), (float)delay_ms);
  pinfold_live_set(live, PINFOLD_LIVE_LAYER(layer, PINFOLD_LAYER_INVERT),
                   inverts != offset.is_inverted ? 1.0F : 0.0F);
  return PINFOLD_OK;
}
