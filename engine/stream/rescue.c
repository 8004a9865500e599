// SPDX-License-Identifier: ISC
#include "stream/rescue.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "lane/filter.h"
#include "stream/swap.h"

#include <math.h>
#include <stdio.h>

// A path that is 40 dB below the loudest has no peak worth keeping.
#define QUIET_PATH 0.01F
enum { SHORTEST_CUT = 64, MOST_SOURCED_SCANS = 64 };

typedef struct {
  size_t at;
  float level;
} Peak;

static Peak peak_of(const PinfoldFilter *filter, uint32_t response) {
  float taps[4096];
  Peak peak = {0, 0};
  for (size_t first = 0; first < filter->responses[response].length; first += COUNT_OF(taps)) {
    if (filter_read_response(filter, response, (int64_t)first, COUNT_OF(taps), taps, NULL))
      break;
    for (size_t i = 0; i < COUNT_OF(taps); i++)
      if (fabsf(taps[i]) > peak.level)
        peak = (Peak){first + i, fabsf(taps[i])};
  }
  return peak;
}

/// Whether the first `length` taps hold every loud path's peak. Of a source, which may be tens of
/// gigabytes, only some paths are read.
static bool keeps_peaks(const PinfoldFilter *filter, uint32_t length) {
  const uint32_t step = filter->source.read ? filter->response_count / MOST_SOURCED_SCANS | 1 : 1;
  float loudest = 0;
  float loudest_lost = 0;
  for (uint32_t r = 0; r < filter->response_count; r += step) {
    const Peak peak = peak_of(filter, r);
    loudest = MAX(loudest, peak.level);
    if (peak.at >= length)
      loudest_lost = MAX(loudest_lost, peak.level);
  }
  return loudest_lost <= QUIET_PATH * loudest;
}

bool rescue_to_cpu(PinfoldEngine *engine, const char *failure, bool live) {
  const LoadRequest whole = engine_situate(engine, &engine->request);
  const uint32_t reach = engine->newest->state->reach;
  LoadRequest request = whole;
  Choice choice;
  choice_on_cpu(&request, &choice);
  const double whole_load = choice.load_on_cpu;

  for (uint32_t length = whole.dimensions.length;
       length >= MIN(SHORTEST_CUT, whole.dimensions.length) && length; length = length * 3 / 4) {
    request.dimensions = dimensions_cut(&whole.dimensions, length);
    choice_on_cpu(&request, &choice);
    if ((live && !choice_fits_live(&choice, whole_load, whole.load_elsewhere)) ||
        memory_check(choice.plan.host_bytes, NULL))
      continue;
    const bool is_cut = length < whole.dimensions.length;
    if (is_cut && !keeps_peaks(engine->filter, length))
      break;
    char cut[80];
    (void)snprintf(cut, sizeof cut, "cpu, with only the first %.0f ms of each path",
                   1e3 * length / whole.dimensions.rate);
    choice_fall_back(&choice, is_cut ? PINFOLD_HEALTH_SHORTENED : PINFOLD_HEALTH_FALLBACK,
                     is_cut ? cut : "cpu", failure);
    choice.load_on_cpu = whole_load;
    if (!engine_install(engine, engine->filter, &request, &choice, reach, NULL))
      return true;
    break;
  }

  choice_muted(&whole, &choice);
  choice_fall_back(&choice, PINFOLD_HEALTH_MUTED, "muted, as the CPU cannot carry this filter",
                   failure);
  choice.load_on_cpu = whole_load;
  return !engine_install(engine, NULL, &whole, &choice, reach, NULL);
}
