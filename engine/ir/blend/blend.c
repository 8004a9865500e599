// SPDX-License-Identifier: ISC
// What the wet path does to a stream, done to the taps.
#include <pinfold/live.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/blend/design.h"
#include "ir/blend/layers.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/parameters.h"
#include "stream/wet/delay.h"

#include <stdlib.h>

/// A layer that is heard.
typedef struct {
  uint32_t first_output; ///< In the stack.
  float gains[2];
  Interpolator delay;
} Part;

typedef struct {
  PinfoldFilter *stack;
  uint32_t outputs, part_count;
  Part parts[PINFOLD_LAYERS];
  Biquad bands[PINFOLD_BANDS];
} Sum;

static size_t part_length(const Sum *sum, const Part *part, uint32_t input, uint32_t output) {
  return part->gains[output % 2] == 0
             ? 0
             : pinfold_filter_path_length(sum->stack, input, part->first_output + output);
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Sum *sum = context;
  uint64_t length = 0;
  for (const Part *part = sum->parts; part < sum->parts + sum->part_count; part++) {
    const size_t own = part_length(sum, part, input, output);
    if (own)
      length = MAX(length, own + part->delay.first + part->delay.count - 1);
  }
  for (uint32_t band = 0; length && band < PINFOLD_BANDS; band++)
    length += biquad_ringing(&sum->bands[band]);
  // The paths of a lone layer stay shared, unless it is panned.
  const Part *lone = sum->parts;
  if (sum->part_count == 1 && lone->gains[0] == lone->gains[1])
    return (GeneratedPath){length,
                           filter_response_of(sum->stack, input, lone->first_output + output)};
  return (GeneratedPath){length, input * sum->outputs + output};
}

static PinfoldStatus add_part(const Sum *sum, const Part *part, uint32_t input, uint32_t output,
                              float *taps, PinfoldError *why) {
  const size_t length = part_length(sum, part, input, output);
  if (!length)
    return PINFOLD_OK;
  float *own = malloc(length * sizeof *own);
  if (!own)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status =
      pinfold_filter_read(sum->stack, input, part->first_output + output, 0, length, own, why);
  for (uint32_t k = 0; !status && k < part->delay.count; k++) {
    const float gain = part->gains[output % 2] * part->delay.taps[k];
    float *delayed = taps + part->delay.first + k;
    for (size_t i = 0; i < length; i++)
      delayed[i] += gain * own[i];
  }
  free(own);
  return status;
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  const Sum *sum = context;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t p = 0; !status && p < sum->part_count; p++)
    status = add_part(sum, &sum->parts[p], input, output, taps, why);
  for (uint32_t band = 0; band < PINFOLD_BANDS; band++)
    biquad_apply(&sum->bands[band], taps, length);
  return status;
}

static void release(void *context) {
  pinfold_filter_unref(((Sum *)context)->stack);
  free(context);
}

static PinfoldStatus sum_layers(PinfoldFilter *stack, uint32_t present,
                                const float levels[PINFOLD_LAYERS], const WetSettings *settings,
                                PinfoldFilter **summed, PinfoldError *why) {
  Sum *sum = calloc(1, sizeof *sum);
  if (!sum)
    return FAIL_NO_MEMORY(why);
  const PinfoldFilter *stored = sum->stack = pinfold_filter_ref(filter_stored(stack));
  sum->outputs = stack->outputs / (uint32_t)__builtin_popcount(present);
  for (uint32_t band = 0; band < PINFOLD_BANDS; band++)
    sum->bands[band] = settings->biquads[CUTS + band];
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    if (!(present >> l & 1))
      continue;
    const LayerMix mix = layer_mix(settings, present, l, sum->outputs);
    Part *part = &sum->parts[sum->part_count++];
    *part = (Part){.first_output = stack_output(present, l, sum->outputs),
                   .gains = {levels[l] * mix.gains[0], levels[l] * mix.gains[1]}};
    interpolator_design(&part->delay, mix.delay);
  }
  const Generator generator = {.inputs = stored->inputs,
                               .outputs = sum->outputs,
                               .rate = stack->rate,
                               .key_count =
                                   MAX(stored->response_count, stored->inputs * sum->outputs),
                               .dry = stack->dry,
                               .map = stack->map,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = sum};
  return generator_build(&generator, generator_default_memory(), summed, why);
}

PinfoldStatus pinfold_blend(PinfoldFilter *const layers[PINFOLD_LAYERS],
                            const PinfoldShaping *shaping, const PinfoldLive *live,
                            PinfoldFilter **blended, PinfoldError *why) {
  *blended = NULL;
  PinfoldStatus status = layers_check(layers, why);
  if (!status)
    status = shaping_check(shaping, why);
  if (status)
    return status;
  const uint32_t present = layers_present(layers);
  const WetSettings settings =
      wet_design(&(PinfoldShaping){0}, live, layers[__builtin_ctz(present)]->rate);
  if (present == 1 && wet_settings_are_plain(&settings))
    return pinfold_shape(layers[0], shaping, blended, why);

  PinfoldFilter *stack, *summed = NULL;
  float levels[PINFOLD_LAYERS];
  const PinfoldShaping after = shaping_part(shaping, true);
  status = layers_shape(layers, shaping, &stack, levels, why);
  if (!status)
    status = sum_layers(stack, present, levels, &settings, &summed, why);
  pinfold_filter_unref(stack);
  if (!status)
    status = pinfold_shape(summed, &after, blended, why);
  pinfold_filter_unref(summed);
  return status;
}
