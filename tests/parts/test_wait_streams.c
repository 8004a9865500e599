// SPDX-License-Identifier: ISC
// When graphs that wait for a doorbell are let go. Two counters stand in for the GPU.
#include "base/clock.h"
#include "cuda/wait_streams.h"
#include "support/support.h"

#define PERIOD_NS (100 * NS_PER_MS)
#define STEP_NS (5 * NS_PER_MS)
enum { STEPS = 100, PATIENCE_SECONDS = 60 };

typedef struct {
  WaitStreams waits;
  Doorbell doorbell;
  _Atomic uint32_t completed;
} Rig;

// On a loaded machine this thread may stand still itself, and then the graphs are rightly let go.
static void expect_kept_while_it_moves(Rig *rig, _Atomic uint32_t *counter) {
  int64_t stepped_at = clock_now();
  assert_int_equal(wait_streams_take(&rig->waits, &rig->doorbell, &rig->completed, PERIOD_NS), 0);
  for (int step = 0; step < STEPS; step++) {
    clock_nap(STEP_NS);
    const int64_t now = clock_now();
    atomic_fetch_add(counter, 1);
    const uint32_t cancel = atomic_load(&rig->doorbell.cancel);
    if (clock_now() - stepped_at > PERIOD_NS)
      return;
    assert_int_equal(cancel, 0);
    stepped_at = now;
  }
}

static void expect_let_go_once(Rig *rig) {
  const double deadline = test_now() + PATIENCE_SECONDS;
  while (!atomic_load(&rig->doorbell.cancel))
    assert_true(test_pause_before(deadline));
  wait_streams_let_go(&rig->waits, &rig->doorbell);
  wait_streams_stop(&rig->waits);
}

static void a_lane_is_kept_until_its_calls_stop(void **state) {
  (void)state;
  static Rig rig;
  assert_true(wait_streams_start(&rig.waits));
  expect_kept_while_it_moves(&rig, &rig.doorbell.bell);
  expect_let_go_once(&rig);
}

static void a_lane_is_kept_until_its_backlog_is_done(void **state) {
  (void)state;
  static Rig rig = {.doorbell.bell = STEPS};
  assert_true(wait_streams_start(&rig.waits));
  expect_kept_while_it_moves(&rig, &rig.completed);
  expect_let_go_once(&rig);
  assert_int_equal(atomic_load(&rig.doorbell.bell), STEPS + MOST_AHEAD);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_lane_is_kept_until_its_calls_stop),
      cmocka_unit_test(a_lane_is_kept_until_its_backlog_is_done),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
