// SPDX-License-Identifier: ISC
// Offline, with no block named, the plan suits the calls, and the sound is the same for any.
#include "support/support.h"

#include <pinfold/pinfold.h>

enum { RATE = 48000, TAPS = 50000, FRAMES = 200000, LONG_BLOCK = 16384 };

static TestAudio input, room, heard;
static TestReference expected;
static PinfoldFilter *filter;

typedef struct {
  PinfoldEngine *engine;
  size_t at;
} Run;

static Run start(PinfoldSettings settings) {
  Run run = {0};
  settings.offline = true;
  settings.backend = PINFOLD_BACKEND_CPU;
  assert_int_equal(pinfold_engine_new(1, 2, RATE, &run.engine, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_load(run.engine, filter, &settings, NULL), PINFOLD_OK);
  return run;
}

static void call(Run *run, size_t frames, size_t times) {
  for (; times > 0; times--, run->at += frames)
    pinfold_process(run->engine, (const float *[]){input.samples[0] + run->at},
                    (float *[]){heard.samples[0] + run->at, heard.samples[1] + run->at}, frames);
}

static uint32_t block_of(const Run *run) {
  PinfoldPlan plan;
  pinfold_current_plan(run->engine, &plan);
  return plan.block;
}

/// Returns how many plans there were.
static uint32_t finish(Run *run) {
  PinfoldStats stats;
  pinfold_stats(run->engine, &stats);
  pinfold_engine_free(run->engine);
  assert_int_equal(stats.misses, 0);
  assert_db_below(test_difference(&heard, &expected, stats.latency, 0, run->at).error_db, -120);
  return stats.plans;
}

static void long_calls_keep_the_long_block(void **state) {
  (void)state;
  PinfoldPlan plan;
  assert_int_equal(pinfold_plan(filter, &(PinfoldSettings){.offline = true}, &plan, NULL), 0);
  assert_int_equal(plan.block, LONG_BLOCK);
  Run run = start((PinfoldSettings){0});
  call(&run, LONG_BLOCK, 9);
  call(&run, 17, 1);
  assert_int_equal(block_of(&run), LONG_BLOCK);
  assert_int_equal(finish(&run), 1);
}

static void short_calls_get_their_block_from_the_first(void **state) {
  (void)state;
  Run run = start((PinfoldSettings){0});
  call(&run, 64, 1);
  assert_int_equal(block_of(&run), 64);
  call(&run, 64, 1000);
  assert_int_equal(pinfold_load(run.engine, filter, &(PinfoldSettings){.offline = true}, NULL), 0);
  assert_int_equal(block_of(&run), 64);
  assert_int_equal(finish(&run), 3);
}

static void the_block_follows_a_change_of_calls(void **state) {
  (void)state;
  Run run = start((PinfoldSettings){0});
  call(&run, 60000, 1);
  call(&run, 300, 40);
  assert_int_equal(block_of(&run), 256);
  PinfoldStats stats;
  pinfold_stats(run.engine, &stats);
  assert_false(stats.settling);
  call(&run, 70001, 1);
  assert_int_equal(block_of(&run), LONG_BLOCK);
  finish(&run);
}

static void uneven_calls_make_few_plans(void **state) {
  (void)state;
  TestRandom random = {5};
  Run run = start((PinfoldSettings){0});
  while (run.at < FRAMES - 4000)
    call(&run, test_random_size(&random, 1, 4000), 1);
  assert_in_range(finish(&run), 2, 5);
}

static void skipped_outputs_count_as_shorter_calls(void **state) {
  (void)state;
  Run run = start((PinfoldSettings){0});
  for (int calls = 0; calls < 8; calls++)
    pinfold_process(run.engine, NULL, (float *[]){heard.samples[0], NULL}, LONG_BLOCK);
  assert_int_equal(block_of(&run), 4096);
  call(&run, 4096, 2);
  finish(&run);
}

static void a_named_block_and_pipelined_timing_stay(void **state) {
  (void)state;
  Run run = start((PinfoldSettings){.block = 2048});
  call(&run, 64, 20);
  assert_int_equal(block_of(&run), 2048);
  finish(&run);
  run = start((PinfoldSettings){.timing = PINFOLD_TIMING_PIPELINED});
  call(&run, 5000, 10);
  PinfoldStats stats;
  pinfold_stats(run.engine, &stats);
  assert_int_equal(stats.latency, 64);
  assert_int_equal(finish(&run), 1);
}

int main(void) {
  input = test_audio_noise(1, FRAMES, RATE, 1);
  room = test_audio_ir(2, TAPS, RATE, 20, 2);
  heard = test_audio_silence(2, FRAMES, RATE);
  expected = test_reference_in_layout(&input, &room, "spread");
  if (pinfold_filter_new(1, 2, RATE, &filter, NULL) ||
      pinfold_filter_set_path(filter, 0, 0, room.samples[0], TAPS, NULL) ||
      pinfold_filter_set_path(filter, 0, 1, room.samples[1], TAPS, NULL))
    test_die("no filter");
  const struct CMUnitTest tests[] = {cmocka_unit_test(long_calls_keep_the_long_block),
                                     cmocka_unit_test(short_calls_get_their_block_from_the_first),
                                     cmocka_unit_test(the_block_follows_a_change_of_calls),
                                     cmocka_unit_test(uneven_calls_make_few_plans),
                                     cmocka_unit_test(skipped_outputs_count_as_shorter_calls),
                                     cmocka_unit_test(a_named_block_and_pipelined_timing_stay)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
