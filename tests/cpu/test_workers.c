// SPDX-License-Identifier: ISC
// The workers as the host sees them: threads, signals, priority, and whom they serve first.
#include "cpu/driver.h"
#include "cpu/priority.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE 30
#define AUDIO_PRIORITY 10

static const RigShape small = {1, 1, .partition = 64, .partitions = 2, .blocks = 8};

typedef struct {
  int count;
  int at_priority; ///< Those of them that have the priority that was asked about.
  int deaf;        ///< Those that block SIGINT.
} Census;

static Census count_workers(int priority) {
  Census census = {0};
  glob_t threads;
  assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &threads), 0);
  for (size_t t = 0; t < threads.gl_pathc; t++) {
    FILE *status = fopen(threads.gl_pathv[t], "r");
    char line[256];
    bool is_worker = false;
    while (status && fgets(line, sizeof line, status)) {
      is_worker = is_worker || strcmp(line, "Name:\tpinfold-worker\n") == 0;
      if (is_worker && strncmp(line, "Pid:", 4) == 0)
        census.at_priority += priority_of((pid_t)strtol(line + 4, NULL, 10)) == priority;
      if (is_worker && strncmp(line, "SigBlk:", 7) == 0)
        census.deaf += (int)(strtoull(line + 7, NULL, 16) >> (SIGINT - 1) & 1);
    }
    census.count += is_worker;
    if (status)
      fclose(status);
  }
  globfree(&threads);
  return census;
}

static void workers_come_with_the_first_stage_and_go_with_the_last(void **state) {
  (void)state;
  Driver first, second;
  driver_init(&first, small, false);
  driver_init(&second, small, false);
  driver_free(&first);
  driver_play(&second, small.blocks);
  const Census census = count_workers(0);
  assert_in_range(census.count, 1, sysconf(_SC_NPROCESSORS_ONLN));
  assert_int_equal(census.deaf, census.count);
  driver_free(&second);
  // A thread that was joined stays in /proc for a moment.
  const double deadline = test_now() + PATIENCE;
  while (count_workers(0).count > 0 && test_pause_before(deadline))
    continue;
  assert_int_equal(count_workers(0).count, 0);
}

static void a_thread_knows_its_id(void **state) {
  (void)state;
  assert_int_equal(priority_thread_id(), gettid());
}

static bool a_worker_comes_to(int priority, Driver *driver) {
  const double deadline = test_now() + PATIENCE;
  while (count_workers(priority).at_priority == 0 && test_pause_before(deadline))
    driver_submit(driver, driver->submitted + 1);
  return count_workers(priority).at_priority > 0;
}

static void workers_stay_just_below_the_caller(void **state) {
  (void)state;
  Driver driver;
  driver_init(&driver, small, false);
  rig_feed(&driver.rig, 0, driver.rig.frames);
  if (!priority_go_below(AUDIO_PRIORITY + 1) || priority_of(gettid()) != AUDIO_PRIORITY) {
    priority_go_below(0);
    driver_free(&driver);
    skip_because("real-time priority is not allowed");
  }
  const bool rose = a_worker_comes_to(AUDIO_PRIORITY - 1, &driver);
  priority_go_below(AUDIO_PRIORITY - 3);
  const bool fell = a_worker_comes_to(AUDIO_PRIORITY - 5, &driver);
  priority_go_below(0);
  driver_free(&driver);
  assert_true(rose && fell);
}

static void workers_flush_denormals(void **state) {
  (void)state;
  Driver driver;
  driver_init(&driver, small, false);
  for (size_t frame = 0; frame < driver.rig.frames; frame++)
    driver.rig.input.samples[0][frame] *= 1e-38f;
  driver_play(&driver, small.blocks);
  for (size_t frame = 0; frame < driver.rig.frames; frame++)
    assert_true(driver.rig.output.samples[0][frame] == 0);
  driver_free(&driver);
}

/// The long lane is given minutes of work, so this holds on a machine of any speed.
static void a_short_job_passes_a_long_queue(void **state) {
  (void)state;
  Driver slow, quick;
  driver_init(&slow, (RigShape){2, 2, .partition = 16384, .partitions = 4, .blocks = 4}, false);
  driver_init(&quick, small, false);
  rig_feed(&slow.rig, 0, slow.rig.frames);
  // Every record then says to multiply again, however often the doorbell rings.
  driver_play(&slow, 1);
  for (uint32_t job = 0; job < lane_most_jobs(&slow.geometry); job++)
    slow.lane->controls[job] = (Control){.target = slow.targets->lanes[0].name, .ages = 1};
  atomic_fetch_add(slow.lane->submitted, 1u << 20);
  slow.lane->notify(slow.lane->context, 0);
  driver_play(&quick, small.blocks);
  assert_db_below(rig_error_db(&quick.rig, 0), RIG_ERROR_DB);
  assert_true(atomic_load(slow.lane->completed) != atomic_load(slow.lane->submitted));
  atomic_store(slow.lane->first_audible, UINT64_MAX);
  slow.submitted += 1u << 20;
  driver_free(&slow);
  driver_free(&quick);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(workers_come_with_the_first_stage_and_go_with_the_last),
      cmocka_unit_test(a_thread_knows_its_id),
      cmocka_unit_test(workers_stay_just_below_the_caller),
      cmocka_unit_test(workers_flush_denormals),
      cmocka_unit_test(a_short_job_passes_a_long_queue),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
