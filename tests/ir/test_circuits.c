// SPDX-License-Identifier: ISC
#include "circuits.h"

#include <sys/stat.h>

double complex response_at(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                           double hz) {
  float *taps = read_path(filter, input, output);
  const double complex step = cexp(-2 * M_PI * I * hz / pinfold_filter_rate(filter));
  double complex sum = 0;
  for (size_t i = pinfold_filter_path_length(filter, input, output); i-- > 0;)
    sum = sum * step + taps[i];
  free(taps);
  return sum;
}

void run_peak(double *samples, size_t count, double hz, double gain_db, double q, double rate) {
  const double w = 2 * M_PI * hz / rate, gain = pow(10, gain_db / 40), alpha = sin(w) / (2 * q);
  double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
  for (size_t i = 0; i < count; i++) {
    const double x = samples[i];
    samples[i] = ((1 + alpha * gain) * x - 2 * cos(w) * (x1 - y1) + (1 - alpha * gain) * x2 -
                  (1 - alpha / gain) * y2) /
                 (1 + alpha / gain);
    x2 = x1;
    x1 = x;
    y2 = y1;
    y1 = samples[i];
  }
}

void assert_follows(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                    const double *taps, size_t count, double limit) {
  const size_t length = pinfold_filter_path_length(filter, input, output);
  float *got = read_path(filter, input, output);
  double error = 0;
  for (size_t i = 0; i < MAX(length, count); i++)
    error += fabs((i < length ? got[i] : 0) - (i < count ? taps[i] : 0));
  free(got);
  if (!(error < limit))
    fail_msg("the errors from %u to %u add up to %g", input, output, error);
}

void make_folder(const char *name) {
  assert_int_equal(mkdir(test_scratch(name), 0700), 0);
}

int main(void) {
  return test_chains() + test_camilla() + test_brutefir() + test_apo();
}
