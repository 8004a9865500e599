// SPDX-License-Identifier: ISC
#include "ir/analysis/decay.h"

#include "ir/analysis/levels.h"

double mean_of(const double *values, size_t first, size_t end) {
  double sum = 0;
  for (size_t i = first; i < end; i++)
    sum += values[i];
  return sum / (double)(end - first);
}

/// The energy in each part that is only a measurement's noise floor; negative if nothing decays.
static double noise_floor(const double *energy, size_t count) {
  const size_t tenth = count / 10;
  if (tenth < 2)
    return -1;
  double loudest = 0;
  for (size_t t = 0; t < 9; t++)
    loudest = fmax(loudest, mean_of(energy, t * tenth, (t + 1) * tenth));
  const double last = mean_of(energy, count - tenth, count);
  if (last > loudest / 10)
    return -1;
  const double earlier = mean_of(energy, count - 3 * tenth, count - 2 * tenth);
  const double one_db = 1.26; // An end that falls by less is level, and so is noise.
  return earlier < one_db * last ? fmin(last, earlier) : 0;
}

double decay_in_parts(double *energy, size_t count) {
  while (count && energy[count - 1] == 0)
    count--;
  const double noise = noise_floor(energy, count);
  if (noise < 0)
    return 0;
  for (size_t p = count; p-- > 0;)
    energy[p] = fmax(energy[p] - noise + (p + 1 < count ? energy[p + 1] : 0), 0);
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (size_t p = 0; p < count && energy[0] > 0; p++) {
    const double level = decibels(energy[p] / energy[0]), at = (double)p;
    if (level < -35)
      break;
    if (level > -5)
      continue;
    n += 1;
    x += at;
    y += level;
    xx += at * at;
    xy += at * level;
  }
  const double slope = n >= 3 ? (n * xy - x * y) / (n * xx - x * x) : 0;
  return slope * (double)count < -1 ? -60 / slope : 0;
}
