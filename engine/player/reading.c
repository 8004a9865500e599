// SPDX-License-Identifier: ISC
#include "player/reading.h"

static const PinfoldShaping no_shaping;

bool shaping_equal(const PinfoldShaping *a, const PinfoldShaping *b) {
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (pinfold_shaping_get(a, id) != pinfold_shaping_get(b, id))
      return false;
  return true;
}

PinfoldStatus reading_make(Source *source, PinfoldLayout layout, const PinfoldShaping *shaping,
                           Reading *reading, PinfoldError *why) {
  PinfoldIrOptions options = source->options;
  options.layout = layout;
  // A slice is trimmed and normalised as the whole matrix is, which only the loader sees.
  options.shaping = options.slice_count ? *shaping : no_shaping;
  PinfoldIr *ir = NULL;
  const PinfoldStatus status =
      options.file_count ? pinfold_ir_load(&options, &ir, why) : PINFOLD_OK;
  if (!status)
    *reading = (Reading){source_ref(source), ir, layout, options.shaping};
  return status;
}

bool reading_can_shape(const Reading *reading, const PinfoldShaping *shaping) {
  if (reading->ir && !reading->ir->filter)
    return false;
  return shaping_equal(&reading->shaping, shaping) ||
         (shaping_equal(&reading->shaping, &no_shaping) && !reading->source->options.slice_count);
}

PinfoldStatus reading_filter(const Reading *reading, const PinfoldShaping *shaping,
                             PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  if (!reading->ir)
    return PINFOLD_OK;
  if (!shaping_equal(&reading->shaping, shaping))
    return pinfold_shape(reading->ir->filter, shaping, filter, why);
  *filter = pinfold_filter_ref(reading->ir->filter);
  return PINFOLD_OK;
}

void reading_clear(Reading *reading) {
  pinfold_ir_free(reading->ir);
  source_unref(reading->source);
  *reading = (Reading){0};
}
