// SPDX-License-Identifier: ISC
#include "ir/chains/latency.h"

#include "base/error.h"
#include "base/samples.h"
#include "ir/shaping/lag.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// The correlation of a response with its mirror image, from which it counts as linear in phase.
#define SYMMETRY 0.998

/// A delay shorter than this is not worth a word, and a few taps are symmetric by chance.
#define SHORTEST_CENTRE 16u

static PinfoldStatus find_loudest(const PinfoldFilter *filter, uint32_t *loudest,
                                  PinfoldError *why) {
  enum { CHUNK = 4096 };
  float chunk[CHUNK];
  float highest = 0;
  for (uint32_t r = 0; r < filter->response_count; r++) {
    const Response *response = &filter->responses[r];
    for (size_t at = 0; response->users && at < response->length; at += CHUNK) {
      const size_t count = MIN(response->length - at, CHUNK);
      const PinfoldStatus status = filter_read_response(filter, r, (int64_t)at, count, chunk, why);
      if (status)
        return status;
      const float peak = samples_peak(chunk, count);
      *loudest = peak > highest ? r : *loudest;
      highest = MAX(highest, peak);
    }
  }
  return PINFOLD_OK;
}

static void reverse(float *taps, size_t length) {
  for (size_t low = 0, high = length - 1; low < high; low++, high--) {
    const float kept = taps[low];
    taps[low] = taps[high];
    taps[high] = kept;
  }
}

/// About half of `twice`. The tap in the middle is its own mirror image, and so shows nothing.
static bool is_symmetric(const float *taps, size_t length, size_t twice) {
  double mirrored = 0, energy = 0;
  for (size_t i = 0; i < length; i++) {
    const double tap = 2 * i == twice ? 0 : taps[i];
    energy += tap * tap;
    mirrored += i <= twice && twice - i < length ? tap * taps[twice - i] : 0;
  }
  // A flat filter is one tap in the middle of zeros. Without those after it, it is a delay.
  return energy > 0 ? fabs(mirrored) > SYMMETRY * energy : length >= twice;
}

/// Tools that correct phase put the peak in the middle, to leave room for what comes before it.
static bool is_centred(size_t peak, size_t designed) {
  enum { SHORTEST = 256, SHARE = 128 };
  return designed >= SHORTEST && peak + designed / SHARE >= designed / 2 &&
         peak <= designed / 2 + designed / SHARE;
}

static OwnDelay delay_of(const float *taps, size_t length, size_t designed) {
  size_t peak = 0;
  double energy = 0, moment = 0;
  for (size_t i = 0; i < length; i++) {
    peak = fabsf(taps[i]) > fabsf(taps[peak]) ? i : peak;
    energy += (double)taps[i] * taps[i];
    moment += (double)taps[i] * taps[i] * (double)i;
  }
  const size_t middle = energy > 0 ? (size_t)llround(2 * moment / energy) : 0;
  const size_t centre = is_symmetric(taps, length, middle) ? middle / 2
                        : is_symmetric(taps, length, 2 * peak) || is_centred(peak, designed) ? peak
                                                                                             : 0;
  return (OwnDelay){(uint32_t)peak, centre < SHORTEST_CENTRE ? 0 : (uint32_t)centre};
}

PinfoldStatus latency_measure(const PinfoldFilter *filter, size_t designed, OwnDelay *delay,
                              PinfoldError *why) {
  *delay = (OwnDelay){0};
  uint32_t loudest = NO_RESPONSE;
  PinfoldStatus status = find_loudest(filter, &loudest, why);
  if (status || loudest == NO_RESPONSE)
    return status;
  const Allpass *lag = &filter->dry.lag;
  const size_t length = MAX(filter->responses[loudest].length, lag_length(lag));
  float *taps = malloc(length * sizeof *taps);
  if (!taps)
    return FAIL_NO_MEMORY(why);
  status = filter_read_response(filter, loudest, 0, length, taps, why);
  if (!status && lag_length(lag)) { // Backwards, an all-pass filter undoes itself.
    reverse(taps, length);
    lag_apply(lag, taps, length);
    reverse(taps, length);
  }
  if (!status)
    *delay = delay_of(taps, length, designed);
  free(taps);
  return status;
}
