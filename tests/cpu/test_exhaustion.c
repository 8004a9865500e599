// SPDX-License-Identifier: ISC
// Fails each allocation and each new thread in turn.
#include "cpu/rig.h"
#include "support/scarcity.h"

typedef PinfoldStatus Attempt(Rig *rig, PinfoldError *why);

static PinfoldStatus make_head(Rig *rig, PinfoldError *why) {
  HeadSpectra *spectra = NULL;
  CpuHead *head = NULL;
  PinfoldStatus status = head_spectra_new(&rig->table, &spectra, why);
  if (!status)
    status = cpu_head_new(spectra, &rig->history, &head, why);
  assert_true((head != NULL) == (status == PINFOLD_OK));
  cpu_head_free(head);
  head_spectra_free(spectra);
  return status;
}

static PinfoldStatus make_stage(Rig *rig, PinfoldError *why) {
  const SpectraTable tables[] = {rig->table, rig->table};
  const LaneGeometry lanes[] = {lane_geometry(tables), lane_geometry(tables)};
  const StageRequest request = {lanes, 2, rig->shape.inputs, RIG_RATE, &rig->history, NULL};
  Stage *stage = NULL;
  Spectra *spectra = NULL;
  Targets *targets = NULL;
  PinfoldStatus status = cpu_executor.stage_new(&request, &stage, why);
  if (!status)
    status = cpu_executor.spectra_new(stage, &(SpectraRequest){.tables = tables}, &spectra, why);
  if (!status)
    status = cpu_executor.targets_new(stage, spectra, &targets, why);
  assert_true((targets != NULL) == (status == PINFOLD_OK));
  if (targets)
    cpu_executor.targets_free(stage, targets);
  if (spectra)
    cpu_executor.spectra_free(spectra);
  if (stage)
    cpu_executor.stage_free(stage);
  return status;
}

static void fail_each_in_turn(Attempt *attempt, uint32_t offset) {
  Rig rig;
  rig_init(&rig, (RigShape){2, 2, .partition = 64, .partitions = 3, .offset = offset, .blocks = 4});
  int failures = 0;
  bool failed = true;
  for (long turn = 0; failed; turn++) {
    PinfoldError why = {{0}};
    test_fail_after(turn);
    const PinfoldStatus status = attempt(&rig, &why);
    failed = test_stop_failing();
    if (status != PINFOLD_OK) {
      assert_int_equal(status, PINFOLD_NO_MEMORY);
      assert_true(failed && why.message[0] != 0);
      failures++;
    }
  }
  assert_true(failures >= 10);
  rig_free(&rig);
}

static void a_head_survives_each_failure(void **state) {
  (void)state;
  fail_each_in_turn(make_head, 0);
}

static void a_stage_survives_each_failure(void **state) {
  (void)state;
  fail_each_in_turn(make_stage, 128);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_head_survives_each_failure),
      cmocka_unit_test(a_stage_survives_each_failure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
