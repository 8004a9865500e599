// SPDX-License-Identifier: ISC
#include "loading.h"

static PinfoldAnalysis analyse(const PinfoldIr *ir, uint32_t input, uint32_t output) {
  PinfoldAnalysis analysis;
  assert_int_equal(pinfold_analyse(ir->filter, input, output, &analysis, NULL), PINFOLD_OK);
  return analysis;
}

static void peak_and_levels_of_a_matrix_and_of_a_path(void **state) {
  (void)state;
  TestAudio audio = test_audio_silence(4, 48001, 48000);
  audio.samples[0][3] = 0.5F;
  audio.samples[1][48000] = -2;
  audio.samples[3][7] = 1;
  PinfoldIr *ir = must_load(OPTIONS(save("taps.wav", audio)));
  const PinfoldAnalysis all = analyse(ir, PINFOLD_ALL, PINFOLD_ALL), one = analyse(ir, 0, 0);
  assert_int_equal(all.length, 48001);
  assert_int_equal(all.peak_position, 48000);
  assert_near(all.peak, 2, 0);
  assert_near(all.peak_gain_db, 6.0206, 1e-3);
  assert_near(all.level_db, 10 * log10(5), 1e-3);
  assert_int_equal(one.peak_position, 3);
  assert_near(one.level_db, -6.0206, 1e-3);
  assert_near(one.decay_seconds, 0, 0);
  assert_near(analyse(ir, 1, 0).level_db, PINFOLD_SILENCE_DB, 0);
  float levels[4];
  assert_int_equal(pinfold_path_levels(ir->filter, levels, NULL), PINFOLD_OK);
  assert_near(levels[1], 6.0206, 1e-3);
  assert_near(levels[2], PINFOLD_SILENCE_DB, 0);
  PinfoldAnalysis none;
  assert_int_equal(pinfold_analyse(ir->filter, 2, 0, &none, NULL), PINFOLD_BAD_ARGUMENT);
  pinfold_ir_free(ir);
}

static void a_resonance_between_bins_is_found(void **state) {
  (void)state;
  const size_t lengths[] = {300, 5000, 131072};
  for (size_t l = 0; l < COUNT_OF(lengths); l++) {
    TestAudio audio = test_audio_silence(1, lengths[l], 48000);
    for (size_t i = 0; i < lengths[l]; i++)
      audio.samples[0][i] = (float)(exp(-7.0 * (double)i / (double)lengths[l]) *
                                    cos(2 * M_PI * 7234.56 * (double)i / 48000));
    PinfoldIr *ir = must_load(OPTIONS(save("ring.wav", audio)));
    const PinfoldAnalysis analysis = analyse(ir, 0, 0);
    assert_near(analysis.peak_gain_db, gain_db_at(ir->filter, 0, 0, 7234.56), 0.05);
    assert_near(analysis.peak_gain_hz, 7234.56, 48000.0 / (double)lengths[l] / 10);
    pinfold_ir_free(ir);
  }
}

static void decay_time_with_and_without_a_noise_floor(void **state) {
  (void)state;
  for (int noisy = 0; noisy < 2; noisy++) {
    TestAudio room = test_audio_ir(2, 144000, 48000, 150, 1); // 60 dB in 1.2 s
    TestAudio noise = test_audio_noise(1, 144000, 48000, 2);
    for (size_t i = 0; noisy && i < room.frames; i++)
      room.samples[0][i] += 5e-4F * noise.samples[0][i];
    test_audio_free(&noise);
    PinfoldIr *ir = must_load(OPTIONS(save("room.wav", room), .shaping = {.predelay_ms = 200}));
    assert_near(analyse(ir, 0, 0).decay_seconds, 1.2, 0.03);
    assert_near(analyse(ir, PINFOLD_ALL, PINFOLD_ALL).decay_seconds, 1.2, 0.03);
    pinfold_ir_free(ir);
  }
}

static void waveform_and_decay_curves(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_taps("few.wav", 48000, TAPS(1, -2, 0, 2, 1))));
  float low[8], high[8], decay[2];
  assert_int_equal(pinfold_waveform_curve(ir->filter, 0, 0, 8, 4, low, high, NULL), PINFOLD_OK);
  assert_memory_equal(low, ((float[]){-2, 0, 1, 0}), 4 * sizeof(float));
  assert_memory_equal(high, ((float[]){1, 2, 1, 0}), 4 * sizeof(float));
  assert_int_equal(pinfold_waveform_curve(ir->filter, 0, 0, 2, 4, low, high, NULL), PINFOLD_OK);
  assert_memory_equal(high, ((float[]){1, 1, -2, -2}), 4 * sizeof(float));
  assert_int_equal(pinfold_decay_curve(ir->filter, 0, 0, 4, 2, decay, NULL), PINFOLD_OK);
  assert_near(decay[0], 0, 0);
  assert_near(decay[1], -3.0103, 1e-3);
  pinfold_ir_free(ir);
}

