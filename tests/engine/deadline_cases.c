// SPDX-License-Identifier: ISC
// A GPU that is late now and then.
#include "engine/crew.h"
#include "engine/fake.h"

#include "support/require.h"
#include "support/wait.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 12000, BLOCK = 64, NEVER_MS = 60000 };

static Stream patient_stream(const Matrix *matrix, PinfoldLate late) {
  Stream stream = stream_new(matrix, BLOCK);
  stream.settings.timeout_ms = NEVER_MS;
  stream.settings.late = late;
  stream_load(&stream, matrix);
  stream_play(&stream, 200 * BLOCK);
  return stream;
}

static void stall_at_random(Crew *crew, uint32_t member) {
  FakeGpu *gpu = fake_gpu();
  TestRandom random = {suite.seed + member};
  while (!crew->leave) {
    gpu->stalled = true;
    test_sleep(test_random_size(&random, 100, 30000) * 1e-6);
    gpu->stalled = false;
    test_sleep(test_random_size(&random, 1000, 10000) * 1e-6);
  }
}

static void stalls_change_no_sample(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = patient_stream(&matrix, PINFOLD_LATE_AUTO);
  Crew crew;
  crew_start(&crew, 1, stall_at_random, NULL);
  stream_play(&stream, 2 * TAPS);
  stream.call = CHANGING;
  stream_play(&stream, 2 * TAPS);
  crew_join(&crew);
  finish_exact(&stream, &matrix);
}

// What one level of the plan adds to the output of a matrix of one path.
static TestReference level_reference(const Stream *stream, const Matrix *matrix,
                                     const PinfoldLevel *level, uint32_t latency) {
  float *taps = test_zeros(TAPS, sizeof *taps);
  for (uint32_t t = 0; t < TAPS; ++t) {
    const bool inside = t + latency >= level->offset &&
                        t + latency - level->offset < level->partitions * level->partition;
    taps[t] = inside ? matrix->paths[0].taps[t] : 0;
  }
  const Matrix part = {.outputs = 1, .path_count = 1, .paths = &(TestPath){0, 0, taps, TAPS}};
  const TestReference reference = stream_reference(stream, &part);
  free(taps);
  return reference;
}

static bool is_sum_of_levels(const Stream *stream, const TestReference *levels, uint32_t chosen,
                             size_t first, size_t end) {
  for (size_t f = first; f < end; ++f) {
    double sum = 0;
    for (uint32_t l = 0; chosen >> l; ++l) {
      sum += chosen >> l & 1 ? levels[l].samples[0][f] : 0;
    }
    if (!(fabs(stream->output.samples[0][f] - sum) < 2e-6)) {
      return false;
    }
  }
  return true;
}

// In each block, each level is either right or left out whole.
static void expect_nothing_stale_or_torn(Stream *stream, const Matrix *matrix) {
  const PinfoldPlan plan = stream_plan(stream);
  const size_t grain = plan.levels[0].partition < BLOCK ? plan.levels[0].partition : BLOCK;
  TestReference levels[PINFOLD_MAX_LEVELS] = {0};
  for (uint32_t l = 0; l < plan.level_count; ++l) {
    levels[l] = level_reference(stream, matrix, &plan.levels[l], plan.latency);
  }
  for (size_t first = 0; first < stream->done; first += grain) {
    bool found = false;
    for (uint32_t chosen = 0; chosen < 1u << plan.level_count && !found; ++chosen) {
      found = is_sum_of_levels(stream, levels, chosen, first, first + grain);
    }
    check(found, "the block at frame %zu is stale or torn\n    %s", first, stream_describe(stream));
  }
  for (uint32_t l = 0; l < plan.level_count; ++l) {
    test_reference_free(&levels[l]);
  }
}

// The calls that a stall must last for every level to be missed, whatever the CPU stands in for.
static uint32_t calls_to_miss(const Stream *stream) {
  const PinfoldPlan plan = stream_plan(stream);
  const PinfoldLevel *last = &plan.levels[plan.level_count - 1];
  return (last->offset + last->partition) / BLOCK + 10;
}

