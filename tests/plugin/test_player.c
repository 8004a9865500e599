// SPDX-License-Identifier: ISC
// The parts of the player that the plugins' tests do not reach.
#include "plugin/sounds.h"
#include "support/scarcity.h"

#include <pinfold/player.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 48000 };

static char told[16];

/// Keeps a letter for each piece of news.
static void tell(void *context, PinfoldNews news, const PinfoldReport *report) {
  (void)context;
  assert_int_equal(news == PINFOLD_NEWS_FAILED, *report->error != '\0');
  told[strlen(told)] = "LCFP"[news];
}

static PinfoldStatus name_file(PinfoldPlayer *player, const char *path) {
  const PinfoldRequest request = {.options = {.files = &path, .file_count = 1}};
  const PinfoldStatus status = pinfold_player_request(player, &request, NULL);
  return status ? status : pinfold_player_work(player, NULL);
}

/// The gain of a mono player whose IR is one tap.
static float gain_of(PinfoldPlayer *player) {
  float sample = 1;
  float *buffer = &sample;
  pinfold_player_reset(player);
  pinfold_player_process(player, (const float *const *)&buffer, &buffer, 1);
  return sample;
}

static void each_result_is_told_once(void **state) {
  (void)state;
  PinfoldPlayer *player;
  assert_int_equal(
      pinfold_player_new(&(PinfoldPlayerSetup){1, 1, RATE, .tell = tell}, &player, NULL), 0);
  assert_int_equal(name_file(player, write_tap("tap.wav", 0.5F)), PINFOLD_OK);
  assert_int_equal(name_file(player, test_scratch("gone.wav")), PINFOLD_IO_ERROR);
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_IO_ERROR);

  // Shaping does not read the file again; a reload does, and is of the file that sounds.
  write_tap("tap.wav", 0.25F);
  pinfold_player_set_controls(player, &(PinfoldControls){.shaping = {.gain_db = -20}});
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
  assert_float_equal(gain_of(player), 0.05F, 1e-6F);
  pinfold_player_set_controls(player, &(PinfoldControls){.shaping = {.gain_db = -20}});
  assert_false(pinfold_player_busy(player));
  pinfold_player_reload(player);
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
  assert_float_equal(gain_of(player), 0.025F, 1e-6F);
  assert_string_equal(told, "LFCL");
  pinfold_player_free(player);
}

static void the_later_of_two_threads_requests_wins(void **state) {
  (void)state;
  const char *half = write_tap("half.wav", 0.5F);
  const char *quarter = write_tap("quarter.wav", 0.25F);
  PinfoldPlayer *player;
  assert_int_equal(pinfold_player_new(&(PinfoldPlayerSetup){1, 1, .rate = RATE}, &player, NULL), 0);
  assert_true(pinfold_player_set_file(player, 0, half));
  pinfold_player_step(player, 1);
  assert_int_equal(name_file(player, quarter), PINFOLD_OK);
  assert_float_equal(gain_of(player), 0.25F, 1e-6F);

  const PinfoldRequest request = {.options = {.files = &quarter, .file_count = 1}};
  assert_int_equal(pinfold_player_request(player, &request, NULL), PINFOLD_OK);
  pinfold_player_step(player, 1);
  assert_true(pinfold_player_set_file(player, 0, half));
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
  assert_float_equal(gain_of(player), 0.5F, 1e-6F);
  pinfold_player_free(player);
}

/// The first output's answer to an impulse on the first input.
static float first_tap_of_matrix(PinfoldPlayer *player) {
  float sample = 1;
  float *buffers[8] = {&sample};
  pinfold_player_reset(player);
  pinfold_player_process(player, (const float *const *)buffers, buffers, 1);
  return sample;
}

/// 8 by 8 paths, of which the first starts with 0.5.
static const char *write_dense_matrix(void) {
  const char *file = test_scratch("dense.wav");
  TestAudio ir = test_audio_ir(64, 4096, RATE, 20, 1);
  ir.samples[0][0] = 0.5F;
  test_audio_write(&ir, file);
  test_audio_free(&ir);
  return file;
}

