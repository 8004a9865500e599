// SPDX-License-Identifier: ISC
// Fails each allocation and each new thread in turn.
#include "cpu/rig.h"
#include "support/scarcity.h"

typedef PinfoldStatus Attempt(Rig *rig, PinfoldError *why);

static PinfoldStatus make_head(Rig *rig, PinfoldError *why) {
  CpuHead *head = NULL;
  const PinfoldStatus status = cpu_head_new(&rig->table, &rig->history, &head, why);
  assert_true((head != NULL) == (status == PINFOLD_OK));
  cpu_head_free(head);
  return status;
}

static PinfoldStatus make_stage(Rig *rig, PinfoldError *why) {
  const SpectraTable tables[] = {rig->table, rig->table};
  const StageRequest request = {tables, 2, rig->shape.inputs, RIG_RATE, &rig->history, NULL};
  Stage *stage = NULL;
  const PinfoldStatus status = cpu_stage_new(&request, &stage, why);
  assert_true((stage != NULL) == (status == PINFOLD_OK));
  if (stage)
    stage->methods->destroy(stage);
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
