// SPDX-License-Identifier: ISC
// Another rate: the same gain, at both ends of a response, and the same small delay on every path.
#include "loading.h"

#include <complex.h>

static const uint32_t rates[] = {44100, 48000, 96000, 192000};

/// Channel 0 is one tap at the very start, 1 one at the very end, and 2 has no deep notch.
static const char *save_probes(uint32_t rate) {
  TestAudio audio = test_audio_silence(3, rate / 100 + 1, rate);
  audio.samples[0][0] = audio.samples[1][rate / 100] = 0.5F;
  test_noise_ir(audio.samples[2], audio.frames, 20, rate);
  audio.samples[2][0] = 4;
  return save("probes.wav", audio);
}

static void gain_is_kept_between_any_two_rates(void **state) {
  (void)state;
  for (size_t from = 0; from < COUNT_OF(rates); from++) {
    const char *path = save_probes(rates[from]);
    PinfoldIr *original = must_load(OPTIONS(path));
    for (size_t to = 0; to < COUNT_OF(rates); to++) {
      PinfoldIr *ir = must_load(OPTIONS(path, .rate = rates[to]));
      for (uint32_t c = 0; c < 3; c++) {
        for (int step = 0; step <= 60; step++) {
          const double hz = 50 * pow(16000 / 50.0, step / 60.0);
          assert_near(gain_db_at(ir->filter, c, c, hz), gain_db_at(original->filter, c, c, hz),
                      0.02);
        }
      }
      pinfold_ir_free(ir);
    }
    pinfold_ir_free(original);
  }
}

static void the_delay_is_small_and_reported(void **state) {
  (void)state;
  static const uint32_t all[] = {8000, 22050, 44100, 48000, 96000, 192000, 768000};
  for (size_t from = 0; from < COUNT_OF(all); from++) {
    const char *path = save_probes(all[from]);
    for (size_t to = 0; to < COUNT_OF(all); to++) {
      PinfoldIr *ir = must_load(OPTIONS(path, .rate = all[to]));
      const double rate = all[to], span = floor(all[from] / 100.0) / all[from] * rate;
      const double first = (double)peak_position(ir->filter, 0, 0);
      const double most = (all[from] == 8000 ? 0.875e-3 : 0.25e-3) * rate;
      assert_true(first <= most && ir->added_frames <= most);
      assert_near(first, ir->added_frames, 1.6 * fmax(rate / all[from], 1));
      assert_near((double)peak_position(ir->filter, 1, 1), first + span, 1);
      assert_near(gain_db_at(ir->filter, 0, 0, 1000), -6.02, 0.1);
      assert_true(from != to || ir->added_frames == 0);
      pinfold_ir_free(ir);
    }
  }
}

static void files_of_different_rates_line_up(void **state) {
  (void)state;
  const char *files[] = {save_taps("44.wav", 44100, TAPS(1)), save_taps("48.wav", 48000, TAPS(1)),
                         save_taps("96.wav", 96000, TAPS(1))};
  PinfoldIr *ir = must_load(&(PinfoldIrOptions){.files = files, .file_count = 3, .rate = 48000});
  for (uint32_t c = 0; c < 3; c++)
    assert_near((double)peak_position(ir->filter, c, c), ir->added_frames, 1);
  pinfold_ir_free(ir);
}

static double complex response_at(const PinfoldFilter *filter, uint32_t channel, double hz) {
  float *taps = read_path(filter, channel, channel);
  const double complex step = cexp(-2 * M_PI * I * hz / pinfold_filter_rate(filter));
  double complex sum = 0;
  for (size_t i = pinfold_filter_path_length(filter, channel, channel); i-- > 0;)
    sum = sum * step + taps[i];
  free(taps);
  return sum;
}

static void files_of_different_rates_have_one_phase(void **state) {
  (void)state;
  static const uint32_t all[] = {8000, 22050, 32000, 44100, 48000, 88200, 96000, 192000};
  for (size_t a = 0; a < COUNT_OF(all); a++) {
    for (size_t b = a + 1; b < COUNT_OF(all); b++) {
      const char *files[] = {save_taps("a.wav", all[a], TAPS(1)),
                             save_taps("b.wav", all[b], TAPS(1))};
      for (size_t to = 0; to < COUNT_OF(rates); to++) {
        PinfoldIr *ir =
            must_load(&(PinfoldIrOptions){.files = files, .file_count = 2, .rate = rates[to]});
        for (int step = 1; step <= 20; step++) {
          const double hz = 0.41 * MIN(all[a], rates[to]) * step / 20;
          const double complex ratio =
              response_at(ir->filter, 0, hz) / response_at(ir->filter, 1, hz);
          assert_near(carg(ratio) * 180 / M_PI, 0, 3);
          assert_near(cabs(ratio), 1, 0.01);
        }
        pinfold_ir_free(ir);
      }
    }
  }
}

static void a_conf_counts_in_its_files_frames(void **state) {
  (void)state;
  save_taps("48.wav", 48000, TAPS(1));
  const char *path = test_scratch_text("a.conf", "/impulse/read 1 1 1 480 0 0 1 48.wav\n"
                                                 "/impulse/dirac 1 2 1 480\n");
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 96000));
  assert_near((double)peak_position(ir->filter, 0, 0), 960 + ir->added_frames, 2);
  float *read = read_path(ir->filter, 0, 0);
  assert_path(ir->filter, 0, 1, read, pinfold_filter_length(ir->filter));
  free(read);
  pinfold_ir_free(ir);
}

static void a_file_without_a_rate_takes_the_option(void **state) {
  (void)state;
  const char *path = test_scratch_text("pair.txt", "0.5\n0.5\n");
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 96000, .ir_rate = 48000));
  assert_near(gain_db_at(ir->filter, 0, 0, 12000), -3.01, 0.01);
  pinfold_ir_free(ir);
}

static void the_name_picks_the_file_for_the_rate(void **state) {
  (void)state;
  test_scratch_text("eq_44100_2.txt", "1");
  test_scratch_text("eq_96000_2.txt", "2");
  const char *pattern = test_scratch("eq_$samplerate$_$channels$.txt");
  PinfoldIr *ir = must_load(OPTIONS(pattern, .rate = 96000, .ir_rate = 44100, .inputs = 2));
  assert_path(ir->filter, 1, 1, TAPS(2));
  assert_string_equal(ir->files[0].path, test_scratch("eq_96000_2.txt"));
  pinfold_ir_free(ir);
  PinfoldError why;
  assert_int_equal(pinfold_ir_load(OPTIONS(pattern, .rate = 48000, .inputs = 2), &ir, &why),
                   PINFOLD_IO_ERROR);
  assert_non_null(strstr(why.message, "eq_48000_2.txt: No such file"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gain_is_kept_between_any_two_rates),
      cmocka_unit_test(the_delay_is_small_and_reported),
      cmocka_unit_test(files_of_different_rates_line_up),
      cmocka_unit_test(files_of_different_rates_have_one_phase),
      cmocka_unit_test(a_conf_counts_in_its_files_frames),
      cmocka_unit_test(a_file_without_a_rate_takes_the_option),
      cmocka_unit_test(the_name_picks_the_file_for_the_rate),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
