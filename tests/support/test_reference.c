// SPDX-License-Identifier: ISC
// Every other test trusts the reference, so it is checked against the definition of convolution.
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static void check_against_direct_sum(size_t frames, size_t length, uint64_t seed) {
  TestAudio input = test_audio_noise(2, frames, 48000, seed);
  TestAudio ir = test_audio_ir(6, length, 48000, 10, seed);
  TestReference fast = test_reference_in_layout(&input, &ir, "matrix");
  assert_int_equal(fast.channels, 3);
  assert_int_equal(fast.frames, frames + length - 1);
  double worst = 0;
  for (uint32_t output = 0; output < 3; ++output) {
    for (size_t f = 0; f < fast.frames; ++f) {
      double sum = 0;
      for (size_t t = f < frames ? 0 : f - frames + 1; t < length && t <= f; ++t) {
        sum += (double)ir.samples[output][t] * input.samples[0][f - t] +
               (double)ir.samples[3 + output][t] * input.samples[1][f - t];
      }
      assert_true(!isnan(fast.samples[output][f]));
      worst = fmax(worst, fabs(sum - fast.samples[output][f]));
    }
  }
  assert_true(worst < 1e-13);
  test_reference_free(&fast);
  test_audio_free(&ir);
  test_audio_free(&input);
}

static void equals_direct_convolution(void **state) {
  (void)state;
  TestRandom random = {1};
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const size_t frames = test_random_size(&random, 1, 3000);
    check_against_direct_sum(frames, test_random_size(&random, 1, 3000), seed);
  }
  check_against_direct_sum(300000, 20, 60); // Several transforms.
}

static void error_is_relative_rms(void **state) {
  (void)state;
  assert_float_equal(test_error_db((float[]){3.5f, 4}, (double[]){3, 4}, 2), -20, 1e-4);
  assert_true(test_error_db((float[]){0, 0}, (double[]){0, 0}, 2) == -INFINITY);
  assert_true(test_error_db((float[]){1e-30f, 0}, (double[]){0, 0}, 2) == INFINITY);
  assert_true(test_error_db((float[]){NAN, 4}, (double[]){3, 4}, 2) == INFINITY);
}

static void difference_finds_the_bad_sample_in_a_file(void **state) {
  (void)state;
  TestAudio audio = test_audio_noise(3, 1000, 44100, 1);
  TestReference expected = test_reference_of(&audio);
  audio.samples[2][700] += 0.001f;
  test_audio_write(&audio, test_scratch("audio.wav"));
  TestAudio read = test_audio_read(test_scratch("audio.wav"));
  assert_true(test_difference(&read, &expected, 0, 0, 700).error_db == -INFINITY);
  const TestDifference difference = test_difference(&read, &expected, 0, 0, 1000);
  assert_int_equal(difference.first_bad_frame, 700);
  assert_int_equal(difference.first_bad_channel, 2);
  assert_true(test_difference(&read, &expected, 1, 0, 700).error_db > 0);
  test_audio_free(&read);
  test_reference_free(&expected);
  test_audio_free(&audio);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equals_direct_convolution),
      cmocka_unit_test(error_is_relative_rms),
      cmocka_unit_test(difference_finds_the_bad_sample_in_a_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