static void the_response_curve_is_the_transform(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save("short.wav", test_audio_ir(1, 40, 48000, 30, 4))));
  float gains[11];
  assert_int_equal(pinfold_response_curve(ir->filter, 0, 0, 30, 30720, 0.001F, 11, gains, NULL),
                   PINFOLD_OK);
  for (int octave = 0; octave < 10; octave++)
    assert_near(gains[octave], gain_db_at(ir->filter, 0, 0, 30 << octave), 0.02);
  assert_near(gains[10], PINFOLD_SILENCE_DB, 0);
  assert_int_equal(pinfold_response_curve(ir->filter, 0, 0, 0, 1, 0, 1, gains, NULL),
                   PINFOLD_BAD_ARGUMENT);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(save("long.wav", test_audio_ir(2, 100000, 48000, 20, 4))));
  assert_int_equal(
      pinfold_response_curve(ir->filter, PINFOLD_ALL, PINFOLD_ALL, 2000, 16000, 0, 4, gains, NULL),
      PINFOLD_OK);
  for (int octave = 0; octave < 4; octave++)
    assert_near(gains[octave], 0, 0.5); // White, and of unit energy.
  pinfold_ir_free(ir);
}

static void an_output_s_worst_case_sums_its_paths_at_one_frequency(void **state) {
  (void)state;
  TestAudio audio = test_audio_silence(4, 20002, 48000);
  // Into output 0, in opposite polarities and at different times.
  audio.samples[0][0] = 0.9F;
  audio.samples[2][20001] = -0.9F;
  // Into output 1: cos and sin of half the angle, whose sum peaks at a quarter of the rate.
  audio.samples[1][0] = audio.samples[1][1] = audio.samples[3][0] = 0.5F;
  audio.samples[3][1] = -0.5F;
  const char *path = save("mix.wav", audio);
  PinfoldIr *ir = must_load(OPTIONS(path));
  float gains[2], hz[2];
  assert_int_equal(pinfold_output_gains(ir->filter, gains, hz, NULL), PINFOLD_OK);
  assert_near(gains[0], 20 * log10(1.8), 1e-3);
  assert_near(gains[1], 20 * log10(M_SQRT2), 1e-3);
  assert_near(hz[1], 12000, 50);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .shaping = {.normalise = PINFOLD_NORMALISE_OUTPUT}));
  assert_near(gain_db_at(ir->filter, 0, 0, 1000), -6.0206, 1e-3);
  pinfold_ir_free(ir);
}

static void phase_and_group_delay_of_an_all_pass_filter(void **state) {
  (void)state;
  const double pole = 0.9;
  TestAudio audio = test_audio_silence(1, 100400, 48000);
  audio.samples[0][100000] = (float)-pole;
  for (int i = 1; i < 400; i++)
    audio.samples[0][100000 + i] = (float)((1 - pole * pole) * pow(pole, i - 1));
  PinfoldIr *ir = must_load(OPTIONS(save("late.wav", audio)));
  float degrees[12], ms[12];
  assert_int_equal(pinfold_phase_curve(ir->filter, 0, 0, 15, 30720, 100000, 12, degrees, ms, NULL),
                   PINFOLD_OK);
  for (int octave = 0; octave < 11; octave++) {
    const double w = 2 * M_PI * (15 << octave) / 48000;
    assert_near(degrees[octave], (-w - 2 * atan2(pole * sin(w), 1 - pole * cos(w))) * 180 / M_PI,
                0.01);
    assert_near(ms[octave], (1 - pole * pole) / (1 - 2 * pole * cos(w) + pole * pole) / 48, 1e-4);
  }
  assert_true(isnan(degrees[11]) && isnan(ms[11]));
  assert_int_equal(pinfold_phase_curve(ir->filter, PINFOLD_ALL, 0, 1, 2, 0, 1, degrees, NULL, NULL),
                   PINFOLD_BAD_ARGUMENT);
  pinfold_ir_free(ir);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(peak_and_levels_of_a_matrix_and_of_a_path),
      cmocka_unit_test(a_resonance_between_bins_is_found),
      cmocka_unit_test(decay_time_with_and_without_a_noise_floor),
      cmocka_unit_test(waveform_and_decay_curves),
      cmocka_unit_test(the_response_curve_is_the_transform),
      cmocka_unit_test(an_output_s_worst_case_sums_its_paths_at_one_frequency),
      cmocka_unit_test(phase_and_group_delay_of_an_all_pass_filter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
