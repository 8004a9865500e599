// SPDX-License-Identifier: ISC
// What every plan must satisfy, whatever the cost model makes of it.
#include "base/numbers.h"
#include "cpu/costs.h"
#include "plan/plan.h"
#include "support/support.h"

enum { ROUNDS = 400, RATE = 48000 };

static PlanRequest random_request(TestRandom *random) {
  PlanRequest request = {
      .dimensions = {.inputs = test_random_size(random, 1, PINFOLD_MAX_CHANNELS),
                     .outputs = test_random_size(random, 1, PINFOLD_MAX_CHANNELS),
                     .rate = RATE,
                     .length = test_random_size(random, 1, PINFOLD_MAX_TAPS)},
      .backend =
          (PinfoldBackend)test_random_between(random, PINFOLD_BACKEND_CPU, PINFOLD_BACKEND_CUFFT),
      .timing = (PinfoldTiming)test_random_between(random, PINFOLD_TIMING_DIRECT,
                                                   PINFOLD_TIMING_PIPELINED),
      .block = test_random(random) % 2 ? 1U << test_random_between(random, 0, 12)
                                       : test_random_size(random, 1, 4096),
      .slack = test_random_size(random, 1, 4800),
      .gpu = {.largest_partition = test_random(random) % 2 ? 4096 : 8192,
              .multiprocessors = test_random_size(random, 8, 160),
              .memory_rate = 1e9 * test_random_size(random, 50, 5000)},
      .compact = test_random(random) % 2,
      .crowded = test_random(random) % 2,
      .cpu = cpu_cost_model()};
  Dimensions *dimensions = &request.dimensions;
  dimensions->paths = test_random_size(random, 1, dimensions->inputs * dimensions->outputs);
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++)
    dimensions->lengths[i] = dimensions->length;
  dimensions->stored_taps = (uint64_t)dimensions->paths * dimensions->length;
  if (request.timing == PINFOLD_TIMING_PIPELINED)
    request.latency = plan_pipelined_latency(request.block, request.slack);
  return request;
}

static void for_random_plans(void (*check)(const PlanRequest *, const PinfoldPlan *)) {
  TestRandom random = {1};
  for (int round = 0; round < ROUNDS; round++) {
    const PlanRequest request = random_request(&random);
    PinfoldPlan plan;
    plan_make(&request, &plan);
    check(&request, &plan);
  }
}

static void check_coverage(const PlanRequest *request, const PinfoldPlan *plan) {
  assert_in_range(plan->level_count, 1, PINFOLD_MAX_LEVELS);
  assert_int_equal(plan->timing, request->timing);
  assert_int_equal(plan->latency, request->latency);
  const uint32_t end = request->dimensions.length + request->latency;
  uint32_t covered = request->latency;
  for (uint32_t l = 0; l < plan->level_count; l++) {
    const PinfoldLevel *level = &plan->levels[l];
    assert_int_equal(level->offset, covered);
    assert_int_equal(level->partition, power_of_two_from(level->partition));
    assert_true(l == 0 || level->partition >= level[-1].partition);
    assert_true(level->partitions >= 1);
    assert_true(level->offset + (level->partitions - 1) * level->partition < end);
    covered += level->partitions * level->partition;
  }
  assert_true(covered >= end);
  assert_true(plan_reach(plan) >= covered);
}

static void each_tap_is_in_exactly_one_level(void **state) {
  (void)state;
  for_random_plans(check_coverage);
}

/// Walks the calls: the frames from the one that completes a block to the one that needs its
/// result.
static uint64_t least_slack_of_calls(const PinfoldLevel *level, uint32_t block) {
  uint64_t least = UINT64_MAX;
  for (uint64_t job = 0; job < block; job++) {
    const uint64_t submitted_in = ((job + 1) * level->partition - 1) / block;
    const uint64_t needed_in = (job * level->partition + level->offset) / block;
    least = MIN(least, (needed_in - submitted_in) * block);
  }
  return least;
}

static void check_slack(const PlanRequest *request, const PinfoldPlan *plan) {
  for (uint32_t l = 0; l < plan->level_count; l++) {
    const PinfoldLevel *level = &plan->levels[l];
    assert_int_equal(level->in_call, level->offset == 0);
    if (backend_is_gpu(level->executor)) {
      assert_in_range(level->partition, 64, request->gpu.largest_partition);
      assert_true(!level->in_call ||
                  (level->partitions == 1 && plan->timing == PINFOLD_TIMING_DIRECT));
    }
    if (level->in_call)
      continue;
    assert_true(level->offset >= level->partition);
    assert_true(level->slack <= least_slack_of_calls(level, request->block));
    if (plan->timing != PINFOLD_TIMING_DIRECT || (backend_is_gpu(plan->backend) && l > 1))
      assert_true(level->slack >= request->slack);
  }
}

static void lanes_have_the_slack_that_they_claim_and_that_was_asked(void **state) {
  (void)state;
  for_random_plans(check_slack);
}

static void pipelined_latency_is_one_block_unless_more_is_asked(void **state) {
  (void)state;
  for (uint32_t block = 64; block <= 4096; block *= 2)
    assert_int_equal(plan_pipelined_latency(block, 0), block);
  assert_int_equal(plan_pipelined_latency(64, 960), 960);
  assert_int_equal(plan_pipelined_latency(64, 961), 1024);
}

static void a_latency_too_short_for_the_block_is_kept_with_a_head(void **state) {
  (void)state;
  TestRandom random = {2};
  PlanRequest request = random_request(&random);
  request.timing = PINFOLD_TIMING_PIPELINED;
  request.latency = 64;
  request.block = 1024;
  PinfoldPlan plan;
  plan_make(&request, &plan);
  assert_int_equal(plan.timing, PINFOLD_TIMING_HYBRID);
  assert_int_equal(plan.latency, 64);
  assert_true(plan.levels[0].in_call);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_tap_is_in_exactly_one_level),
      cmocka_unit_test(lanes_have_the_slack_that_they_claim_and_that_was_asked),
      cmocka_unit_test(pipelined_latency_is_one_block_unless_more_is_asked),
      cmocka_unit_test(a_latency_too_short_for_the_block_is_kept_with_a_head),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
