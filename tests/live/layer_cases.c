// SPDX-License-Identifier: ISC
// Layers, the equaliser and the mix on a stream.
#include "rig.h"

#include "engine/guard.h"
#include "support/scarcity.h"

#include <stdio.h>
#include <string.h>

static const char *layer_file(uint32_t layer) {
  static const uint32_t channels[] = {4, 2, 2, 4}, rates[] = {RATE, 44100, RATE, RATE};
  char name[16];
  (void)snprintf(name, sizeof name, "layer%u.wav", layer);
  return write_room(name, channels[layer], 700 + 900 * layer, rates[layer], 10 + layer);
}

static void scatter(PinfoldLive *live, TestRandom *random) {
  for (PinfoldLiveId id = 0; id < PINFOLD_LIVE_COUNT; id++) {
    const PinfoldParameter *control = &pinfold_live_info(id)->parameter;
    const float share = (float)test_random_between(random, 100, 900) / 1000;
    if (control->kind == PINFOLD_PARAMETER_NUMBER)
      pinfold_live_set(live, id, control->minimum + share * (control->maximum - control->minimum));
    else if (control->kind == PINFOLD_PARAMETER_TOGGLE)
      pinfold_live_set(live, id, share > 0.7F ? 1.0F : 0.0F);
  }
}

/// Against all that should sound, as one filter.
static double blend_error_db(const Rig *rig, const char *const *paths, float dry, size_t first) {
  PinfoldFilter *layers[PINFOLD_LAYERS] = {0}, *blended, *mixed;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    if (*paths[l])
      layers[l] = load_stereo(
          paths[l],
          (uint32_t)pinfold_live_get(&rig->live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL)));
  assert_int_equal(pinfold_blend(layers, &rig->controls.shaping, &rig->live, &blended, NULL), 0);
  float wet = 1;
  pinfold_live_mix(&rig->live, &dry, &wet);
  assert_int_equal(pinfold_mix_down(blended, dry, wet, &mixed, NULL), PINFOLD_OK);
  const double error_db = rig_error_db(rig, mixed, first);
  pinfold_filter_unref(mixed);
  pinfold_filter_unref(blended);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    pinfold_filter_unref(layers[l]);
  return error_db;
}

static void the_stream_sounds_as_the_blend(void **state) {
  (void)state;
  enum { SPAN = 20000, ROUNDS = 5 };
  static const uint32_t present[ROUNDS] = {0xF, 0x1, 0x6, 0x8, 0xB};
  TestRandom random = {5};
  Rig rig = rig_new(test_audio_noise(2, (size_t)SPAN * ROUNDS, RATE, 6));
  rig.controls.shaping = (PinfoldShaping){.low_cut_hz = 200,
                                          .width_percent = 40,
                                          .predelay_ms = 3,
                                          .normalise = PINFOLD_NORMALISE_ENERGY,
                                          .length_ms = 50};
  pinfold_player_set_mix(rig.player, 0.25F, 1);
  for (size_t round = 0; round < ROUNDS; round++) {
    const char *paths[PINFOLD_LAYERS];
    for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
      paths[l] = present[round] >> l & 1 ? layer_file(l) : "";
      assert_true(pinfold_player_set_layer(rig.player, l, paths[l]));
    }
    pinfold_live_set(&rig.live, PINFOLD_LIVE_LAYER(3, PINFOLD_LAYER_CHANNEL), (float)round);
    scatter(&rig.live, &random);
    rig_play(&rig, rig.done + 3000);
    if (round == 0)
      assert_db_below(blend_error_db(&rig, paths, 0.25F, 0), EXACT_DB);
    const uint32_t plans = rig_plans(&rig);
    scatter(&rig.live, &random);
    rig_play(&rig, (round + 1) * SPAN);
    assert_db_below(blend_error_db(&rig, paths, 0.25F, rig.done - 3000), EXACT_DB);
    assert_int_equal(rig_plans(&rig), plans);
  }
  rig_free(&rig);
}

static void a_player_that_is_not_live_makes_the_same_sound(void **state) {
  (void)state;
  Rig rig = rig_new(test_audio_noise(2, 9000, RATE, 6));
  pinfold_player_free(rig.player);
  assert_int_equal(pinfold_player_new(&(PinfoldPlayerSetup){2, 2, .rate = RATE}, &rig.player, NULL),
                   0);
  const char *paths[] = {layer_file(0), "", layer_file(2), ""};
  rig.controls.shaping = (PinfoldShaping){.gain_db = -3, .high_cut_hz = 5000};
  scatter(&rig.live, &(TestRandom){7});
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l += 2) {
    const PinfoldRequest request = {
        {&paths[l], 1, .shaping = rig.controls.shaping}, .live = &rig.live, .layer = l};
    assert_int_equal(pinfold_player_request(rig.player, &request, NULL), PINFOLD_OK);
  }
  assert_int_equal(pinfold_player_work(rig.player, NULL), PINFOLD_OK);
  pinfold_player_process(rig.player, (const float *const *)rig.in.samples, rig.out.samples,
                         rig.done = 9000);
  assert_db_below(blend_error_db(&rig, paths, 0, 0), EXACT_DB);
  rig_free(&rig);
}

