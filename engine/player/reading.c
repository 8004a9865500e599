// SPDX-License-Identifier: ISC
#include "player/reading.h"

#include "base/error.h"

bool shaping_equal(const PinfoldShaping *a, const PinfoldShaping *b) {
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (pinfold_shaping_get(a, id) != pinfold_shaping_get(b, id))
      return false;
  return true;
}

PinfoldStatus reading_check(const Reading *reading, bool strict, PinfoldError *why) {
  const PinfoldIr *ir = reading->ir;
  if (!ir || !strict)
    return PINFOLD_OK;
  const uint32_t stated = reading->source->options.inputs,
                 inputs = stated ? stated : ir->own_inputs;
  if (ir->own_inputs == inputs && ir->own_outputs == ir->all_outputs)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is %ux%u and the stream is %ux%u, which strict refuses",
              reading->source->options.files[0], ir->own_inputs, ir->own_outputs, inputs,
              ir->all_outputs);
}

PinfoldStatus reading_make(Source *source, const ReadingOptions *options, const PinfoldIr *earlier,
                           Reading *reading, PinfoldError *why) {
  PinfoldIrOptions whole = source->options;
  whole.layout = options->layout;
  whole.channel = options->channel;
  whole.latency = options->latency;
  whole.shaping = options->shaping;
  whole.earlier = earlier;
  PinfoldMotion motion = whole.motion ? *whole.motion : (PinfoldMotion){0};
  motion.moves |= options->moves;
  if (options->interpolates)
    motion.interpolation = PINFOLD_INTERPOLATE_LINEAR;
  whole.motion = &motion;
  *reading = (Reading){source_ref(source), .options = *options};
  PinfoldStatus status = whole.file_count ? pinfold_ir_load(&whole, &reading->ir, why) : PINFOLD_OK;
  if (!status)
    status = reading_check(reading, options->strict, why);
  if (status)
    reading_clear(reading);
  return status;
}

void reading_clear(Reading *reading) {
  pinfold_ir_free(reading->ir);
  source_unref(reading->source);
  *reading = (Reading){0};
}
