// SPDX-License-Identifier: ISC
// The benchmark's reference, histogram and figures.
#include "base/numbers.h"
#include "row/figures.h"
#include "row/histogram.h"
#include "row/instance.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

// The long way: every tap, read through the filter, against the input written out in full.
static double *convolve_in_full(const NoiseMatrix *matrix, uint32_t output, size_t frames) {
  const Noise *noise = matrix->noise;
  PinfoldFilter *filter = NULL;
  assert_int_equal(noise_filter(matrix, &filter, NULL), PINFOLD_OK);
  double *sum = test_zeros(frames, sizeof *sum);
  float *signal = test_zeros(frames, sizeof *signal);
  float *taps = test_zeros(noise->taps, sizeof *taps);
  for (uint32_t i = 0; i < noise->inputs; i++) {
    for (size_t k = 0; k < frames; k++)
      signal[k] = noise->loop[(noise_input_start(matrix, i) + k) % NOISE_LOOP];
    assert_int_equal(pinfold_filter_read(filter, i, output, 0, noise->taps, taps, NULL),
                     PINFOLD_OK);
    test_convolve(signal, frames, taps, noise->taps, sum, frames);
  }
  free(signal);
  free(taps);
  pinfold_filter_unref(filter);
  return sum;
}

static void references_equal_plain_convolution(void **state) {
  (void)state;
  static const size_t lengths[] = {
      1, 777, NOISE_LOOP - 1, NOISE_LOOP, NOISE_LOOP + 1, 2 * NOISE_LOOP, 30000};
  for (uint32_t l = 0; l < COUNT_OF(lengths); l++) {
    Noise noise;
    assert_int_equal(noise_init(&noise, 3, 2, lengths[l], 64, NULL), PINFOLD_OK);
    const NoiseMatrix matrix = {.noise = &noise, .filter_seed = l, .input_seed = 5 * l};
    const size_t settled = round_up(lengths[l], NOISE_LOOP);
    const size_t frames = settled + NOISE_LOOP;
    Reference steady;
    Reference onset;
    assert_int_equal(reference_steady(&steady, &matrix, NULL), PINFOLD_OK);
    assert_int_equal(reference_onset(&onset, &matrix, frames, NULL), PINFOLD_OK);
    for (size_t o = 0; o < noise.outputs; o++) {
      double *expected = convolve_in_full(&matrix, (uint32_t)o, frames);
      assert_db_below(test_error_db(onset.samples + o * frames, expected, frames), -145);
      assert_db_below(
          test_error_db(steady.samples + o * NOISE_LOOP, expected + settled, NOISE_LOOP), -145);
      free(expected);
    }
    reference_free(&steady);
    reference_free(&onset);
    noise_free(&noise);
  }
}

/// Equal filters share their spectra, which would flatter a crowd.
static void no_two_instances_of_a_crowd_share_a_path(void **state) {
  (void)state;
  enum { INSTANCES = 4096 };
  const Noise noise = {.inputs = 2, .outputs = 2, .taps = 1};
  bool *taken = test_zeros(1 << 18, sizeof *taken);
  for (uint32_t number = 0; number < INSTANCES; number++) {
    NoiseMatrix matrix = instance_matrix(&noise, number);
    for (int swaps = 0; swaps < 2; swaps++, matrix.filter_seed++) {
      for (uint32_t cell = 0; cell < 4; cell++) {
        const size_t offset = noise_path(&matrix, cell % 2, cell / 2).offset;
        assert_false(taken[offset]);
        taken[offset] = true;
      }
    }
  }
  free(taken);
}

static void paths_of_the_largest_matrix_are_distinct(void **state) {
  (void)state;
  const Noise noise = {.inputs = PINFOLD_MAX_CHANNELS, .outputs = PINFOLD_MAX_CHANNELS, .taps = 1};
  const NoiseMatrix matrix = {.noise = &noise, .filter_seed = 3};
  bool *taken = test_zeros(1 << 18, sizeof *taken);
  for (uint32_t cell = 0; cell < noise.inputs * noise.outputs; cell++) {
    const NoisePath path = noise_path(&matrix, cell % noise.inputs, cell / noise.inputs);
    assert_false(taken[path.offset]);
    assert_true(path.gain != 0);
    taken[path.offset] = true;
  }
  free(taken);
}

