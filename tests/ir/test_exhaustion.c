// SPDX-License-Identifier: ISC
// Fails each of the loader's allocations in turn. The sanitizers see any leak.
#include "loading.h"

#include "support/scarcity.h"

static PinfoldStatus use_everything(const PinfoldIrOptions *options) {
  PinfoldIr *ir;
  PinfoldFileList *neighbours = NULL, *partners = NULL;
  float values[4];
  PinfoldStatus status = pinfold_ir_load(options, &ir, NULL);
  if (!status)
    status = pinfold_path_levels(ir->filter, values, NULL);
  if (!status)
    status = pinfold_decay_curve(ir->filter, 0, 0, 4, 4, values, NULL);
  if (!status)
    status = pinfold_response_curve(ir->filter, 0, 0, 20, 200, 0, 4, values, NULL);
  if (!status)
    status = pinfold_ir_neighbours(ir->files[1].path, &neighbours, NULL);
  if (!status)
    status = pinfold_ir_partners(ir->files[1].path, &partners, NULL);
  pinfold_file_list_free(partners);
  pinfold_file_list_free(neighbours);
  pinfold_ir_free(ir);
  return status;
}

static void each_failure_is_reported(void **state) {
  (void)state;
  const char *files[] = {save_numbered("L.wav", 1, 9),
                         test_scratch_bytes("b.txt",
                                            "\xff\xfe"
                                            "1\0\n\0"
                                            "2\0",
                                            8),
                         test_scratch_text("a.conf", "/cd gone\n/input/name 1 in\n"
                                                     "/impulse/read 1 1 1 0 0 0 1 L.wav\n"
                                                     "/impulse/read 1 2 1 0 0 0 1 b.txt\n")};
  save_numbered("R.wav", 1, 9);
  PinfoldIrOptions options = {.inputs = 2,
                              .outputs = 2,
                              .rate = 44100,
                              .shaping = {.trim = true,
                                          .stretch_percent = 5,
                                          .width_percent = 5,
                                          .normalise = PINFOLD_NORMALISE_PEAK}};
  for (unsigned variant = 0; variant < 4; variant++) {
    options.files = variant % 2 ? files + 2 : files;
    options.file_count = variant % 2 ? 1 : 2;
    options.memory_limit = options.slice_count = variant / 2;
    long failures = 0;
    for (bool failed = true; failed; failures++) {
      test_fail_after(failures);
      const PinfoldStatus status = use_everything(&options);
      failed = test_stop_failing();
      assert_int_equal(status, failed ? PINFOLD_NO_MEMORY : PINFOLD_OK);
    }
    assert_true(failures > 40);
  }
}

static void each_failure_in_a_chain_is_reported(void **state) {
  (void)state;
  save_numbered("long.wav", 1, 60);
  test_scratch_text("inner.txt", "Convolution: long.wav\nFilter: ON LP Fc 9000 Hz\n");
  const char *stages[] = {
      test_scratch_text("apo.txt", "Include: inner.txt\nCopy: L=L+R\nConvolution: long.wav\n"),
      test_scratch_text("a.yml", "filters: {a: {type: DiffEq, parameters: {a: [1, 0.5]}}}\n"
                                 "pipeline: [{type: Filter, names: [a]}]\n"),
      test_scratch_text("brute", "input 0, 1 {};\noutput 0 {};\n"
                                 "filter 0 { from_inputs: 0, 1; to_outputs: 0; coeff: -1; };\n")};
  for (uint64_t memory = 0; memory < 2; memory++) {
    const PinfoldIrOptions *options = OPTIONS(stages[0], .then = stages + 1, .then_count = 2,
                                              .inputs = 2, .outputs = 2, .memory_limit = memory);
    for (long failures = 0, failed = true; failed; failures++) {
      PinfoldIr *ir;
      float tap;
      test_fail_after(failures);
      PinfoldStatus status = pinfold_ir_load(options, &ir, NULL);
      if (!status)
        status = pinfold_filter_read(ir->filter, 0, 0, 0, 1, &tap, NULL);
      pinfold_ir_free(ir);
      failed = test_stop_failing();
      assert_int_equal(status, failed ? PINFOLD_NO_MEMORY : PINFOLD_OK);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_failure_is_reported),
      cmocka_unit_test(each_failure_in_a_chain_is_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
