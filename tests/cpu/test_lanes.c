// SPDX-License-Identifier: ISC
#include "base/numbers.h"
#include "cpu/driver.h"
#include "cpu/filter_spectra.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/// Every phase of its jobs has several pieces.
static const RigShape large = {6, 6, .partition = 32768, .partitions = 2, .blocks = 4, .seed = 5};

static void jobs_give_the_convolution(void **state) {
  (void)state;
  TestRandom random = {3};
  for (int round = 0; round < 40; round++) {
    Driver driver;
    driver_init(&driver, rig_random_shape(&random), round % 2);
    driver_play(&driver, driver.rig.shape.blocks);
    assert_db_below(rig_error_db(&driver.rig, 0), RIG_ERROR_DB);
    driver_free(&driver);
  }
}

static void who_runs_a_piece_changes_no_bit(void **state) {
  (void)state;
  Driver drivers[2];
  for (int d = 0; d < 2; d++) {
    driver_init(&drivers[d], large, d);
    driver_play(&drivers[d], large.blocks);
  }
  assert_db_below(rig_error_db(&drivers[0].rig, 0), RIG_ERROR_DB);
  for (uint32_t c = 0; c < large.outputs; c++)
    assert_memory_equal(drivers[0].rig.output.samples[c], drivers[1].rig.output.samples[c],
                        drivers[0].rig.frames * sizeof(float));
  for (int d = 0; d < 2; d++)
    driver_free(&drivers[d]);
}

/// What is not fed to the history stays NaN, so reading too far back shows.
static void a_lane_that_is_behind_jumps_ahead(void **state) {
  (void)state;
  TestRandom random = {4};
  for (int round = 0; round < 40; round++) {
    Driver driver;
    const RigShape shape = rig_random_shape(&random);
    driver_init(&driver, shape, round % 2);
    if (round % 4 > 1)
      driver_play(&driver, 2);
    const uint32_t audible = test_random_between(&random, 3, shape.blocks - 2);
    const uint32_t oldest = MAX(audible - MIN(audible, shape.partitions), driver.submitted);
    rig_feed(&driver.rig, (size_t)oldest * shape.partition, (size_t)audible * shape.partition);
    atomic_store(driver.lane->first_audible, shape.first_block + audible);
    driver_submit(&driver, 3);
    driver_submit(&driver, audible);
    driver_play(&driver, shape.blocks);
    assert_db_below(rig_error_db(&driver.rig, (size_t)audible * shape.partition), RIG_ERROR_DB);
    driver_free(&driver);
  }
}

static void forgotten_input_leaves_exact_zeros(void **state) {
  (void)state;
  Driver driver;
  driver_init(&driver, (RigShape){1, 1, .partition = 64, .partitions = 5, .blocks = 16}, false);
  Rig *rig = &driver.rig;
  const size_t sound = 8 * 64;
  memset(rig->input.samples[0] + sound, 0, sound * sizeof(float));
  driver_play(&driver, 8);
  rig_silence_before(rig, sound);
  driver_play(&driver, 16);
  for (size_t frame = sound; frame < rig->frames; frame++)
    assert_true(rig->output.samples[0][frame] == 0);
  driver_free(&driver);
}

static void a_stage_can_go_in_mid_job(void **state) {
  (void)state;
  const RigShape shape = {2, 2, .partition = 4096, .partitions = 8, .blocks = 3};
  Driver neighbour;
  driver_init(&neighbour, (RigShape){1, 2, .partition = 64, .partitions = 3, .blocks = 10}, false);
  for (uint32_t round = 1; round <= 10; round++) {
    Driver driver;
    driver_init(&driver, shape, false);
    rig_feed(&driver.rig, 0, driver.rig.frames);
    driver_submit(&driver, shape.blocks);
    if (round % 2)
      driver_collect(&driver, 0);
    driver_free(&driver);
    driver_play(&neighbour, round);
  }
  assert_db_below(rig_error_db(&neighbour.rig, 0), RIG_ERROR_DB);
  driver_free(&neighbour);
}

static void *play_all(void *argument) {
  Driver *driver = argument;
  driver_play(driver, driver->rig.shape.blocks);
  return NULL;
}

