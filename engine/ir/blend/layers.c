// SPDX-License-Identifier: ISC
#include "ir/blend/layers.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/blend/design.h"
#include "ir/blend/leveller.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/lag.h"

#include <stdlib.h>

uint32_t layers_present(PinfoldFilter *const layers[PINFOLD_LAYERS]) {
  uint32_t present = 0;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    present |= (uint32_t)(layers[l] != NULL) << l;
  return present;
}

PinfoldStatus layers_check(PinfoldFilter *const layers[PINFOLD_LAYERS], PinfoldError *why) {
  const uint32_t present = layers_present(layers);
  if (!present)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "there is no layer to blend");
  const uint32_t lead = (uint32_t)__builtin_ctz(present);
  const PinfoldFilter *first = layers[lead];
  for (uint32_t l = lead + 1; l < PINFOLD_LAYERS; l++) {
    const PinfoldFilter *layer = layers[l];
    if (layer && (layer->inputs != first->inputs || layer->outputs != first->outputs ||
                  layer->rate != first->rate))
      return FAIL(why, PINFOLD_BAD_LAYOUT,
                  "layer %u is %ux%u at %u Hz, but layer %u is %ux%u at %u Hz", l + 1,
                  layer->inputs, layer->outputs, layer->rate, lead + 1, first->inputs,
                  first->outputs, first->rate);
  }
  const uint32_t count = (uint32_t)__builtin_popcount(present);
  for (uint32_t l = 0; count > 1 && l < PINFOLD_LAYERS; l++)
    if (layers[l] && layers[l]->map)
      return FAIL(why, PINFOLD_BAD_LAYOUT,
                  "layer %u is a bank that moves, and so must be the only one", l + 1);
  if (count * first->outputs > PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%u layers of %u outputs: the limit is %u outputs in all",
                count, first->outputs, PINFOLD_MAX_CHANNELS);
  return PINFOLD_OK;
}

typedef struct {
  uint32_t count, outputs, lag_count;
  PinfoldFilter *layers[PINFOLD_LAYERS];
  Allpass lags[PINFOLD_LAYERS]; ///< Each that any layer has, once.
} Stack;

static bool is_same_lag(const Allpass *a, const Allpass *b) {
  bool is_same = a->delay == b->delay && a->order == b->order;
  for (uint32_t k = 0; is_same && k < a->order; k++)
    is_same = a->a[k] == b->a[k];
  return is_same;
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Stack *stack = context;
  const uint32_t rank = output / stack->outputs;
  const PinfoldFilter *layer = stack->layers[rank];
  uint64_t length = pinfold_filter_path_length(layer, input, output % stack->outputs);
  for (uint32_t k = 0; length && k < stack->lag_count; k++)
    if (!is_same_lag(&stack->lags[k], &layer->dry.lag))
      length += lag_length(&stack->lags[k]);
  return (GeneratedPath){
      length, filter_response_of(layer, input, output % stack->outputs) * stack->count + rank};
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  const Stack *stack = context;
  const PinfoldFilter *layer = stack->layers[output / stack->outputs];
  const PinfoldStatus status =
      pinfold_filter_read(layer, input, output % stack->outputs, 0, length, taps, why);
  for (uint32_t k = 0; k < stack->lag_count; k++)
    if (!is_same_lag(&stack->lags[k], &layer->dry.lag))
      lag_apply(&stack->lags[k], taps, length);
  return status;
}

static void release(void *context) {
  Stack *stack = context;
  for (uint32_t rank = 0; rank < stack->count; rank++)
    pinfold_filter_unref(stack->layers[rank]);
  free(stack);
}

static PinfoldStatus add_layer(Stack *stack, PinfoldFilter *layer, DryMatch *dry,
                               PinfoldError *why) {
  stack->layers[stack->count++] = pinfold_filter_ref(layer);
  for (uint32_t k = 0; k < stack->lag_count; k++)
    if (is_same_lag(&stack->lags[k], &layer->dry.lag))
      return PINFOLD_OK;
  stack->lags[stack->lag_count++] = layer->dry.lag;
  return stack->count > 1 && lag_length(&layer->dry.lag) ? lag_add(dry, &layer->dry, why)
                                                         : PINFOLD_OK;
}

PinfoldStatus layers_stack(PinfoldFilter *const layers[PINFOLD_LAYERS], PinfoldFilter **stack,
                           PinfoldError *why) {
  *stack = NULL;
  PinfoldStatus status = layers_check(layers, why);
  if (status)
    return status;
  const uint32_t present = layers_present(layers);
  PinfoldFilter *first = layers[__builtin_ctz(present)];
  if (__builtin_popcount(present) == 1) {
    *stack = pinfold_filter_ref(first);
    return PINFOLD_OK;
  }
  Stack *context = calloc(1, sizeof *context);
  if (!context)
    return FAIL_NO_MEMORY(why);
  context->outputs = first->outputs;
  Generator generator = {.inputs = first->inputs,
                         .rate = first->rate,
                         .dry = first->dry,
                         .describe = describe,
                         .produce = produce,
                         .release = release,
                         .context = context};
  for (uint32_t l = 0; !status && l < PINFOLD_LAYERS; l++) {
    if (!layers[l])
      continue;
    status = add_layer(context, layers[l], &generator.dry, why);
    generator.outputs += first->outputs;
    generator.key_count = MAX(generator.key_count, layers[l]->response_count * PINFOLD_LAYERS);
  }
  if (!status)
    return generator_build(&generator, generator_default_memory(), stack, why);
  release(context);
  return status;
}

PinfoldStatus layers_shape(PinfoldFilter *const layers[PINFOLD_LAYERS],
                           const PinfoldShaping *shaping, PinfoldFilter **stack,
                           float levels[PINFOLD_LAYERS], PinfoldError *why) {
  *stack = NULL;
  const PinfoldShaping fixed = shaping_part(shaping, false);
  PinfoldFilter *shaped[PINFOLD_LAYERS] = {0};
  PinfoldStatus status = layers_check(layers, why);
  for (uint32_t l = 0; !status && l < PINFOLD_LAYERS; l++) {
    Leveller leveller = {0};
    if (layers[l])
      status = pinfold_shape(layers[l], &fixed, &shaped[l], why);
    if (!status && layers[l] && levels)
      status = leveller_gain(&leveller, shaped[l], shaping, true, &levels[l], why);
    leveller_clear(&leveller);
  }
  if (!status)
    status = layers_stack(shaped, stack, why);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    pinfold_filter_unref(shaped[l]);
  return status;
}
