// SPDX-License-Identifier: ISC
#include "stream/rescue.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "lane/filter.h"

#include <math.h>
#include <sched.h>

// What is left is for the host, and for the cost model's error.
#define USABLE_SHARE_OF_CORE 0.5
// A path that is 40 dB below the loudest has no peak worth keeping.
#define QUIET_PATH 0.01F
enum { SHORTEST_CUT = 64, MOST_SOURCED_SCANS = 64 };

static double usable_cores(void) {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return USABLE_SHARE_OF_CORE * cores;
}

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

/// Other engines may be on their way to the CPU too, so each gets its share of the cores.
static bool is_within_share(const Choice *choice, double whole_load, double load_elsewhere) {
  return choice->load_on_cpu * (whole_load + load_elsewhere) <= usable_cores() * whole_load &&
         choice_head_load(choice) <= USABLE_SHARE_OF_CORE;
}

bool rescue_carries_live(const PinfoldEngine *engine, const Wish *wish, const Choice *choice) {
  return is_within_share(choice, choice->load_on_cpu, engine_situate(engine, wish).load_elsewhere);
}

bool rescue_to_cpu(PinfoldEngine *engine, const char *failure, bool live) {
  const PinfoldFilter *filter = engine->loaded.filter;
  const Wish whole = engine_situate(engine, &engine->loaded.wish);
  const uint32_t reach = engine->newest->reach;
  Wish wish = whole;
  Choice choice;
  choice_on_cpu(&wish, &choice);
  const double whole_load = choice.load_on_cpu;

  for (uint32_t length = whole.dimensions.length;
       length >= MIN(SHORTEST_CUT, whole.dimensions.length) && length; length = length * 3 / 4) {
    wish.dimensions = dimensions_cut(&whole.dimensions, length);
    choice_on_cpu(&wish, &choice);
    if ((live && !is_within_share(&choice, whole_load, whole.load_elsewhere)) ||
        memory_check(choice.plan.host_bytes, NULL))
      continue;
    const bool is_cut = length < whole.dimensions.length;
    if (is_cut && !keeps_peaks(filter, length))
      break;
    choice.load_on_cpu = whole_load;
    choice.health = is_cut ? PINFOLD_HEALTH_SHORTENED : PINFOLD_HEALTH_FALLBACK;
    if (is_cut)
      choice_explain(&choice, "cpu, with only the first %.0f ms of each path: %s",
                     1e3 * length / whole.dimensions.rate, failure);
    else
      choice_explain(&choice, "cpu: %s", failure);
    if (!engine_install(engine, filter, &wish, &choice, reach, NULL))
      return true;
    break;
  }

  choice_muted(&whole, &choice);
  choice.load_on_cpu = whole_load;
  choice_explain(&choice, "muted, as the CPU cannot carry this filter: %s", failure);
  return !engine_install(engine, NULL, &whole, &choice, reach, NULL);
}
