// SPDX-License-Identifier: ISC
// Banks through the C API: what sounds before, during and after a change of sets.
#include "base/numbers.h"
#include "engine/guard.h"
#include "support/scarcity.h"
#include "support/support.h"

#include <pinfold/pinfold.h>

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 48000, INPUTS = 3, OUTPUTS = 2, SETS = 5, TEN_MS = RATE / 100, FOLLOW = RATE / 20 };
#define EXACT_DB (-115.0)

typedef struct {
  TestAudio taps[SETS]; ///< By input, and then output.
  uint32_t set_inputs;
  PinfoldFilter *bank;
  PinfoldEngine *engine;
  TestAudio in, out;
  size_t done;
  uint32_t block;
} Rig;

/// Each set is noise from tap `first` up to `end`.
static void make_bank(Rig *rig, size_t first, size_t end, float follow_ms) {
  PinfoldFilter *sets[SETS];
  for (uint32_t s = 0; s < SETS; s++) {
    rig->taps[s] = test_audio_silence(rig->set_inputs * OUTPUTS, end, RATE);
    assert_int_equal(pinfold_filter_new(rig->set_inputs, OUTPUTS, RATE, &sets[s], NULL), 0);
    for (uint32_t c = 0; c < rig->taps[s].channels; c++) {
      // One set lacks a path.
      if (s == 2 && c == 1)
        continue;
      float *taps = rig->taps[s].samples[c];
      test_noise_ir(taps + first, end - first, 10, 100 * s + c);
      assert_int_equal(pinfold_filter_set_path(sets[s], c / OUTPUTS, c % OUTPUTS, taps, end, NULL),
                       0);
    }
  }
  assert_int_equal(pinfold_bank_new(sets, SETS, INPUTS, follow_ms, &rig->bank, NULL), PINFOLD_OK);
  for (uint32_t s = 0; s < SETS; s++)
    pinfold_filter_unref(sets[s]);
}