static void a_dense_matrix_is_not_read_again_for_the_period_it_has(void **state) {
  (void)state;
  static const uint32_t hints[] = {0, 256};
  const char *file = write_dense_matrix();
  for (size_t i = 0; i < sizeof hints / sizeof hints[0]; i++) {
    const PinfoldPlayerSetup setup = {
        8, 8, RATE, .settings = {.backend = PINFOLD_BACKEND_CPU, .block = hints[i]}};
    PinfoldPlayer *player;
    assert_int_equal(pinfold_player_new(&setup, &player, NULL), PINFOLD_OK);
    assert_int_equal(name_file(player, file), PINFOLD_OK);
    pinfold_player_set_block(player, hints[i] ? hints[i] : 64);
    assert_false(pinfold_player_busy(player));

    // No plan is for so long a call, and one more reading must be the end of it.
    pinfold_player_set_block(player, INT32_MAX);
    assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
    assert_false(pinfold_player_busy(player));
    pinfold_player_free(player);
  }
}

static void a_dense_matrix_is_read_again_and_outlasts_its_file(void **state) {
  (void)state;
  const char *file = write_dense_matrix();
  PinfoldPlayer *player;
  assert_int_equal(pinfold_player_new(&(PinfoldPlayerSetup){8, 8, .rate = RATE}, &player, NULL), 0);
  PinfoldControls controls = {.backend = PINFOLD_BACKEND_CPU};
  pinfold_player_set_controls(player, &controls);
  assert_int_equal(name_file(player, file), PINFOLD_OK);
  assert_float_equal(first_tap_of_matrix(player), 0.5F, 1e-6F);

  controls.shaping.gain_db = -20;
  pinfold_player_set_controls(player, &controls);
  pinfold_player_set_block(player, 1024);
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
  assert_float_equal(first_tap_of_matrix(player), 0.05F, 1e-6F);
  pinfold_player_set_block(player, 256);
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_OK);
  PinfoldReport *report;
  assert_int_equal(pinfold_player_report(player, &report, NULL), PINFOLD_OK);
  assert_int_equal(report->plan.block, 256);
  pinfold_report_free(report);

  assert_int_equal(remove(file), 0);
  pinfold_player_set_block(player, 64);
  assert_int_equal(pinfold_player_work(player, NULL), PINFOLD_IO_ERROR);
  assert_float_equal(first_tap_of_matrix(player), 0.05F, 1e-6F);
  pinfold_player_free(player);
}

/// This thread has no real-time priority, so only the rule shows that the host is live.
static void a_player_that_drops_late_results_follows_the_period(void **state) {
  (void)state;
  enum { PERIOD = 512 };
  const char *file = write_ir("period.wav", 1, 5000, 2);
  for (int by_variable = 0; by_variable < 2; by_variable++) {
    const PinfoldSettings settings = {.late = by_variable ? PINFOLD_LATE_AUTO : PINFOLD_LATE_DROP};
    setenv("PINFOLD_LATE", by_variable ? "drop" : "wait", 1);
    PinfoldPlayer *player;
    assert_int_equal(
        pinfold_player_new(&(PinfoldPlayerSetup){1, 1, RATE, settings, .own_thread = true}, &player,
                           NULL),
        PINFOLD_OK);
    assert_int_equal(name_file(player, file), PINFOLD_OK);
    const double deadline = test_now() + 30;
    while (pinfold_player_latest(player)->plan.block != PERIOD) {
      pinfold_player_process(player, (const float *[]){NULL}, (float *[]){NULL}, PERIOD);
      assert_true(test_pause_before(deadline));
    }
    pinfold_player_free(player);
  }
  unsetenv("PINFOLD_LATE");
}

