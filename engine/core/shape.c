// SPDX-License-Identifier: ISC
#include "core/filter.h"
#include "core/numbers.h"
#include "core/plan.h"

static uint32_t paths_longer_than(const PinfoldFilter *filter, uint32_t length) {
  uint32_t paths = 0;
  for (uint32_t r = 0; r < filter->response_count; r++)
    if (filter->responses[r].length > length)
      paths += filter->responses[r].users;
  return paths;
}

/// The length that at most `paths` paths exceed.
static uint32_t length_at_rank(const PinfoldFilter *filter, uint32_t paths, uint32_t longest) {
  uint32_t low = 0;
  uint32_t high = longest;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (paths_longer_than(filter, middle) <= paths)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

Shape shape_of(const PinfoldFilter *filter, uint32_t inputs, uint32_t outputs, uint32_t rate) {
  Shape shape = {.inputs = inputs, .outputs = outputs, .rate = rate};
  if (!filter)
    return shape;
  shape.paths = filter->path_count;
  shape.length = (uint32_t)pinfold_filter_length(filter);
  for (uint32_t r = 0; r < filter->response_count; r++)
    shape.stored_taps += filter->responses[r].length;
  for (uint32_t i = 0; i < SHAPE_LENGTHS; i++)
    shape.lengths[i] = length_at_rank(filter, shape.paths * i / SHAPE_LENGTHS, shape.length);
  return shape;
}

Shape shape_cut(const Shape *shape, uint32_t length) {
  Shape cut = *shape;
  cut.length = MIN(shape->length, length);
  for (uint32_t i = 0; i < SHAPE_LENGTHS; i++)
    cut.lengths[i] = MIN(shape->lengths[i], length);
  cut.stored_taps = MIN(shape->stored_taps, (uint64_t)shape->paths * length);
  return cut;
}