static void start(Rig *rig, size_t frames, PinfoldSettings settings) {
  rig->in = test_audio_noise(INPUTS, frames, RATE, 7);
  rig->out = test_audio_silence(OUTPUTS, frames, RATE);
  rig->block = settings.block;
  settings.late = PINFOLD_LATE_WAIT;
  assert_int_equal(pinfold_engine_new(INPUTS, OUTPUTS, RATE, &rig->engine, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_load(rig->engine, rig->bank, &settings, NULL), PINFOLD_OK);
}

static void finish(Rig *rig) {
  pinfold_engine_free(rig->engine);
  pinfold_filter_unref(rig->bank);
  for (uint32_t s = 0; s < SETS; s++)
    test_audio_free(&rig->taps[s]);
  test_audio_free(&rig->in);
  test_audio_free(&rig->out);
}

static void play(Rig *rig, size_t end) {
  for (size_t run; rig->done < end; rig->done += run) {
    run = MIN(end - rig->done, rig->block - rig->done % rig->block);
    const float *in[INPUTS];
    for (uint32_t c = 0; c < INPUTS; c++)
      in[c] = rig->in.samples[c] + rig->done;
    float *out[] = {rig->out.samples[0] + rig->done, rig->out.samples[1] + rig->done};
    pinfold_process(rig->engine, in, out, run);
  }
}

/// A mix of two sets for each input.
typedef struct {
  PinfoldWeight inputs[INPUTS][2];
} Mixes;

static Mixes all_take(uint32_t set) {
  Mixes mixes;
  for (uint32_t i = 0; i < INPUTS; i++) {
    mixes.inputs[i][0] = (PinfoldWeight){set, 1};
    mixes.inputs[i][1] = (PinfoldWeight){1, 0};
  }
  return mixes;
}

static Mixes any_mixes(TestRandom *random) {
  Mixes mixes;
  for (uint32_t k = 0; k < 2 * INPUTS; k++)
    mixes.inputs[k / 2][k % 2] = (PinfoldWeight){
        test_random_between(random, 1, SETS), (float)test_random_between(random, 0, 8) / 4 - 0.5F};
  return mixes;
}

static void choose(const Rig *rig, const Mixes *mixes) {
  for (uint32_t i = 0; i < INPUTS; i++)
    assert_true(pinfold_choose_sets(rig->engine, i, mixes->inputs[i], 2));
}

static TestReference reference_of(const Rig *rig, const Mixes *mixes) {
  const size_t length = rig->taps[0].frames;
  TestAudio mixed = test_audio_silence(INPUTS * OUTPUTS, length, RATE);
  TestPath paths[INPUTS * OUTPUTS];
  for (uint32_t c = 0; c < INPUTS * OUTPUTS; c++) {
    for (uint32_t k = 0; k < 2; k++) {
      const PinfoldWeight part = mixes->inputs[c / OUTPUTS][k];
      const float *taps = rig->taps[part.set - 1].samples[c % (rig->set_inputs * OUTPUTS)];
      for (size_t i = 0; i < length; i++)
        mixed.samples[c][i] += part.weight * taps[i];
    }
    paths[c] = (TestPath){c / OUTPUTS, c % OUTPUTS, mixed.samples[c], length};
  }
  const TestReference reference =
      test_reference(&rig->in, paths, COUNT_OF(paths), OUTPUTS, rig->done);
  test_audio_free(&mixed);
  return reference;
}

static double error_db(const Rig *rig, const Mixes *mixes, size_t first, size_t end) {
  TestReference expected = reference_of(rig, mixes);
  const double error = test_difference(&rig->out, &expected, 0, first, end).error_db;
  test_reference_free(&expected);
  return error;
}

/// Plays one change, after which taps up to `end` may take `time` frames to be the new ones.
static void check_change(TestRandom *random, size_t first, size_t end, float follow_ms,
                         uint32_t block, size_t time) {
  Rig rig = {.set_inputs = test_random(random) % 2 ? INPUTS : 1};
  make_bank(&rig, first, end, follow_ms);
  const size_t change = end + test_random_between(random, 500, 5000), last = change + time + 2000;
  start(&rig, last, (PinfoldSettings){.block = block, .offline = test_random(random) % 4 == 0});
  const Mixes old = any_mixes(random), new = any_mixes(random);
  choose(&rig, &old);
  play(&rig, change);
  choose(&rig, &new);
  play(&rig, last);
  assert_db_below(error_db(&rig, &old, 0, change), EXACT_DB);
  assert_db_below(error_db(&rig, &new, change + time, last), EXACT_DB);
  finish(&rig);
}

static const uint32_t blocks[] = {1, 16, 64, 64, 96, 128, 256, 513, 1024, 4096};

static void early_taps_follow_within_ten_milliseconds_and_a_block(void **state) {
  (void)state;
  TestRandom random = {1};
  for (size_t b = 0; b < COUNT_OF(blocks); b++) {
    check_change(&random, 0, FOLLOW, 0, blocks[b], TEN_MS + blocks[b]);
    check_change(&random, 0, 9000, INFINITY, blocks[b], TEN_MS + blocks[b]);
  }
}

/// Only one tap differs between the two sets, and the others keep the plan long.
static void a_later_tap_follows_within_twice_its_time(void **state) {
  (void)state;
  enum { LENGTH = 30000 };
  TestRandom random = {2};
  for (size_t round = 0; round < 12; round++) {
    const uint32_t block = blocks[1 + round % (COUNT_OF(blocks) - 1)];
    const size_t tap = test_random_size(&random, 300, LENGTH - 1);
    const float follow_ms = round % 2 ? 5 : 50;
    const size_t time = TEN_MS + block + ((float)tap < follow_ms * RATE / 1000 ? 0 : 2 * tap);
    float *taps = test_zeros(LENGTH, sizeof *taps);
    PinfoldFilter *sets[2];
    for (uint32_t s = 0; s < 2; s++) {
      taps[tap] = (float)s;
      assert_int_equal(pinfold_filter_new(1, OUTPUTS, RATE, &sets[s], NULL), PINFOLD_OK);
      assert_int_equal(pinfold_filter_set_path(sets[s], 0, 0, taps, LENGTH, NULL), PINFOLD_OK);
    }
    Rig rig = {0};
    assert_int_equal(pinfold_bank_new(sets, 2, INPUTS, follow_ms, &rig.bank, NULL), PINFOLD_OK);
    const size_t change = tap + test_random_between(&random, 1, 20000), last = change + time + 500;
    start(&rig, last, (PinfoldSettings){.block = block});
    for (size_t i = 0; i < last; i++)
      rig.in.samples[0][i] = 1;
    play(&rig, change);
    assert_true(pinfold_choose_sets(rig.engine, 0, &(PinfoldWeight){2, 1}, 1));
    play(&rig, last);

    // With a constant input, the output is the fade itself: a straight line, and no step.
    const float *out = rig.out.samples[0], small = 2e-5F;
    size_t from = 0, to = last;
    while (out[from + 1] < small)
      from++;
    while (out[to - 1] > 1 - small)
      to--;
    assert_true(from >= change && to <= change + time && to - from >= 64);
    for (size_t i = 0; i < last; i++)
      assert_float_equal(out[i], fminf(fmaxf(((float)i - (float)from) / (float)(to - from), 0), 1),
                         3 * small);
    finish(&rig);
    pinfold_filter_unref(sets[0]);
    pinfold_filter_unref(sets[1]);
    free(taps);
  }
}

/// The mixes differ, and come to the same filter. So any fault in a fade shows, whenever it runs.
static void a_change_in_every_block_is_exact(void **state) {
  (void)state;
  for (PinfoldPrecision precision = PINFOLD_PRECISION_FULL; precision <= PINFOLD_PRECISION_COMPACT;
       precision++) {
    Rig rig = {.set_inputs = INPUTS};
    make_bank(&rig, 0, 24000, 0);
    start(&rig, 40000, (PinfoldSettings){.block = 64, .precision = precision});
    TestRandom random = {3};
    while (rig.done < 40000) {
      for (uint32_t i = 0; i < INPUTS; i++) {
        const uint32_t other = test_random_between(&random, 1, SETS);
        const float share = (float)test_random_between(&random, 1, 7) / 8;
        const PinfoldWeight weights[] = {
            {other, share}, {4, share}, {other, -share}, {4, 1 - share}};
        assert_true(pinfold_choose_sets(rig.engine, i, weights, 4));
      }
      const size_t run = test_random_between(&random, 1, 100);
      play(&rig, MIN(rig.done + run, 40000));
    }
    const Mixes fourth = all_take(4);
    assert_db_below(error_db(&rig, &fourth, 0, 40000),
                    precision == PINFOLD_PRECISION_FULL ? EXACT_DB : -85);
    finish(&rig);
  }
}

static void the_choice_outlasts_a_new_plan_a_reset_and_a_silence(void **state) {
  (void)state;
  enum { LENGTH = 6000, SPAN = 20000 };
  Rig rig = {.set_inputs = 1};
  make_bank(&rig, 0, LENGTH, 0);
  start(&rig, (size_t)4 * SPAN, (PinfoldSettings){.block = 64});
  TestRandom random = {4};
  Mixes mixes = any_mixes(&random);
  choose(&rig, &mixes);
  for (uint32_t c = 0; c < INPUTS; c++)
    memset(rig.in.samples[c] + SPAN, 0, (size_t)2 * SPAN * sizeof(float));
  play(&rig, SPAN / 4);
  assert_int_equal(pinfold_load(rig.engine, rig.bank,
                                &(PinfoldSettings){.block = 64, .late = PINFOLD_LATE_WAIT}, NULL),
                   0);
  play(&rig, SPAN / 2);
  assert_int_equal(pinfold_load(rig.engine, rig.bank,
                                &(PinfoldSettings){.block = 256, .late = PINFOLD_LATE_WAIT}, NULL),
                   0);
  play(&rig, (size_t)3 * SPAN - 1000);
  assert_db_below(error_db(&rig, &mixes, 0, rig.done), EXACT_DB);
  // The stream is asleep, and must not wake with the old choice.
  mixes = any_mixes(&random);
  choose(&rig, &mixes);
  play(&rig, (size_t)4 * SPAN);
  assert_db_below(error_db(&rig, &mixes, (size_t)3 * SPAN, rig.done), EXACT_DB);
  pinfold_reset(rig.engine);
  mixes = all_take(SETS);
  assert_true(pinfold_choose_sets(rig.engine, PINFOLD_ALL, &(PinfoldWeight){SETS + 9, 1}, 1));
  rig.done = 0;
  play(&rig, SPAN);
  assert_db_below(error_db(&rig, &mixes, 0, SPAN), EXACT_DB);
  finish(&rig);
}

static atomic_bool is_over;

static void *keep_choosing(void *context) {
  for (uint32_t turn = 0; !is_over; turn++) {
    const float share = (float)(turn % 8) / 8;
    (void)pinfold_choose_sets(context, PINFOLD_ALL, (PinfoldWeight[]){{1, share}, {1, 1 - share}},
                              2);
    (void)pinfold_set_pose(context, (PinfoldPose){.yaw = share});
  }
  return NULL;
}

static void no_half_of_another_threads_choice_is_heard(void **state) {
  (void)state;
  Rig rig = {.set_inputs = 1};
  make_bank(&rig, 0, 3000, 0);
  start(&rig, 100000, (PinfoldSettings){.block = 64});
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, keep_choosing, rig.engine), 0);
  play(&rig, 100000);
  is_over = true;
  pthread_join(thread, NULL);
  const Mixes first = all_take(1);
  assert_db_below(error_db(&rig, &first, 0, rig.done), EXACT_DB);
  finish(&rig);
}