// Stalls the GPU for some calls, and returns how many of them took longer than their period.
static uint32_t play_stalled(Stream *stream, uint32_t calls) {
  uint32_t overruns = 0;
  stream->paced = true;
  fake_gpu()->stalled = true;
  for (uint32_t call = 0; call < calls; ++call) {
    stream_play(stream, BLOCK);
    overruns += stream->call_seconds > (double)BLOCK / RATE;
  }
  fake_gpu()->stalled = false;
  return overruns;
}

// On a loaded machine the fake GPU can stay late for so long that it counts as failed.
static void let_gpu_catch_up(Stream *stream, PinfoldPace then) {
  pinfold_set_pace(stream->engine, PINFOLD_PACE_FREEWHEEL);
  stream_play(stream, 4 * BLOCK);
  pinfold_set_pace(stream->engine, then);
}

static void live_stalls_are_counted(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = patient_stream(&matrix, PINFOLD_LATE_AUTO);
  uint32_t stalled_calls = 0;
  uint32_t overruns = 0;
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  for (uint32_t round = 0; round < rounds(8, 3); ++round) {
    const uint32_t calls =
        round == 1 ? calls_to_miss(&stream) : test_random_size(&stream.random, 1, 150);
    overruns += play_stalled(&stream, calls);
    stalled_calls += calls;
    stream_play(&stream, test_random_between(&stream.random, 1, 40) * BLOCK);
    let_gpu_catch_up(&stream, PINFOLD_PACE_LIVE);
  }
  const PinfoldStats stats = stream_stats(&stream);
  check(stats.misses >= 10 && stats.plans == 1, "the stalls left %s", stream_describe(&stream));
  // The machine may hold up any call, but a call that waited for the GPU would be held up always.
  check(overruns < stalled_calls / 2, "%u of %u calls took longer than their period", overruns,
        stalled_calls);
  expect_nothing_stale_or_torn(&stream, &matrix);
  expect_exact_unless_missed(&stream, &matrix);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void cpu_stands_in_for_the_first_taps(void) {
  static const PinfoldTiming timings[] = {PINFOLD_TIMING_DIRECT, PINFOLD_TIMING_PIPELINED};
  for (size_t i = 0; i < 2; ++i) {
    suite.settings.timing = timings[i];
    Matrix matrix = matrix_dense(2, 2, 1000, suite.seed);
    Stream stream = patient_stream(&matrix, PINFOLD_LATE_DROP);
    for (uint32_t calls = 1; calls < 100; calls *= 3) {
      play_stalled(&stream, calls);
      stream_play(&stream, 20 * BLOCK);
      let_gpu_catch_up(&stream, PINFOLD_PACE_LIVE);
    }
    finish_exact(&stream, &matrix);
  }
}

static bool has_missed_nothing_lately(Stream *stream) {
  const float *missed = stream->missed.samples[0];
  bool any = false;
  for (size_t f = stream->done - 8 * BLOCK; f < stream->done; f += BLOCK) {
    any = any || missed[f] != 0;
  }
  return !any;
}

// Without ever waiting, from a stall that is longer than any input ring.
static void live_stream_recovers(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = patient_stream(&matrix, PINFOLD_LATE_DROP);
  play_stalled(&stream, calls_to_miss(&stream));
  check(!has_missed_nothing_lately(&stream), "a long stall counted no miss");
  stream_play_until(&stream, has_missed_nothing_lately, "the end of the misses");
  expect_exact_unless_missed(&stream, &matrix);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void end_stall_soon(Crew *crew, uint32_t member) {
  (void)member;
  const double deadline = test_now() + *(const double *)crew->context;
  while (!crew->leave && test_pause_before(deadline)) {
  }
  fake_gpu()->stalled = false;
}

static void expect_rule(PinfoldLate late, PinfoldPace pace, bool drops) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_new(&matrix, BLOCK);
  stream.settings.timeout_ms = NEVER_MS;
  stream.settings.late = late;
  stream_load(&stream, &matrix);
  pinfold_set_pace(stream.engine, pace);
  fake_gpu()->stalled = true;
  Crew crew;
  crew_start(&crew, 1, end_stall_soon, &(double){drops ? 20 : 0.4});
  stream_play(&stream, calls_to_miss(&stream) * BLOCK);
  crew_join(&crew);
  const uint64_t misses = stream_stats(&stream).misses;
  check((misses > 0) == drops, "%" PRIu64 " misses with the rule %s and pace %d", misses,
        pinfold_late_name(late), (int)pace);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void only_live_hosts_drop(void) {
  expect_rule(PINFOLD_LATE_AUTO, PINFOLD_PACE_UNKNOWN, false);
  expect_rule(PINFOLD_LATE_AUTO, PINFOLD_PACE_LIVE, true);
  expect_rule(PINFOLD_LATE_WAIT, PINFOLD_PACE_LIVE, false);
  expect_rule(PINFOLD_LATE_DROP, PINFOLD_PACE_UNKNOWN, true);
  expect_rule(PINFOLD_LATE_DROP, PINFOLD_PACE_FREEWHEEL, false);
  setenv("PINFOLD_LATE", "drop", 1);
  expect_rule(PINFOLD_LATE_AUTO, PINFOLD_PACE_UNKNOWN, true);
  expect_rule(PINFOLD_LATE_WAIT, PINFOLD_PACE_UNKNOWN, false);
}

static void real_time_priority_means_live(void) {
  const struct sched_param priority = {.sched_priority = 1};
  if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority) != 0) {
    case_skip("real-time priority is not allowed here");
    return;
  }
  expect_rule(PINFOLD_LATE_AUTO, PINFOLD_PACE_UNKNOWN, true);
  expect_rule(PINFOLD_LATE_AUTO, PINFOLD_PACE_FREEWHEEL, false);
}

