// SPDX-License-Identifier: ISC
// A row notices what a faulty convolver does.
#include "base/clock.h"
#include "row/subject.h"
#include "support/support.h"

#include <pinfold/bank.h>

#include <math.h>
#include <stdlib.h>

typedef enum {
  FLAWLESS,
  LAST_TAP_LOST,
  ONE_SAMPLE_OFF,
  ONE_MISS,
  ONE_STAND_IN,
  ONE_SLOW_CALL,
  BRIEF_RESCUE,
  LAST_OUTPUT_OFF
} Flaw;

enum { BLOCK = 480, FLAWED_CALL = 60 }; // 0.6 s: past the run-in and the warm-up.

static Flaw flaw;
static uint64_t calls, misses;
static uint32_t outputs;

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  pinfold_process(subject->engine, in, out, frames);
  if (flaw == LAST_OUTPUT_OFF)
    out[outputs - 1][0] += 0.001F;
  if (++calls != FLAWED_CALL)
    return;
  if (flaw == ONE_SAMPLE_OFF || flaw == ONE_MISS)
    out[1][frames - 1] += 0.001F;
  misses += flaw == ONE_MISS;
  if (flaw == ONE_SLOW_CALL)
    clock_nap(50 * NS_PER_MS);
}

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  pinfold_stats(subject->engine, stats);
  stats->misses = misses;
  stats->stand_ins = flaw == ONE_STAND_IN && calls >= FLAWED_CALL;
  if (flaw == BRIEF_RESCUE && calls == FLAWED_CALL)
    stats->health = PINFOLD_HEALTH_FALLBACK;
}

static PinfoldStatus open_flawed(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                 PinfoldError *why) {
  PinfoldStatus status = subject_open_engine(spec, matrix, subject, why);
  if (status)
    return status;
  (*subject)->process = process;
  (*subject)->stats = read_stats;
  if (flaw != LAST_TAP_LOST)
    return status;
  const size_t count = matrix->noise->taps - 1;
  float *taps = test_zeros(count, sizeof *taps);
  PinfoldFilter *filter = NULL;
  assert_int_equal(noise_filter(matrix, &filter, why), PINFOLD_OK);
  assert_int_equal(pinfold_filter_read(filter, 1, 1, 0, count, taps, why), PINFOLD_OK);
  assert_int_equal(pinfold_filter_set_path(filter, 1, 1, taps, count, why), PINFOLD_OK);
  status = pinfold_load((*subject)->engine, filter, &spec->settings, why);
  pinfold_filter_unref(filter);
  free(taps);
  return status;
}

static const RowSpec usual = {
    .settings = {.backend = PINFOLD_BACKEND_CPU, .late = PINFOLD_LATE_WAIT, .block = BLOCK},
    .inputs = 2,
    .outputs = 2,
    .instances = 1,
    .ir_seconds = 0.2,
    .seconds = 0.01,
    .audio_seconds = 0.5};

static RowResult result;

static RowFigures measure(const RowSpec *spec) {
  result = (RowResult){.figures = figures_unknown()};
  PinfoldError why;
  if (row_measure(spec, &result, &why))
    fail_msg("%s", why.message);
  return result.figures;
}

static RowSpec flawed(RowSpec spec, Flaw chosen) {
  flaw = chosen;
  calls = misses = 0;
  outputs = spec.outputs;
  spec.kind = ROW_ZITA;
  spec.open = open_flawed;
  return spec;
}

static RowFigures measure_flawed(RowSpec spec, Flaw chosen) {
  spec = flawed(spec, chosen);
  return measure(&spec);
}

static void a_sound_engine_passes(void **state) {
  (void)state;
  const RowFigures got = measure_flawed(usual, FLAWLESS);
  assert_true(got.wrong_samples == 0 && got.misses == 0 && got.stand_ins == 0);
  assert_db_below(got.error_db, -120);
  assert_true(got.calls >= 50 && got.checked_samples >= got.calls * 2 * BLOCK);
  assert_true(got.p50_us > 0 && got.p50_us <= got.p99_us && got.p99_us <= got.worst_us);
  assert_true(got.speed < 1.1);
}

static void one_lost_tap_at_the_very_end_shows(void **state) {
  (void)state;
  assert_true(measure_flawed(usual, LAST_TAP_LOST).error_db > -80);
}

