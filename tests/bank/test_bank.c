// SPDX-License-Identifier: ISC
// The C API of banks. The engine suite has what they sound like on each executor.
#include "base/numbers.h"
#include "engine/guard.h"
#include "support/scarcity.h"
#include "support/support.h"

#include <pinfold/pinfold.h>

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum { RATE = 48000, INPUTS = 3, OUTPUTS = 2, SETS = 5 };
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

static void make_bank(Rig *rig, size_t end) {
  PinfoldFilter *sets[SETS];
  for (uint32_t s = 0; s < SETS; s++) {
    rig->taps[s] = test_audio_silence(rig->set_inputs * OUTPUTS, end, RATE);
    assert_int_equal(pinfold_filter_new(rig->set_inputs, OUTPUTS, RATE, &sets[s], NULL), 0);
    for (uint32_t c = 0; c < rig->taps[s].channels; c++) {
      // One set lacks a path.
      if (s == 2 && c == 1)
        continue;
      float *taps = rig->taps[s].samples[c];
      test_noise_ir(taps, end, 10, 100 * s + c);
      assert_int_equal(pinfold_filter_set_path(sets[s], c / OUTPUTS, c % OUTPUTS, taps, end, NULL),
                       0);
    }
  }
  assert_int_equal(pinfold_bank_new(sets, SETS, INPUTS, 0, &rig->bank, NULL), PINFOLD_OK);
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

static double error_from_first_set_db(const Rig *rig) {
  TestPath paths[INPUTS * OUTPUTS];
  for (uint32_t c = 0; c < INPUTS * OUTPUTS; c++)
    paths[c] =
        (TestPath){c / OUTPUTS, c % OUTPUTS, rig->taps[0].samples[c % (rig->set_inputs * OUTPUTS)],
                   rig->taps[0].frames};
  TestReference expected = test_reference(&rig->in, paths, COUNT_OF(paths), OUTPUTS, rig->done);
  const double error = test_difference(&rig->out, &expected, 0, 0, rig->done).error_db;
  test_reference_free(&expected);
  return error;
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
  make_bank(&rig, 3000);
  start(&rig, 100000, (PinfoldSettings){.block = 64});
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, keep_choosing, rig.engine), 0);
  play(&rig, 100000);
  is_over = true;
  pthread_join(thread, NULL);
  assert_db_below(error_from_first_set_db(&rig), EXACT_DB);
  finish(&rig);
}

static void choosing_is_real_time_safe(void **state) {
  (void)state;
  if (!guard_works)
    skip_because("allocations and locks cannot be watched under a sanitizer");
  Rig rig = {.set_inputs = INPUTS};
  make_bank(&rig, 9000);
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
  make_bank(&rig, 100);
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
  assert_db_below(error_from_first_set_db(&rig), EXACT_DB);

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
  make_bank(&rig, 5000);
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
      cmocka_unit_test(no_half_of_another_threads_choice_is_heard),
      cmocka_unit_test(choosing_is_real_time_safe),
      cmocka_unit_test(a_bank_is_its_first_set_to_other_functions_and_refuses_nonsense),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
