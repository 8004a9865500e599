// SPDX-License-Identifier: ISC
// What the mix does to a stream, done to the taps.
#include <pinfold/live.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/lag.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  PinfoldFilter *from;
  float dry, wet;
  Allpass lag;
} MixDown;

static float dry_gain(const MixDown *mix, uint32_t input, uint32_t output) {
  const PinfoldFilter *from = mix->from;
  return mix->dry * filter_dry_gain(from->inputs, MAX(from->dry.all_outputs, from->outputs), input,
                                    from->dry.first_output + output);
}

static size_t dry_length(const MixDown *mix) {
  return 1 + lag_length(&mix->lag);
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const MixDown *mix = context;
  const PinfoldFilter *from = mix->from;
  const size_t length = mix->wet == 0 ? 0 : pinfold_filter_path_length(from, input, output);
  if (dry_gain(mix, input, output) == 0)
    return (GeneratedPath){length, filter_response_of(from, input, output)};
  return (GeneratedPath){MAX(length, from->dry.latency + dry_length(mix)),
                         from->response_count + input * from->outputs + output};
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  const MixDown *mix = context;
  float *dry = calloc(dry_length(mix), sizeof *dry);
  if (!dry)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = pinfold_filter_read(mix->from, input, output, 0, length, taps, why);
  for (size_t i = 0; i < length; i++)
    taps[i] *= mix->wet;
  dry[0] = dry_gain(mix, input, output);
  if (dry[0] != 0) {
    lag_apply(&mix->lag, dry, dry_length(mix));
    for (size_t i = 0; i < dry_length(mix); i++)
      taps[mix->from->dry.latency + i] += dry[i];
  }
  free(dry);
  return status;
}

static void release(void *context) {
  pinfold_filter_unref(((MixDown *)context)->from);
  free(context);
}

PinfoldStatus pinfold_mix_down(PinfoldFilter *filter, float dry, float wet, PinfoldFilter **mixed,
                               PinfoldError *why) {
  *mixed = NULL;
  if (!isfinite(dry) || !isfinite(wet))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the dry and wet gains must be finite");
  if (dry == 0 && wet == 1) {
    *mixed = pinfold_filter_ref(filter);
    return PINFOLD_OK;
  }
  MixDown *mix = malloc(sizeof *mix);
  if (!mix)
    return FAIL_NO_MEMORY(why);
  *mix = (MixDown){pinfold_filter_ref(filter), dry, wet, wet == 0 ? (Allpass){0} : filter->dry.lag};
  const Generator generator = {.inputs = filter->inputs,
                               .outputs = filter->outputs,
                               .rate = filter->rate,
                               .key_count =
                                   filter->response_count + filter->inputs * filter->outputs,
                               .dry = filter->dry,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = mix};
  return generator_build(&generator, generator_default_memory(), mixed, why);
}