static void one_wrong_sample_shows(void **state) {
  (void)state;
  assert_true(measure_flawed(usual, ONE_SAMPLE_OFF).wrong_samples == 1);
}

static void a_miss_is_counted_and_is_not_wrong(void **state) {
  (void)state;
  const RowFigures got = measure_flawed(usual, ONE_MISS);
  assert_true(got.misses == 1 && got.wrong_samples == 0);
}

static void a_stand_in_is_counted(void **state) {
  (void)state;
  const RowFigures got = measure_flawed(usual, ONE_STAND_IN);
  assert_true(got.stand_ins == 1 && got.misses == 0);
}

static void a_slow_call_is_an_overrun(void **state) {
  (void)state;
  const RowFigures got = measure_flawed(usual, ONE_SLOW_CALL);
  assert_true(got.overruns >= 1 && got.worst_us >= 50000);
}

static void a_rescue_fails_the_row_though_it_passes(void **state) {
  (void)state;
  const RowSpec spec = flawed(usual, BRIEF_RESCUE);
  assert_int_equal(row_measure(&spec, &result, NULL), PINFOLD_BUSY);
}

static void sampling_reaches_the_last_output(void **state) {
  (void)state;
  RowSpec spec = usual;
  spec.outputs = 37;
  spec.ir_seconds = 0.01;
  assert_true(measure_flawed(spec, LAST_OUTPUT_OFF).wrong_samples > 0);
}

static void swaps_and_visitors_are_checked_too(void **state) {
  (void)state;
  RowSpec spec = usual;
  spec.instances = 2;
  spec.swaps = spec.visitors = spec.check_all = true;
  RowFigures got = {0};
  for (int seconds = 2; seconds < 60 && !(got.swaps >= 2 && got.visits >= 2); seconds *= 2) {
    spec.seconds = seconds;
    got = measure(&spec);
    assert_true(got.wrong_samples == 0);
    assert_db_below(got.error_db, -120);
  }
  assert_true(got.swaps >= 2 && got.visits >= 2);
  assert_true(got.checked_samples > got.calls * 4 * BLOCK);
}

static void (*process_bank)(Subject *, const float *const *, float *const *, uint32_t);

static void process_astray(Subject *subject, const float *const *in, float *const *out,
                           uint32_t frames) {
  if (++calls == FLAWED_CALL)
    pinfold_choose_sets(subject->engine, 0, &(PinfoldWeight){1, 0.5F}, 1);
  process_bank(subject, in, out, frames);
}

static PinfoldStatus open_astray(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                 PinfoldError *why) {
  const PinfoldStatus status = subject_open_bank(spec, matrix, subject, why);
  if (!status) {
    process_bank = (*subject)->process;
    (*subject)->process = process_astray;
  }
  return status;
}

static void a_moving_bank_is_checked_through_its_fades(void **state) {
  (void)state;
  RowSpec spec = usual;
  spec.sets = 3;
  spec.audio_seconds = 0.1;
  for (uint32_t variant = 0; variant < 3; variant++) {
    spec.settings.block = variant ? 64 : 100;
    spec.settings.timing = variant == 1 ? PINFOLD_TIMING_PIPELINED : PINFOLD_TIMING_AUTO;
    spec.move_frames = variant == 2 ? 64 : 480;
    spec.follow_ms = variant == 2 ? INFINITY : 0;
    const RowFigures got = measure(&spec);
    assert_true(got.wrong_samples == 0 && got.checked_samples >= 2 * 4800);
    assert_db_below(got.error_db, -120);
  }
  spec.settings.block = BLOCK;
  spec.move_frames = 7 * BLOCK;
  spec.audio_seconds = usual.audio_seconds;
  spec = flawed(spec, FLAWLESS);
  spec.open = open_astray;
  assert_true(measure(&spec).wrong_samples > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sound_engine_passes),
      cmocka_unit_test(one_lost_tap_at_the_very_end_shows),
      cmocka_unit_test(one_wrong_sample_shows),
      cmocka_unit_test(a_miss_is_counted_and_is_not_wrong),
      cmocka_unit_test(a_stand_in_is_counted),
      cmocka_unit_test(a_slow_call_is_an_overrun),
      cmocka_unit_test(a_rescue_fails_the_row_though_it_passes),
      cmocka_unit_test(sampling_reaches_the_last_output),
      cmocka_unit_test(swaps_and_visitors_are_checked_too),
      cmocka_unit_test(a_moving_bank_is_checked_through_its_fades),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
