// SPDX-License-Identifier: ISC
#include "ir/shaping/cost.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "ir/shaping/reverb_time.h"
#include "lane/filter.h"

#include <pinfold/devices.h>

#include <math.h>
#include <stdlib.h>

/// A complex number of two floats, as each partition is padded to twice its length.
#define SPECTRUM_BYTES_PER_TAP 8

static double shaped_length(const PinfoldShaping *shaping, size_t length, uint32_t rate) {
  const double per_ms = rate / 1000.0, rest = fmax((double)length - shaping->start_ms * per_ms, 0);
  const double kept = shaping->length_ms > 0 ? fmin(rest, shaping->length_ms * per_ms) : rest;
  return kept * (1 + shaping->stretch_percent / 100.0);
}

static double largest_gpu_bytes(void) {
  PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  uint64_t bytes = 0;
  if (pinfold_devices(devices, &count, NULL) == PINFOLD_OK)
    for (uint32_t i = 0; i < count; i++)
      bytes = MAX(bytes, devices[i].memory_bytes);
  return (double)bytes;
}

PinfoldStatus shaping_check_cost(const PinfoldFilter *filter, const PinfoldShaping *shaping,
                                 uint32_t first, uint32_t count, PinfoldError *why) {
  if (!filter->source.read || filter->map ||
      !(shaping->trim || shaping->onset || shaping->normalise || reverb_time_is_set(shaping)))
    return PINFOLD_OK;
  bool *counted = calloc(filter->response_count + 1, sizeof *counted);
  if (!counted)
    return FAIL_NO_MEMORY(why);
  double bytes = 0;
  for (uint32_t o = count ? first : 0; o < (count ? first + count : filter->outputs); o++) {
    for (uint32_t i = 0; i < filter->inputs; i++) {
      const uint32_t r = filter_response_of(filter, i, o);
      if (r == NO_RESPONSE || counted[r])
        continue;
      counted[r] = true;
      bytes += SPECTRUM_BYTES_PER_TAP *
               shaped_length(shaping, filter->responses[r].length, filter->rate);
    }
  }
  free(counted);
  // The driver is asked only about what the host cannot hold.
  if (memory_check((uint64_t)bytes, NULL) == PINFOLD_OK)
    return PINFOLD_OK;
  return memory_check((uint64_t)fmax(bytes - largest_gpu_bytes(), 0), why);
}
