// SPDX-License-Identifier: ISC
// Tells B-format from true stereo. B-format's microphones are in one place, so the direct sound has
// the same form in W and in another channel. That can hold for true stereo too, but then its two
// sides mirror each other in energy, and B-format's channels do not.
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

bool looks_like_b_format(const float *const channels[4], size_t frames, uint32_t rate) {
  const float *w = channels[0];
  size_t peak = 0;
  for (size_t i = 0; i < frames; i++)
    if (fabsf(w[i]) > fabsf(w[peak]))
      peak = i;
  // The direct sound lies within a millisecond of the peak.
  const size_t reach = rate / 1000, first = peak - MIN(peak, reach), end = peak + reach;
  if (end + rate / 50 > frames)
    return false; // A room rings for more than 20 ms.
  const double direct = product(w, w, first, end);
  bool coincident = false;
  for (size_t c = 1; c < 4; c++) {
    const double energy = product(channels[c], channels[c], first, end);
    const double shared = product(w, channels[c], first, end);
    coincident = coincident || (energy > direct / 4 && shared * shared > 0.4 * direct * energy);
  }
  return coincident && (is_lopsided(channels, first, end) || is_lopsided(channels, end, frames));
}
