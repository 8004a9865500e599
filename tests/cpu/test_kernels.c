// SPDX-License-Identifier: ISC
// Each set of kernels against float64.
#include "base/floats.h"
#include "cpu/fft.h"
#include "support/require.h"
#include "support/support.h"

#include <pinfold/devices.h>

#include <math.h>
#include <stdlib.h>

extern const Kernels kernels_sixteen_wide;

static const Kernels *set_at(uint32_t index) {
  return index == 0 ? &kernels_sixteen_wide : kernels_available(index - 1);
}

/// The error of one block of overlap-save. Audio is given unaligned.
static double block_error_db(const Kernels *kernels, uint32_t size) {
  Fft *fft = fft_acquire(kernels, size);
  assert_non_null(fft);
  float *audio = floats_new(4 * (size_t)size + 1), *spectra = floats_new(6 * (size_t)size);
  float *window = audio + 1, *taps = window + 2 * size, *result = taps + size;
  float *input = spectra, *filter = input + 2 * size, *sums = filter + 2 * size;
  test_noise(window, 2 * (size_t)size, size);
  test_noise_ir(taps, size, 0, size + 1);

  const size_t stride = kernels_tile_floats(kernels);
  kernels->forward(&fft->twiddles, window, window + size, input, input, stride);
  kernels->forward(&fft->twiddles, taps, fft->silence, sums, filter, stride);
  const Span one = {0, 1};
  const Products products = {.filter = filter,
                             .input = input,
                             .terms = &(Term){.span = one},
                             .first_term = (uint32_t[]){0, 1},
                             .sounding = &one,
                             .wanted = one,
                             .stored = 1,
                             .tiles = fft->twiddles.tiles,
                             .outputs = 1,
                             .depth = 1,
                             .sums = sums};
  kernels->multiply(&products, 0, products.tiles);
  kernels->inverse(&fft->twiddles, sums, result);
  for (uint32_t frame = 0; frame < size; frame++)
    result[frame] /= (float)size;

  double *expected = test_zeros(2 * (size_t)size, sizeof *expected);
  test_convolve(window, 2 * (size_t)size, taps, size, expected, 2 * (size_t)size);
  const double error = test_error_db(result, expected + size, size);
  free(expected);
  free(audio);
  free(spectra);
  fft_release(fft);
  return error;
}

static void every_size_convolves(void **state) {
  (void)state;
  for (uint32_t s = 0; set_at(s); s++) {
    double worst = -INFINITY;
    for (uint32_t size = kernels_tile_bins(set_at(s)); size <= 1u << 18; size *= 2) {
      const double error = block_error_db(set_at(s), size);
      assert_db_below(error, -128);
      worst = fmax(worst, error);
    }
    print_message("%s: at worst %.1f dB\n", set_at(s)->name, worst);
  }
}

static void dot_takes_any_length(void **state) {
  (void)state;
  float a[70], b[70];
  for (int i = 0; i < 70; i++) {
    a[i] = (float)(i % 7 - 2);
    b[i] = (float)(i % 11 + 1);
  }
  for (uint32_t s = 0; set_at(s); s++) {
    float expected = 0;
    for (size_t count = 0; count < 69; expected += a[count + 1] * b[count], count++)
      assert_true(set_at(s)->dot(a + 1, b, count) == expected);
  }
}

static void any_sample_breaks_silence(void **state) {
  (void)state;
  for (uint32_t s = 0; set_at(s); s++) {
    float samples[128] = {0};
    for (size_t at = 0; at < 128; at++) {
      samples[at] = 1e-30f;
      assert_false(set_at(s)->is_silent(samples, 128));
      samples[at] = -0.0f;
      assert_true(set_at(s)->is_silent(samples, 128));
    }
  }
}

static void the_environment_picks_the_set(void **state) {
  (void)state;
  for (uint32_t s = 0; kernels_available(s); s++) {
    setenv("PINFOLD_SIMD", kernels_available(s)->name, 1);
    assert_string_equal(pinfold_cpu_instructions(), kernels_available(s)->name);
    assert_true(kernels_tile_bins(kernels_for(FFT_SMALLEST)) <= FFT_SMALLEST);
  }
  setenv("PINFOLD_SIMD", "abacus", 1);
  assert_string_equal(pinfold_cpu_instructions(), kernels_available(0)->name);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_size_convolves),
      cmocka_unit_test(dot_takes_any_length),
      cmocka_unit_test(any_sample_breaks_silence),
      cmocka_unit_test(the_environment_picks_the_set),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