static void choosing_is_real_time_safe(void **state) {
  (void)state;
  if (!guard_works)
    skip_because("allocations and locks cannot be watched under a sanitizer");
  Rig rig = {.set_inputs = INPUTS};
  make_bank(&rig, 0, 9000, 0);
  start(&rig, 20000, (PinfoldSettings){.block = 64});
  PinfoldStats before, after;
  pinfold_stats(rig.engine, &before);
  guard_begin();
  for (uint32_t call = 0; rig.done < 19000; call++) {
    (void)pinfold_choose_sets(rig.engine, call % INPUTS, &(PinfoldWeight){1 + call % SETS, 1}, 1);
    play(&rig, rig.done + 64);
  }
  assert_null(guard_end());
  pinfold_stats(rig.engine, &after);
  assert_int_equal(after.plans, before.plans);
  finish(&rig);
}

static void a_bank_is_its_first_set_to_other_functions_and_refuses_nonsense(void **state) {
  (void)state;
  Rig rig = {.set_inputs = 1};
  make_bank(&rig, 0, 100, 0);
  start(&rig, 1000, (PinfoldSettings){.block = 64});
  float taps[100];
  assert_int_equal(pinfold_filter_sets(rig.bank), SETS);
  assert_int_equal(pinfold_filter_read(rig.bank, 2, 1, 0, 100, taps, NULL), PINFOLD_OK);
  assert_memory_equal(taps, rig.taps[0].samples[1], sizeof taps);
  assert_false(pinfold_choose_sets(rig.engine, INPUTS, &(PinfoldWeight){2, 1}, 1));
  assert_false(pinfold_choose_sets(rig.engine, 0, &(PinfoldWeight){0, 1}, 1));
  assert_false(pinfold_choose_sets(rig.engine, 0, (PinfoldWeight[]){{2, 1}, {3, NAN}}, 2));
  assert_false(pinfold_set_pose(rig.engine, (PinfoldPose){.roll = INFINITY}));
  assert_false(pinfold_set_direction(rig.engine, INPUTS, (PinfoldDirection){0}));
  play(&rig, 1000);
  const Mixes first = all_take(1);
  assert_db_below(error_db(&rig, &first, 0, rig.done), EXACT_DB);

  PinfoldError why;
  assert_int_equal(pinfold_load(rig.engine, rig.bank,
                                &(PinfoldSettings){.backend = PINFOLD_BACKEND_CUFFT}, &why),
                   PINFOLD_UNAVAILABLE);
  assert_non_null(strstr(why.message, "only on the CPU"));
  PinfoldFilter *other, *bank;
  assert_int_equal(pinfold_filter_new(2, OUTPUTS, RATE, &other, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_bank_new(&other, 1, INPUTS, 0, &bank, NULL), PINFOLD_BAD_LAYOUT);
  assert_int_equal(pinfold_bank_new((PinfoldFilter *[]){other, rig.bank}, 2, 2, 0, &bank, NULL),
                   PINFOLD_BAD_LAYOUT);
  assert_int_equal(pinfold_bank_new(&other, 0, 2, 0, &bank, NULL), PINFOLD_BAD_ARGUMENT);
  pinfold_filter_unref(other);
  finish(&rig);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  Rig rig = {.set_inputs = 1};
  make_bank(&rig, 0, 5000, 0);
  start(&rig, 1000, (PinfoldSettings){.block = 64});
  PinfoldFilter *set;
  assert_int_equal(pinfold_filter_new(1, OUTPUTS, RATE, &set, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_filter_set_path(set, 0, 0, rig.taps[1].samples[0], 4000, NULL), 0);
  for (long count = 0, failed = 1; failed; count++) {
    PinfoldFilter *bank;
    test_fail_after(count);
    PinfoldStatus status =
        pinfold_bank_new((PinfoldFilter *[]){set, set}, 2, INPUTS, 0, &bank, NULL);
    if (!status)
      status = pinfold_load(rig.engine, bank, &(PinfoldSettings){.block = 64}, NULL);
    failed = test_stop_failing();
    pinfold_filter_unref(bank);
    assert_true(status == PINFOLD_OK || (failed && status == PINFOLD_NO_MEMORY));
  }
  pinfold_filter_unref(set);
  finish(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(early_taps_follow_within_ten_milliseconds_and_a_block),
      cmocka_unit_test(a_later_tap_follows_within_twice_its_time),
      cmocka_unit_test(a_change_in_every_block_is_exact),
      cmocka_unit_test(the_choice_outlasts_a_new_plan_a_reset_and_a_silence),
      cmocka_unit_test(no_half_of_another_threads_choice_is_heard),
      cmocka_unit_test(choosing_is_real_time_safe),
      cmocka_unit_test(a_bank_is_its_first_set_to_other_functions_and_refuses_nonsense),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
