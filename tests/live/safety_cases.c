// SPDX-License-Identifier: ISC
// What a crossover and room correction need: latency, strictness, and each channel's own gain.
#include "rig.h"

#include <math.h>
#include <string.h>

static float peak_of(const Rig *rig, uint32_t channel, size_t first) {
  float peak = 0;
  for (size_t i = first; i < rig->done; i++)
    peak = fmaxf(peak, fabsf(rig->out.samples[channel][i]));
  return peak;
}

static void the_filters_latency_is_reported_and_delays_the_bypass(void **state) {
  (void)state;
  // It may be more than the filter's length, and the stream must not sleep before it is out.
  enum { LATENCY = 20000 };
  TestAudio in = test_audio_silence(2, (size_t)3 * LATENCY, RATE);
  test_noise(in.samples[0], 300, 1);
  test_noise(in.samples[1] + LATENCY, 300, 2);
  for (int is_equalised = 0; is_equalised < 2; is_equalised++) {
    Rig rig = rig_new(test_audio_silence(2, in.frames, RATE));
    for (uint32_t c = 0; c < 2; c++)
      memcpy(rig.in.samples[c], in.samples[c], in.frames * sizeof(float));
    pinfold_player_set_file(rig.player, 0, write_room("short.wav", 2, 100, RATE, 1));
    pinfold_player_set_bypass(rig.player, true);
    pinfold_live_set(&rig.live, PINFOLD_LIVE_BAND(1, PINFOLD_BAND_GAIN), (float)is_equalised);
    rig.controls.latency = LATENCY;
    rig_play(&rig, in.frames);
    PinfoldStats stats;
    pinfold_stats(pinfold_player_engine(rig.player), &stats);
    assert_int_equal(stats.latency, LATENCY);
    TestReference expected = test_reference_of(&in);
    assert_true(test_difference(&rig.out, &expected, LATENCY, 0, in.frames).error_db == -INFINITY);
    test_reference_free(&expected);
    rig_free(&rig);
  }
  test_audio_free(&in);
}

static void strict_lets_only_a_fitting_filter_through(void **state) {
  (void)state;
  const char *left = write_taps("left.wav", 2, 0, (float[]){0.5F, 0});
  const char *wide = write_taps("wide.wav", 6, 0, (float[]){1, 1, 1, 1, 1, 1});
  Rig rig = rig_new(sine(1000, 16000));
  pinfold_player_set_strict(rig.player, true);
  pinfold_player_set_bypass(rig.player, true);
  pinfold_player_set_mix(rig.player, 1, 1);
  pinfold_live_set(&rig.live, PINFOLD_LIVE_MIX, 0);
  rig_play(&rig, 2000);
  assert_true(peak_of(&rig, 0, 0) == 0);
  pinfold_player_set_file(rig.player, 0, left);
  rig_play(&rig, 4000);
  rig.controls.layout = PINFOLD_LAYOUT_MATRIX;
  pinfold_player_set_file(rig.player, 0, wide);
  pinfold_player_reset(rig.player);
  rig_play(&rig, 6000);
  assert_non_null(strstr(pinfold_player_latest(rig.player)->error, "is 2x3 and the stream is 2x2"));
  assert_float_equal(peak_of(&rig, 0, 4000), 0.25, 1e-6);
  assert_true(peak_of(&rig, 1, 0) == 0);

  // One that came in meanwhile falls silent.
  pinfold_player_set_strict(rig.player, false);
  pinfold_player_set_file(rig.player, 0, wide);
  rig_play(&rig, 9000);
  assert_int_equal(pinfold_player_latest(rig.player)->layers[0]->own_outputs, 3);
  pinfold_player_set_strict(rig.player, true);
  rig_play(&rig, 16000);
  assert_true(peak_of(&rig, 0, 14000) == 0);
  assert_int_equal(pinfold_player_latest(rig.player)->status, PINFOLD_BAD_LAYOUT);
  assert_string_equal(pinfold_player_latest(rig.player)->files[0], wide);
  rig_free(&rig);
}

static void a_channel_glides_down_in_five_milliseconds(void **state) {
  (void)state;
  enum { GLIDE = RATE / 200 };
  Rig rig = rig_new(test_audio_silence(2, 3000, RATE));
  for (size_t i = 0; i < 3000; i++)
    rig.in.samples[0][i] = rig.in.samples[1][i] = 0.5F;
  assert_true(pinfold_player_set_channel_gain(rig.player, PINFOLD_OUTPUT, 1, 0.5F));
  rig_play(&rig, 1000);
  assert_true(pinfold_player_set_channel_mute(rig.player, PINFOLD_INPUT, 0, true));
  rig_play(&rig, 2000);
  for (int i = 0; i < 2000; i++) {
    const float left = fminf(fmaxf((float)(1000 + GLIDE - i) / GLIDE, 0), 1);
    assert_float_equal(rig.out.samples[0][i], left / 2, 1e-6F);
    assert_true(rig.out.samples[1][i] == 0.25F);
  }
  float in[2], out[2];
  pinfold_player_channel_peaks(rig.player, PINFOLD_OUTPUT, out);
  rig_play(&rig, 3000);
  pinfold_player_channel_peaks(rig.player, PINFOLD_INPUT, in);
  pinfold_player_channel_peaks(rig.player, PINFOLD_OUTPUT, out);
  assert_true(in[0] == 0.5F && in[1] == 0.5F && out[0] == 0 && out[1] == 0.25F);
  assert_false(pinfold_player_set_channel_gain(rig.player, PINFOLD_OUTPUT, 2, 1));
  assert_false(pinfold_player_set_channel_gain(rig.player, PINFOLD_INPUT, 0, NAN));
  rig_free(&rig);
}

int run_safety_cases(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_filters_latency_is_reported_and_delays_the_bypass),
      cmocka_unit_test(strict_lets_only_a_fitting_filter_through),
      cmocka_unit_test(a_channel_glides_down_in_five_milliseconds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
