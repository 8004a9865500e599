// SPDX-License-Identifier: ISC
// The shaping's controls on a stream.
#include "rig.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static PinfoldShaping some_shaping(TestRandom *random, PinfoldNormalise normalise) {
  return (PinfoldShaping){.gain_db = (float)test_random_between(random, 0, 30) - 20,
                          .predelay_ms = (float)test_random_size(random, 1, 800) / 10,
                          .low_cut_hz = (float)test_random_size(random, 40, 2000),
                          .high_cut_hz = (float)test_random_size(random, 1000, 20000),
                          .width_percent = (float)test_random_between(random, 0, 200) - 100,
                          .normalise = normalise};
}

static double shaped_error_db(const Rig *rig, const char *path, size_t first) {
  PinfoldFilter *plain = load_stereo(path, 0), *shaped;
  assert_int_equal(pinfold_shape(plain, &rig->controls.shaping, &shaped, NULL), PINFOLD_OK);
  const double error_db = rig_error_db(rig, shaped, first);
  pinfold_filter_unref(shaped);
  pinfold_filter_unref(plain);
  return error_db;
}

static void the_stream_sounds_as_the_shaped_filter_with_no_remake(void **state) {
  (void)state;
  const char *path = write_room("room.wav", 4, 3000, RATE, 1);
  TestRandom random = {2};
  for (PinfoldNormalise normalise = 0; normalise <= PINFOLD_NORMALISE_OUTPUT; normalise++) {
    Rig rig = rig_new(test_audio_noise(2, 32000, RATE, 3));
    pinfold_player_set_file(rig.player, 0, path);
    rig.controls.shaping = some_shaping(&random, normalise);
    rig_play(&rig, 7000);
    assert_db_below(shaped_error_db(&rig, path, 0), EXACT_DB);
    const uint32_t plans = rig_plans(&rig);
    rig.controls.shaping = some_shaping(&random, normalise);
    rig_play(&rig, 32000);
    assert_db_below(shaped_error_db(&rig, path, 28000), EXACT_DB);
    assert_int_equal(rig_plans(&rig), plans);
    rig_free(&rig);
  }
}

static void normalising_follows_a_cut_that_is_still_moving(void **state) {
  (void)state;
  const char *path = write_room("room.wav", 4, 3000, RATE, 1);
  for (PinfoldNormalise by = PINFOLD_NORMALISE_ENERGY; by <= PINFOLD_NORMALISE_PEAK; by++) {
    Rig rig = rig_new(test_audio_noise(2, 12000, RATE, 3));
    pinfold_player_set_file(rig.player, 0, path);
    rig.controls.shaping.normalise = by;
    rig_play(&rig, 4000);
    rig.controls.shaping.low_cut_hz = 9000;
    rig.controls.shaping.width_percent = -60;
    rig_play(&rig, 12000);
    // That is within 0.3 dB, where the level has had to rise by more than 8.
    assert_db_below(shaped_error_db(&rig, path, 8000), -29);
    rig_free(&rig);
  }
}

/// The most by which the output departs from a tone of that frequency, over three frames.
static double sharpest_corner(const Rig *rig, double hz, size_t first) {
  const double twice_cosine = 2 * cos(2 * M_PI * hz / RATE);
  double sharpest = 0;
  for (uint32_t c = 0; c < 2; c++)
    for (const float *at = rig->out.samples[c] + first; at < rig->out.samples[c] + rig->done; at++)
      sharpest = fmax(sharpest, fabs(at[0] - twice_cosine * at[-1] + at[-2]));
  return sharpest;
}

static void no_control_clicks_or_leaves_a_gap(void **state) {
  (void)state;
  enum { TONE_HZ = 200, STEP = 1500, STEPS = 120 };
  const char *paths[] = {write_taps("tap.wav", 2, 0, (float[]){0.5F, 0.2F}),
                         write_taps("late.wav", 1, 9, &(float){0.2F}), ""};
  Rig rig = rig_new(sine(TONE_HZ, (size_t)STEP * (STEPS + 3)));
  pinfold_player_set_file(rig.player, 0, paths[0]);
  rig_play(&rig, STEP);
  // The first predelay has no past to read yet.
  rig.controls.shaping.predelay_ms = 30;
  rig_play(&rig, (size_t)3 * STEP);
  for (size_t i = STEP; i < rig.done; i++)
    assert_float_equal(rig.out.samples[0][i], rig.in.samples[0][i] / 2, 1e-6);

  TestRandom random = {4};
  for (size_t step = 0; step < STEPS; step++) {
    const PinfoldLiveId id =
        test_random_between(&random, 0, PINFOLD_LIVE_LAYER(1, PINFOLD_LAYER_SOLO));
    const PinfoldParameter *control = &pinfold_live_info(id)->parameter;
    const float share = (float)test_random_between(&random, 0, 3) / 3;
    const float most = strcmp(control->unit, "dB") == 0 ? 3 : control->maximum;
    const bool is_q = strstr(control->name, "-q") != NULL;
    if (id != PINFOLD_LIVE_LAYER(0, PINFOLD_LAYER_CHANNEL))
      pinfold_live_set(&rig.live, id,
                       is_q ? 0.3F + share : control->minimum + share * (most - control->minimum));
    if (step % 3 == 0)
      rig.controls.shaping = step % 2 ? some_shaping(&random, 0) : (PinfoldShaping){0};
    rig.controls.shaping.gain_db = MIN(rig.controls.shaping.gain_db, 0);
    if (step % 7 == 0)
      pinfold_player_set_layer(rig.player, 1, paths[1 + step % 2]);
    rig_play(&rig, rig.done + test_random_between(&random, 100, STEP));
  }
  // A glide's corners are at a thousandth of the level, and a step would be near the level itself.
  assert_db_below(20 * log10(sharpest_corner(&rig, TONE_HZ, STEP)), -50);
  rig_free(&rig);
}

