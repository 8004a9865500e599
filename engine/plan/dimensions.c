// SPDX-License-Identifier: ISC
#include "base/numbers.h"
#include "lane/bank.h"
#include "plan/plan.h"

#include <math.h>

#define DEFAULT_FOLLOW_MS 50.0F
#define LONGEST_FOLLOW_MS 60000.0F // Short partitions for much longer would pass MOST_DEPTH.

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

Dimensions dimensions_of(const PinfoldFilter *filter, uint32_t inputs, uint32_t outputs,
                         uint32_t rate) {
  Dimensions dimensions = {.inputs = inputs, .outputs = outputs, .rate = rate};
  if (!filter)
    return dimensions;
  const PinfoldFilter *stored = filter->rows ? filter->rows : filter;
  dimensions.paths = filter->path_count;
  dimensions.length = (uint32_t)pinfold_filter_length(filter);
  for (uint32_t r = 0; r < stored->response_count; r++)
    dimensions.stored_taps += stored->responses[r].length;
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++)
    dimensions.lengths[i] =
        filter->map
            ? dimensions.length
            : length_at_rank(filter, dimensions.paths * i / LENGTH_CLASSES, dimensions.length);
  if (filter->map) {
    const double follow_ms = filter->map->follow_ms > 0
                                 ? MIN(filter->map->follow_ms, LONGEST_FOLLOW_MS)
                                 : DEFAULT_FOLLOW_MS;
    dimensions.follow = (uint32_t)fmax(fmin(ceil(follow_ms * rate / 1000), dimensions.length), 1);
    dimensions.paths = 2 * inputs * outputs; // It is planned as if it never stopped fading.
  }
  return dimensions;
}

Dimensions dimensions_cut(const Dimensions *dimensions, uint32_t length) {
  Dimensions cut = *dimensions;
  cut.length = MIN(dimensions->length, length);
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++)
    cut.lengths[i] = MIN(dimensions->lengths[i], length);
  cut.stored_taps = MIN(dimensions->stored_taps, (uint64_t)dimensions->paths * length);
  return cut;
}
