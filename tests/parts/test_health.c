// SPDX-License-Identifier: ISC
// The transitions of an engine's health.
#include "base/clock.h"
#include "stream/health.h"
#include "support/support.h"

static void expect_step(Health *health, HealthEvent event, HealthState state, HealthAction action) {
  assert_int_equal(health_step(health, event, 0), action);
  assert_int_equal(health->state, state);
}

static void retries_grow_rarer_until_the_user_loads(void **state) {
  (void)state;
  Health health = {0};
  expect_step(&health, EVENT_LOADED_ON_GPU, HEALTH_ON_GPU, ACTION_NONE);
  static const int64_t seconds[] = {1, 2, 4, 8, 16, 32, 60, 60};
  for (size_t round = 0; round < sizeof seconds / sizeof *seconds; round++) {
    expect_step(&health, EVENT_FAILED_LIVE, HEALTH_FAILED, ACTION_RESCUE_LIVE);
    expect_step(&health, EVENT_RESCUED, HEALTH_AWAITING_GPU, ACTION_NONE);
    assert_int_equal(health.retry_at, seconds[round] * NS_PER_S);
    expect_step(&health, EVENT_RETRY_DUE, HEALTH_AWAITING_GPU, ACTION_TRY_GPU);
    expect_step(&health, EVENT_RETURNED, HEALTH_ON_GPU, ACTION_NONE);
  }
  expect_step(&health, EVENT_FELL_BACK, HEALTH_AWAITING_GPU, ACTION_NONE);
  assert_int_equal(health.retry_at, NS_PER_S);
  expect_step(&health, EVENT_REFUSED_FOR_GOOD, HEALTH_WITHOUT_GPU, ACTION_ADVISE_RESTART);
  expect_step(&health, EVENT_RETRY_DUE, HEALTH_WITHOUT_GPU, ACTION_NONE);
}

static void only_a_load_ends_being_stranded(void **state) {
  (void)state;
  Health health = {.state = HEALTH_FAILED};
  expect_step(&health, EVENT_NOT_RESCUED, HEALTH_STRANDED, ACTION_NONE);
  for (HealthEvent event = EVENT_NONE; event <= EVENT_CENSUS_CHANGED; event++)
    expect_step(&health, event, HEALTH_STRANDED, ACTION_NONE);
  expect_step(&health, EVENT_LOADED_ON_CPU, HEALTH_ON_CPU, ACTION_NONE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(retries_grow_rarer_until_the_user_loads),
      cmocka_unit_test(only_a_load_ends_being_stranded),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