static void meters_cover_the_calls_since_they_were_read(void **state) {
  (void)state;
  enum { FRAMES = 37 };
  PinfoldPlayer *player;
  PinfoldMeters meters;
  assert_int_equal(pinfold_player_new(&(PinfoldPlayerSetup){1, 1, .rate = RATE}, &player, NULL), 0);
  for (uint32_t at = 0; at < FRAMES; at++) {
    float samples[FRAMES] = {0};
    float *buffer = samples;
    samples[at] = at % 2 ? 2.0F : -0.5F;
    samples[(at + 8) % FRAMES] = -INFINITY;
    samples[(at + 16) % FRAMES] = NAN;
    pinfold_player_process(player, (const float *const *)&buffer, &buffer, FRAMES);
    pinfold_player_process(player, (const float *[]){NULL}, (float *[]){NULL}, FRAMES);
    pinfold_player_meters(player, &meters);
    assert_true(meters.input_peak == (at % 2 ? 2.0F : 0.5F));
    assert_true(meters.output_peak == meters.input_peak);
    assert_int_equal(meters.calls, 2);
    assert_int_equal(meters.clipped, (at + 1) / 2);
    assert_true(meters.mean_seconds <= meters.worst_seconds &&
                2 * meters.mean_seconds >= meters.worst_seconds);
  }
  pinfold_player_meters(player, &meters);
  assert_true(meters.calls == 0 && meters.mean_seconds == 0 && meters.input_peak == 0);
  pinfold_player_free(player);
}

static void a_player_without_meters_sounds_the_same(void **state) {
  (void)state;
  enum { FRAMES = 64, CALLS = 20 };
  PinfoldPlayer *player;
  const PinfoldPlayerSetup setup = {1, 1, RATE, .no_meters = true};
  assert_int_equal(pinfold_player_new(&setup, &player, NULL), 0);
  for (uint32_t call = 0; call < CALLS; call++) {
    float in[FRAMES] = {0}, out[FRAMES];
    in[call] = 2;
    pinfold_player_process(player, (const float *[]){in}, (float *[]){out}, FRAMES);
    assert_memory_equal(in, out, sizeof out);
  }
  PinfoldMeters meters;
  pinfold_player_meters(player, &meters);
  assert_true(meters.calls == 0 && meters.output_peak == 0 && meters.clipped == 0);
  pinfold_player_free(player);
}

/// Every kind of request, whatever fails on the way.
static void use_fully(PinfoldPlayer *player, const char *file) {
  PinfoldReport *report;
  (void)name_file(player, file);
  pinfold_player_set_controls(player, &(PinfoldControls){.shaping = {.gain_db = -6}});
  (void)pinfold_player_work(player, NULL);
  pinfold_player_set_file(player, 0, file);
  pinfold_player_step(player, 1);
  (void)pinfold_player_work(player, NULL);
  if (pinfold_player_report(player, &report, NULL) == PINFOLD_OK)
    pinfold_report_free(report);
}

/// The sanitizers' run finds what leaks.
static void each_allocation_may_fail(void **state) {
  (void)state;
  scratch_folder("few");
  const char *file = write_tap("few/1.wav", 0.5F);
  write_tap("few/2.wav", 1);
  long turn = 0;
  for (bool failed = true; failed; turn++) {
    PinfoldPlayer *player;
    test_fail_after(turn);
    if (!pinfold_player_new(&(PinfoldPlayerSetup){1, 1, .rate = RATE}, &player, NULL))
      use_fully(player, file);
    failed = test_stop_failing();
    if (player) {
      assert_int_equal(name_file(player, file), PINFOLD_OK);
      assert_float_equal(gain_of(player), 0.5F, 1e-6F);
    }
    pinfold_player_free(player);
  }
  assert_true(turn > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_result_is_told_once),
      cmocka_unit_test(the_later_of_two_threads_requests_wins),
      cmocka_unit_test(a_dense_matrix_is_not_read_again_for_the_period_it_has),
      cmocka_unit_test(a_dense_matrix_is_read_again_and_outlasts_its_file),
      cmocka_unit_test(a_player_that_drops_late_results_follows_the_period),
      cmocka_unit_test(meters_cover_the_calls_since_they_were_read),
      cmocka_unit_test(a_player_without_meters_sounds_the_same),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
