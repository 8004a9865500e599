// SPDX-License-Identifier: ISC
// What is absent, silent or shared takes no room.
#include "lane/filter.h"
#include "lane/spectra_table.h"
#include "support/support.h"

enum { SIZE = 64, PARTITIONS = 6 };
static const PinfoldLevel level = {.partition = SIZE, .partitions = PARTITIONS};

/// Three inputs and outputs, with one path from the last to the last, in partitions 0, 1 and 4.
static PinfoldFilter *gapped_filter(void) {
  float taps[SIZE * PARTITIONS] = {[0] = 1, [2 * SIZE - 1] = 2, [4 * SIZE] = 3};
  PinfoldFilter *filter = NULL;
  assert_int_equal(pinfold_filter_new(3, 3, 48000, &filter, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_filter_set_path(filter, 2, 2, taps, SIZE * PARTITIONS, NULL),
                   PINFOLD_OK);
  return filter;
}

static void silent_partitions_and_absent_paths_are_left_out(void **state) {
  (void)state;
  PinfoldFilter *filter = gapped_filter();
  SpectraTable table;
  assert_int_equal(spectra_table_init(&table, filter, &level, 0, NULL), PINFOLD_OK);
  assert_int_equal(table.input_count, 1);
  assert_int_equal(table.output_count, 1);
  assert_int_equal(table.inputs[0], 2);
  assert_int_equal(table.range_count, 2);
  assert_int_equal(table.ranges[0].count, 2);
  assert_int_equal(table.ranges[1].first, 4);
  assert_int_equal(table.ranges[1].index, 2);
  assert_int_equal(table.stored, 3);
  spectra_table_free(&table);
  pinfold_filter_unref(filter);
}

static void shared_paths_are_stored_once_and_outlive_their_origin(void **state) {
  (void)state;
  PinfoldFilter *filter = gapped_filter();
  assert_int_equal(pinfold_filter_share_path(filter, 0, 1, 2, 2, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_filter_share_path(filter, 1, 1, 2, 2, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_filter_set_path(filter, 2, 2, NULL, 0, NULL), PINFOLD_OK);
  assert_int_equal(pinfold_filter_paths(filter), 2);
  SpectraTable table;
  assert_int_equal(spectra_table_init(&table, filter, &level, 0, NULL), PINFOLD_OK);
  assert_int_equal(table.stored, 3);
  assert_int_equal(table.products, 6);
  spectra_table_free(&table);
  pinfold_filter_unref(filter);
}

static void latency_moves_the_taps_along(void **state) {
  (void)state;
  PinfoldFilter *filter = gapped_filter();
  SpectraTable table;
  assert_int_equal(spectra_table_init(&table, filter, &level, SIZE + 1, NULL), PINFOLD_OK);
  assert_int_equal(table.ranges[0].first, 1);
  float taps[SIZE];
  assert_int_equal(spectra_table_read(&table, &table.ranges[0], 0, 1, taps, NULL, NULL),
                   PINFOLD_OK);
  for (int i = 0; i < SIZE; i++)
    assert_true(taps[i] == (i == 1 ? 1.0F : 0.0F));
  spectra_table_free(&table);
  pinfold_filter_unref(filter);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(silent_partitions_and_absent_paths_are_left_out),
      cmocka_unit_test(shared_paths_are_stored_once_and_outlive_their_origin),
      cmocka_unit_test(latency_moves_the_taps_along),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
