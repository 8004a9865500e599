// SPDX-License-Identifier: ISC
#include "support/reference.h"
#include "support/require.h"

#include <math.h>

static double ratio_db(double error_energy, double energy) {
  if (error_energy == 0) {
    return -INFINITY;
  }
  return isfinite(error_energy) && energy > 0 ? 10 * log10(error_energy / energy) : INFINITY;
}

double test_error_db(const float *actual, const double *expected, size_t count) {
  const TestAudio audio = {.channels = 1, .frames = count, .samples = (float **)&actual};
  const TestReference reference = {1, count, (double **)&expected};
  return test_difference(&audio, &reference, 0, 0, count).error_db;
}

static double sample_at(const TestReference *reference, uint32_t channel, size_t frame,
                        size_t delay) {
  return frame >= delay && frame - delay < reference->frames
             ? reference->samples[channel][frame - delay]
             : 0;
}

TestDifference test_difference(const TestAudio *actual, const TestReference *expected, size_t delay,
                               size_t first, size_t end) {
  if (actual->channels != expected->channels || first >= end || end > actual->frames) {
    test_die("cannot compare frames %zu to %zu of %zu frames in %u channels with %u channels",
             first, end, actual->frames, actual->channels, expected->channels);
  }
  double energy = 0;
  for (uint32_t c = 0; c < actual->channels; ++c) {
    for (size_t f = first; f < end; ++f) {
      const double sample = sample_at(expected, c, f, delay);
      energy += sample * sample;
    }
  }
  const double bad = 1e-5 * sqrt(energy / (double)((end - first) * actual->channels));
  TestDifference difference = {.first_bad_frame = SIZE_MAX};
  double error_energy = 0;
  for (uint32_t c = 0; c < actual->channels; ++c) {
    for (size_t f = first; f < end; ++f) {
      const double error = actual->samples[c][f] - sample_at(expected, c, f, delay);
      error_energy += error * error;
      if (fabs(error) <= bad) {
        continue;
      }
      if (f < difference.first_bad_frame) {
        difference.first_bad_frame = f;
        difference.first_bad_channel = c;
      }
      difference.last_bad_frame = f > difference.last_bad_frame ? f : difference.last_bad_frame;
    }
  }
  difference.error_db = ratio_db(error_energy, energy);
  return difference;
}