static void callers_on_many_threads_share_the_workers(void **state) {
  (void)state;
  Driver drivers[8];
  pthread_t threads[COUNT_OF(drivers)];
  for (uint32_t d = 0; d < COUNT_OF(drivers); d++)
    driver_init(&drivers[d],
                (RigShape){2, 2, .partition = 16u << d, .partitions = 4, .blocks = 1024u >> d},
                d % 2);
  for (size_t d = 0; d < COUNT_OF(drivers); d++)
    assert_int_equal(pthread_create(&threads[d], NULL, play_all, &drivers[d]), 0);
  for (size_t d = 0; d < COUNT_OF(drivers); d++) {
    pthread_join(threads[d], NULL);
    assert_db_below(rig_error_db(&drivers[d].rig, 0), RIG_ERROR_DB);
    driver_free(&drivers[d]);
  }
}

static size_t store_bytes(const FilterSpectra *spectra, const SpectraStore *store) {
  return store->stored * fft_spectrum_floats(spectra->fft) * (store->scales ? 2 : 4);
}

static void assert_same_store(const FilterSpectra *spectra, const SpectraStore *a,
                              const SpectraStore *b) {
  assert_int_equal(a->stored, b->stored);
  assert_memory_equal(a->tiles, b->tiles, store_bytes(spectra, a));
  assert_memory_equal(a->scales, b->scales,
                      a->scales ? a->stored * spectra->fft->twiddles.tiles * sizeof(float) : 0);
}

/// Zeros in place of the earlier spectra show which partitions were copied from there.
static void only_a_changed_path_is_transformed(void **state) {
  (void)state;
  TestRandom random = {77};
  for (int round = 0; round < 20; round++) {
    Rig rig;
    rig_init(&rig, rig_random_shape(&random));
    const PinfoldLevel level = rig.table.level;
    rig.table.compact_from = test_random_between(&random, 1, level.partitions);
    FilterSpectra earlier, fresh, copied, marked;
    assert_int_equal(filter_spectra_init(&earlier, &rig.table, NULL, NULL), PINFOLD_OK);

    const uint32_t length = test_random_between(&random, 1, level.partition * level.partitions);
    float *taps = test_zeros(length, sizeof *taps);
    test_noise_ir(taps, length, 0, test_random(&random));
    assert_int_equal(pinfold_filter_set_path(rig.filter, 0, 0, taps, length, NULL), PINFOLD_OK);
    SpectraTable table;
    assert_int_equal(spectra_table_init(&table, rig.filter, &level, 0, NULL), PINFOLD_OK);
    table.compact_from = rig.table.compact_from;
    assert_int_equal(filter_spectra_init(&fresh, &table, NULL, NULL), PINFOLD_OK);
    assert_int_equal(filter_spectra_init(&copied, &table, &earlier, NULL), PINFOLD_OK);
    assert_same_store(&fresh, &fresh.full, &copied.full);
    assert_same_store(&fresh, &fresh.compact, &copied.compact);

    memset(earlier.full.tiles, 0, store_bytes(&earlier, &earlier.full));
    assert_int_equal(filter_spectra_init(&marked, &table, &earlier, NULL), PINFOLD_OK);
    size_t transformed = 0;
    for (size_t p = 0; p < marked.full.stored; p++)
      transformed +=
          ((float *)marked.full.tiles)[p * kernels_tile_floats(marked.fft->kernels)] != 0;
    assert_int_equal(transformed, MIN(divide_up(length, level.partition), table.compact_from));

    FilterSpectra *all[] = {&earlier, &fresh, &copied, &marked};
    for (size_t i = 0; i < COUNT_OF(all); i++)
      filter_spectra_free(all[i]);
    spectra_table_free(&table);
    free(taps);
    rig_free(&rig);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(jobs_give_the_convolution),
      cmocka_unit_test(who_runs_a_piece_changes_no_bit),
      cmocka_unit_test(a_lane_that_is_behind_jumps_ahead),
      cmocka_unit_test(forgotten_input_leaves_exact_zeros),
      cmocka_unit_test(a_stage_can_go_in_mid_job),
      cmocka_unit_test(callers_on_many_threads_share_the_workers),
      cmocka_unit_test(only_a_changed_path_is_transformed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
