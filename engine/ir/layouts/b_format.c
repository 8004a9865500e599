// SPDX-License-Identifier: ISC
// B-format's microphones are in one place, so the direct sound has the same form in W and in
// another channel, while each hears a tail of its own. The first can hold for true stereo too, but
// then its two sides mirror each other in energy, and B-format's channels do not.
#include "ir/layouts/b_format.h"

#include "base/numbers.h"

#include <math.h>

static double product(const float *a, const float *b, size_t first, size_t end) {
  double sum = 0;
  for (size_t i = first; i < end; i++)
    sum += (double)a[i] * b[i];
  return sum;
}

static bool differ(double a, double b) {
  return fmax(a, b) > 2 * fmin(a, b);
}

static bool is_lopsided(const float *const channels[4], size_t first, size_t end) {
  double energy[4];
  for (size_t c = 0; c < 4; c++)
    energy[c] = product(channels[c], channels[c], first, end);
  const bool crosses = fmax(energy[1], energy[2]) > energy[0] / 4;
  return differ(energy[0], energy[3]) || (crosses && differ(energy[1], energy[2]));
}

/// Unlike the ways of a crossover, or ears with no room around them.
static bool has_diffuse_tail(const float *const channels[4], size_t first, size_t end,
                             double direct) {
  const double own = product(channels[0], channels[0], first, end);
  for (size_t c = 1; c < 4; c++) {
    const double energy = product(channels[c], channels[c], first, end);
    const double shared = product(channels[0], channels[c], first, end);
    if (energy < own / 20 || shared * shared > 0.4 * own * energy)
      return false;
  }
  return own > direct / 100;
}

bool looks_like_b_format(const float *const channels[4], size_t frames, uint32_t rate) {
  const float *w = channels[0];
  size_t peak = 0;
  for (size_t i = 0; i < frames; i++)
    if (fabsf(w[i]) > fabsf(w[peak]))
      peak = i;
  // The direct sound lies within a millisecond of the peak.
  const size_t reach = rate / 1000, first = peak - MIN(peak, reach), end = peak + reach;
  const size_t tail = end + rate / 50; // A room rings for more than 20 ms.
  if (tail > frames)
    return false;
  const double direct = product(w, w, first, end);
  if (!has_diffuse_tail(channels, tail, frames, direct))
    return false;
  // The last channel resembles the first in most true stereo, whose outputs have equal tails.
  const size_t telling =
      differ(product(w, w, tail, frames), product(channels[1], channels[1], tail, frames)) ? 4 : 3;
  bool coincident = false;
  for (size_t c = 1; c < telling; c++) {
    const double energy = product(channels[c], channels[c], first, end);
    const double shared = product(w, channels[c], first, end);
    coincident = coincident || (energy > direct / 4 && shared * shared > 0.4 * direct * energy);
  }
  return coincident && (is_lopsided(channels, first, end) || is_lopsided(channels, end, frames));
}