static void a_long_predelay_keeps_the_stream_awake(void **state) {
  (void)state;
  const char *path = write_room("short.wav", 2, 100, RATE, 1);
  TestAudio in = test_audio_silence(2, (size_t)5 * RATE, RATE);
  test_noise(in.samples[0], 500, 1);
  test_noise(in.samples[1] + (size_t)3 * RATE, 500, 2);
  Rig rig = rig_new(in);
  pinfold_player_set_file(rig.player, 0, path);
  rig.controls.shaping = (PinfoldShaping){.predelay_ms = 900, .low_cut_hz = 30};
  rig_play(&rig, RATE);
  assert_db_below(shaped_error_db(&rig, path, 0), EXACT_DB);
  // Once it sleeps, a longer one finds nothing of the old sound.
  rig_play(&rig, (size_t)3 * RATE - 1000);
  rig.controls.shaping.predelay_ms = 1900;
  rig_play(&rig, (size_t)5 * RATE);
  assert_db_below(shaped_error_db(&rig, path, (size_t)5 * RATE / 2), EXACT_DB);
  rig_free(&rig);
}

static void play_ramp(Rig *rig) {
  for (rig->done = 0; rig->done < RATE;) {
    rig->controls.shaping.decay_ms = 20 + (float)rig->done / 200;
    rig->controls.shaping.high_cut_hz = 9000 - (float)rig->done / 8;
    rig_play(rig, rig->done + BLOCK);
  }
}

static void remakes_are_paced_and_the_same_in_each_export(void **state) {
  (void)state;
  const char *path = write_room("room.wav", 4, 3000, RATE, 1);
  Rig rig = rig_new(test_audio_noise(2, (size_t)2 * RATE, RATE, 3));
  pinfold_player_set_file(rig.player, 0, path);
  rig.controls.shaping.normalise = PINFOLD_NORMALISE_ENERGY;
  play_ramp(&rig);
  assert_in_range(rig_plans(&rig), 4, 5);
  TestReference first = test_reference_of(&rig.out);
  pinfold_player_reset(rig.player);
  play_ramp(&rig);
  assert_db_below(test_difference(&rig.out, &first, 0, 0, RATE).error_db, -120);
  test_reference_free(&first);
  // The last value is not lost.
  rig_play(&rig, (size_t)2 * RATE);
  assert_db_below(shaped_error_db(&rig, path, (size_t)3 * RATE / 2), EXACT_DB);
  rig_free(&rig);
}

static void an_export_does_not_depend_on_what_was_played_before(void **state) {
  (void)state;
  const char *path = write_room("room.wav", 4, 3000, RATE, 1);
  TestReference first = {0};
  for (int has_played = 0; has_played < 2; has_played++) {
    Rig rig = rig_new(test_audio_noise(2, RATE, RATE, 3));
    pinfold_player_set_file(rig.player, 0, path);
    rig.controls.shaping =
        (PinfoldShaping){.normalise = PINFOLD_NORMALISE_ENERGY, .decay_ms = 20, .high_cut_hz = 500};
    rig_play(&rig, has_played ? 1000 : 0);
    pinfold_player_reset(rig.player);
    play_ramp(&rig);
    if (has_played)
      assert_db_below(test_difference(&rig.out, &first, 0, 0, RATE).error_db, -120);
    else
      first = test_reference_of(&rig.out);
    rig_free(&rig);
  }
  test_reference_free(&first);
}

static void a_new_file_gets_the_controls_that_came_with_it(void **state) {
  (void)state;
  const char *paths[] = {write_room("a.wav", 2, 300, RATE, 1),
                         write_room("b.wav", 2, 300, RATE, 2)};
  Rig rig = rig_new(test_audio_noise(2, RATE / 2, RATE, 3));
  for (uint32_t step = 0; step < 6; step++) {
    rig.controls.shaping.normalise = step % 3;
    if (step % 2)
      pinfold_player_set_controls(rig.player, &rig.controls);
    pinfold_player_set_file(rig.player, 0, paths[step % 2]);
    rig_play(&rig, rig.done + 4000);
    assert_db_below(shaped_error_db(&rig, paths[step % 2], rig.done - 1000), EXACT_DB);
  }
  rig_free(&rig);
}

int run_control_cases(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_stream_sounds_as_the_shaped_filter_with_no_remake),
      cmocka_unit_test(normalising_follows_a_cut_that_is_still_moving),
      cmocka_unit_test(no_control_clicks_or_leaves_a_gap),
      cmocka_unit_test(a_long_predelay_keeps_the_stream_awake),
      cmocka_unit_test(remakes_are_paced_and_the_same_in_each_export),
      cmocka_unit_test(an_export_does_not_depend_on_what_was_played_before),
      cmocka_unit_test(a_new_file_gets_the_controls_that_came_with_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