static uint32_t least_gpu_slack(const Stream *stream) {
  const PinfoldPlan plan = stream_plan(stream);
  uint32_t least = UINT32_MAX;
  for (const PinfoldLevel *level = plan.levels; level < plan.levels + plan.level_count; ++level) {
    least = level->executor != PINFOLD_BACKEND_CPU && level->slack < least ? level->slack : least;
  }
  return least;
}

static void auto_timing_adds_slack(void) {
  suite.settings.timing = PINFOLD_TIMING_AUTO;
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = patient_stream(&matrix, PINFOLD_LATE_AUTO);
  const uint32_t first_slack = least_gpu_slack(&stream);
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  for (int spell = 0; spell < 30 && least_gpu_slack(&stream) == first_slack; ++spell) {
    play_stalled(&stream, stream_plan(&stream).levels[1].offset / BLOCK + 10);
    let_gpu_catch_up(&stream, PINFOLD_PACE_LIVE);
    stream_play(&stream, 30 * BLOCK);
  }
  pinfold_set_pace(stream.engine, PINFOLD_PACE_FREEWHEEL);
  stream_settle(&stream);
  stream_play(&stream, TAPS);
  const PinfoldStats stats = stream_stats(&stream);
  check(least_gpu_slack(&stream) > first_slack && stats.backend == suite.settings.backend &&
            stats.latency == 0,
        "a slack of %u frames did not grow\n    %s", first_slack, stream_describe(&stream));
  expect_exact_unless_missed(&stream, &matrix);
  stream_free(&stream);
  matrix_free(&matrix);
}

const Case deadline_cases[] = {
    {"deadline/stalls-in-a-file-tool", stalls_change_no_sample, CASE_FAKE_GPU | CASE_SMALL},
    {"deadline/stalls-live", live_stalls_are_counted, CASE_FAKE_GPU | CASE_SMALL},
    {"deadline/cpu-stands-in", cpu_stands_in_for_the_first_taps, CASE_FAKE_GPU | CASE_ONCE},
    {"deadline/recovery", live_stream_recovers, CASE_FAKE_GPU},
    {"deadline/who-drops", only_live_hosts_drop, CASE_FAKE_GPU | CASE_ONCE},
    {"deadline/real-time-priority", real_time_priority_means_live, CASE_FAKE_GPU | CASE_ONCE},
    {"deadline/more-slack", auto_timing_adds_slack, CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {0},
};