static void a_missing_layer_keeps_its_name_and_silences_no_other(void **state) {
  (void)state;
  Rig rig = rig_new(test_audio_noise(2, 3000, RATE, 6));
  const char *paths[] = {"", "", layer_file(2), ""}, *gone = test_scratch("gone.wav");
  const PinfoldRequest request = {{&gone, .file_count = 1}, .keep_name = true, .layer = 1};
  assert_int_equal(pinfold_player_request(rig.player, &request, NULL), PINFOLD_OK);
  pinfold_player_set_layer(rig.player, 2, paths[2]);
  rig_play(&rig, 3000);
  assert_db_below(blend_error_db(&rig, paths, 0, 0), EXACT_DB);
  const PinfoldReport *report = pinfold_player_latest(rig.player);
  assert_true(report->sounding && report->status == PINFOLD_IO_ERROR && report->file_count == 0);
  assert_string_equal(report->layers[1]->files[0], gone);
  assert_non_null(strstr(report->layers[1]->error, "gone.wav"));
  assert_true(report->layers[2]->sounding && !report->layers[2]->status);
  assert_false(pinfold_player_set_layer(rig.player, PINFOLD_LAYERS, ""));
  rig_free(&rig);
}

static void moving_controls_is_real_time_safe(void **state) {
  (void)state;
  if (!guard_works)
    skip_because("allocations and locks cannot be watched under a sanitizer");
  TestRandom random = {8};
  Rig rig = rig_new(test_audio_noise(2, RATE, RATE, 6));
  const char *paths[] = {layer_file(0), layer_file(1), ""};
  pinfold_player_set_pace(rig.player, PINFOLD_PACE_LIVE);
  rig.controls.shaping.normalise = PINFOLD_NORMALISE_PEAK;
  for (uint32_t step = 0; rig.done < RATE; step++) {
    guard_begin();
    pinfold_player_set_layer(rig.player, step % 2, paths[step % 3]);
    scatter(&rig.live, &random);
    rig.controls.shaping.predelay_ms = (float)(step * step);
    rig.controls.shaping.low_cut_hz = (float)step * 10;
    rig_play(&rig, rig.done + RATE / 40);
    assert_null(guard_end());
    assert_int_equal(pinfold_player_work(rig.player, NULL), PINFOLD_OK);
  }
  rig_free(&rig);
}

static void running_out_of_memory_loses_nothing(void **state) {
  (void)state;
  const char *paths[] = {write_room("a.wav", 1, 40, RATE, 1), write_room("b.wav", 1, 40, RATE, 2),
                         "", ""};
  // Most allocations are the pages of the delays, so it strides.
  for (long count = 0, failed = 1; failed; count += 1 + count / 30) {
    Rig rig = rig_new(test_audio_noise(2, 1000, RATE, 6));
    rig.controls.shaping = (PinfoldShaping){
        .predelay_ms = 1, .low_cut_hz = 900, .normalise = PINFOLD_NORMALISE_ENERGY};
    pinfold_player_set_controls(rig.player, &rig.controls);
    for (uint32_t l = 0; l < 2; l++)
      pinfold_player_set_layer(rig.player, l, paths[l]);
    test_fail_after(count);
    const PinfoldStatus status = pinfold_player_work(rig.player, NULL);
    failed = test_stop_failing();
    assert_true(status == PINFOLD_OK || (failed && status == PINFOLD_NO_MEMORY));
    pinfold_player_reload(rig.player);
    rig_play(&rig, 1000);
    assert_db_below(blend_error_db(&rig, paths, 0, 0), EXACT_DB);
    rig_free(&rig);
  }
}

int run_layer_cases(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_stream_sounds_as_the_blend),
      cmocka_unit_test(a_player_that_is_not_live_makes_the_same_sound),
      cmocka_unit_test(a_missing_layer_keeps_its_name_and_silences_no_other),
      cmocka_unit_test(moving_controls_is_real_time_safe),
      cmocka_unit_test(running_out_of_memory_loses_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