// Instances with equal taps would share their spectra, and flatter a crowd.
static void instances_of_a_crowd_share_no_path(void **state) {
  (void)state;
  const Noise noise = {.inputs = 2, .outputs = 2, .taps = 1};
  bool *taken = test_zeros(1 << 18, sizeof *taken);
  for (uint32_t cell = 0; cell < 4096 * 4; cell++) {
    const NoiseMatrix matrix = instance_matrix(&noise, cell / 4);
    const size_t offset = noise_path(&matrix, cell % 2, cell / 2 % 2).offset;
    assert_false(taken[offset]);
    taken[offset] = true;
  }
  free(taken);
}

static void comparing_counts_wrong_samples(void **state) {
  (void)state;
  enum { COUNT = 11 };
  const Reference zeros = {test_zeros(NOISE_LOOP, sizeof(float)), NOISE_LOOP, .power = 1};
  const Reference ones = {test_zeros(NOISE_LOOP, sizeof(float)), NOISE_LOOP, .power = 1};
  for (size_t k = 0; k < NOISE_LOOP; k++)
    ones.samples[k] = 1;
  const float fade[COUNT] = {0, 0, 0.25F, 0.5F, 0.75F, 1, 1, 1.001F, 1, NAN, 1};
  Tally tally = {0};
  assert_true(isnan(tally_error_db(&tally)));
  reference_compare(&ones, NULL, 0, -2, fade, 7, &tally);
  assert_int_equal(tally.wrong, 3);
  tally = (Tally){0};
  reference_compare(&zeros, &ones, 0, NOISE_LOOP - 3, fade, COUNT, &tally);
  assert_int_equal(tally.wrong, 2);
  assert_int_equal(tally.samples, COUNT);
  assert_true(tally_error_db(&tally) > 0);
  free(zeros.samples);
  free(ones.samples);
}

static void quantiles_are_within_half_a_per_cent(void **state) {
  (void)state;
  static const double shares[] = {0.001, 0.5, 0.99, 0.999};
  for (uint64_t step = 1; step <= 1000000; step *= 100) {
    Histogram histogram = {0};
    assert_true(isnan(histogram_quantile_us(&histogram, 0.5)));
    for (uint64_t k = 1; k <= 10000; k++)
      histogram_add(&histogram, k * step);
    for (size_t s = 0; s < COUNT_OF(shares); s++) {
      const double exact = shares[s] * 10 * (double)step;
      assert_true(fabs(histogram_quantile_us(&histogram, shares[s]) / exact - 1) < 0.005);
    }
    histogram_add(&histogram, UINT64_C(1) << 50);
    assert_true(histogram_quantile_us(&histogram, 1) == 0x1p50 / 1000);
  }
}

static void figures_are_read_by_their_whole_name(void **state) {
  (void)state;
  const RowFigures figures = figures_parse("visitor_misses=7 p99_us=2.5\nmisses=3 p999_us=4");
  assert_true(figures.misses == 3 && figures.visitor_misses == 7);
  assert_true(figures.p99_us == 2.5 && figures.p999_us == 4 && isnan(figures.p50_us));
  for (size_t index = 0; index < FIGURE_COUNT; index++)
    assert_non_null(figure_name(index));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(references_equal_plain_convolution),
      cmocka_unit_test(no_two_instances_of_a_crowd_share_a_path),
      cmocka_unit_test(paths_of_the_largest_matrix_are_distinct),
      cmocka_unit_test(instances_of_a_crowd_share_no_path),
      cmocka_unit_test(comparing_counts_wrong_samples),
      cmocka_unit_test(quantiles_are_within_half_a_per_cent),
      cmocka_unit_test(figures_are_read_by_their_whole_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
