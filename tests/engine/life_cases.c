// SPDX-License-Identifier: ISC
// Instances come and go, leave nothing behind, and disturb nobody.
#include "engine/crew.h"
#include "engine/fake.h"
#include "engine/witness.h"

#include "support/wait.h"

#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { TAPS = 3000 };

typedef struct {
  Matrix matrices[2];
  atomic_int rounds_left;
} Churn;

static void live_and_die(Crew *crew, uint32_t member) {
  Churn *churn = crew->context;
  for (int round; (round = churn->rounds_left--) > 0;) {
    const Matrix *first = &churn->matrices[round % 2];
    Stream stream = stream_of(first, 128);
    snprintf(stream.label, sizeof stream.label, "thread %u, %d rounds left", member, round);
    stream_reset(&stream);
    stream_play(&stream, 1024);
    expect_exact(&stream, first);
    stream_load(&stream, &churn->matrices[1 - round % 2]);
    stream_play(&stream, 512 * (size_t)(round % 4)); // Ends before, in or after the fade.
    stream_free(&stream);
  }
}

// A real GPU is held to its deadlines. The CPU and the fake share the cores with the churn.
static void churn_beside_a_neighbour(uint32_t count) {
  Churn churn = {{matrix_dense(2, 2, TAPS, 1), matrix_dense(2, 2, TAPS / 2, 2)}, (int)count};
  Matrix matrix = matrix_dense(2, 2, 4 * TAPS, suite.seed);
  Stream neighbour = stream_of(&matrix, 64);
  snprintf(neighbour.label, sizeof neighbour.label, "the neighbour");
  neighbour.paced = true;
  stream_play(&neighbour, 10 * 64);
  if (on_real_gpu() && !suite.small && suite.settings.timing == PINFOLD_TIMING_HYBRID) {
    pinfold_set_pace(neighbour.engine, PINFOLD_PACE_LIVE);
  }
  Crew crew;
  crew_start(&crew, CREW_MOST, live_and_die, &churn);
  while (crew.working) {
    stream_play(&neighbour, 64);
  }
  crew_join(&crew);
  expect_healthy(&neighbour);
  expect_exact_unless_missed(&neighbour, &matrix);
  stream_free(&neighbour);
  matrix_free(&matrix);
  matrix_free(&churn.matrices[0]);
  matrix_free(&churn.matrices[1]);
}

static size_t count_threads(void) {
  glob_t found = {0};
  const size_t count = glob("/proc/self/task/*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  globfree(&found);
  return count;
}

// A thread that was joined stays listed for a moment.
static void expect_threads(size_t most) {
  const double deadline = test_now() + 5;
  while (count_threads() > most && test_pause_before(deadline)) {
  }
  check(count_threads() <= most, "%zu threads are left, not %zu", count_threads(), most);
}

static void do_nothing(Crew *crew, uint32_t member) {
  (void)crew, (void)member;
}

static void leaves_no_thread(void) {
  Crew crew; // ThreadSanitizer starts a thread of its own with the first.
  crew_start(&crew, 1, do_nothing, NULL);
  crew_join(&crew);
  if (on_gpu()) {
    fake_gpu()->host_uses_cuda = true;
    churn_beside_a_neighbour(1); // The fake's streams are threads, and stay with that context.
  }
  const size_t threads = count_threads();
  churn_beside_a_neighbour(rounds(suite.settings.timing == PINFOLD_TIMING_AUTO ? 400 : 80, 24));
  expect_threads(threads);
  if (on_gpu()) {
    expect_fake_gpu_left_clean();
  }
}

// Returns how much less device memory is free afterwards.
static int64_t watch_churn(const Witness *witness) {
  uint64_t free_before = 0;
  uint64_t free_after = 0;
  const char *problem = witness->free_device_bytes(&free_before);
  problem = problem ? problem : witness->watch();
  if (!check(!problem, "%s", problem)) {
    return 0;
  }
  const size_t threads = count_threads();
  churn_beside_a_neighbour(rounds(32, 8));
  const WitnessCounts left = witness->counts();
  witness->stop_watching();
  witness->free_device_bytes(&free_after);
  expect_threads(threads);
  check(left.pinned_blocks == 0 && left.device_blocks <= 0,
        "%" PRId64 " blocks of pinned memory are left, and %" PRId64 " on the device",
        left.pinned_blocks, left.device_blocks);
  return (int64_t)(free_before - free_after);
}

// The driver keeps threads, code and plans from their first use, so a few rounds go before. It also
// grows its own memory now and then, whereas a leak would take more each time.
static void leaves_nothing_on_the_gpu(void) {
  const Witness *witness = witness_open();
  if (!witness) {
    return;
  }
  churn_beside_a_neighbour(CREW_MOST);
  const int64_t first = watch_churn(witness);
  if (first > 0) {
    const int64_t again = watch_churn(witness);
    printf("  free device memory fell by %" PRId64 " bytes, then by %" PRId64 "\n", first, again);
    check(again <= 0, "device memory leaks");
  }
}

static void leaves_nothing(void) {
  (on_real_gpu() ? leaves_nothing_on_the_gpu : leaves_no_thread)();
}

static void expect_quick_frees(const Witness *witness, int count, const char *when) {
  double longest = 0;
  for (int i = 0; i < count; ++i) {
    double seconds = 0;
    const char *problem = witness->time_free(&seconds);
    check(!problem, "%s", problem);
    longest = fmax(longest, seconds);
  }
  printf("  the longest cudaFree %s took %.1f ms\n", when, 1e3 * longest);
  check(longest <= 0.1, "that is over 100 ms");
}

static void free_device_memory(Crew *crew, uint32_t member) {
  (void)member;
  expect_quick_frees(crew->context, 5, "beside a stream");
}

static void another_library_frees(void) {
  const Witness *witness = witness_open();
  if (!witness) {
    return;
  }
  Matrix matrix = matrix_dense(2, 2, RATE, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  expect_quick_frees(witness, 1, "before the first call");
  stream.paced = true;
  stream_play(&stream, 10 * 64);
  Crew crew;
  crew_start(&crew, 1, free_device_memory, (void *)witness);
  while (crew.working) {
    stream_play(&stream, 64);
  }
  crew_join(&crew);
  stream_play(&stream, 10 * 64);
  expect_quick_frees(witness, 1, "as calls stop");
  stream_play(&stream, 10 * 64);
  finish_exact(&stream, &matrix);
}

const Case life_cases[] = {
    {"life/leaves-nothing", leaves_nothing, CASE_SMALL},
    {"life/cuda-free", another_library_frees, CASE_REAL_GPU},
    {0},
};
