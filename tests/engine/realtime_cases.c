// SPDX-License-Identifier: ISC
// What the audio thread, and the GPU's steady state, must not do.
#include "engine/guard.h"
#include "engine/stream.h"
#include "engine/witness.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum { TAPS = 20000 };

static void expect_offence(const char *offence, const char *words) {
  check(offence && strstr(offence, words), "the guard saw %s, not \"%s\"",
        offence ? offence : "nothing", words);
}

static void guard_sees_offences(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  guard_begin();
  pthread_mutex_lock(&mutex);
  expect_offence(guard_end(), "lock");
  pthread_mutex_unlock(&mutex);

  PinfoldFilter *filter = NULL;
  guard_begin();
  pinfold_filter_new(1, 1, RATE, &filter, NULL);
  expect_offence(guard_end(), "alloc");
  guard_begin();
  pinfold_filter_unref(filter);
  expect_offence(guard_end(), "free");
}

// Every stream of the suite guards pinfold_process. This adds a live host and the other calls.
static void never_allocates_or_locks(void) {
  if (!guard_works) {
    case_skip("allocations and locks cannot be watched under a sanitizer");
    return;
  }
  guard_sees_offences();
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  for (uint32_t round = 0; round < 6; ++round) {
    stream.call = round < 3 ? 64u << round : CHANGING;
    guard_begin();
    pinfold_set_pace(stream.engine, (PinfoldPace)(round % 3));
    pinfold_set_block(stream.engine, 64u << round);
    pinfold_set_mix(stream.engine, (float)round, 1);
    stream_stats(&stream);
    const char *offence = guard_end();
    check(!offence, "a call for the audio thread called %s", offence);
    stream_play(&stream, TAPS / 4);
    stream_load(&stream, round == 3 ? NULL : &matrix);
    stream_settle(&stream);
  }
  stream_free(&stream);
  matrix_free(&matrix);
}

// The calls that were made while a stream played, and the copies that its graphs were built with.
static WitnessCounts watch_stream(const Witness *witness, const PinfoldSettings *settings) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_new(&matrix, 64);
  stream.settings = *settings;
  stream_load(&stream, &matrix);
  const WitnessCounts before = witness->counts();
  stream_play(&stream, 2 * TAPS);
  stream.paced = true; // Long enough for several leases of the resident kernel.
  stream_play(&stream, RATE / 10);
  WitnessCounts during = witness->counts();
  during.copies -= before.copies;
  during.own_calls -= before.own_calls;
  finish_exact(&stream, &matrix);
  return during;
}

static void never_copies(void) {
  const Witness *witness = witness_open();
  const char *problem = witness ? witness->watch() : NULL;
  if (!witness || !check(!problem, "%s", problem)) {
    return;
  }
  PinfoldSettings settings = suite.settings;
  for (settings.gpu_memory = 0; settings.gpu_memory <= 1; ++settings.gpu_memory) {
    const WitnessCounts seen = watch_stream(witness, &settings);
    check(seen.copies == 0 && seen.graph_copies == 0,
          "%" PRIu64 " copies while playing and %" PRIu64 " in graphs; the last was %s",
          seen.copies, seen.graph_copies, seen.last_copy);
    check(seen.own_calls == 0, "the audio thread made %" PRIu64 " CUDA calls", seen.own_calls);
  }
  settings = (PinfoldSettings){.backend = PINFOLD_BACKEND_BASELINE};
  const WitnessCounts control = watch_stream(witness, &settings);
  check(control.copies >= 2 * TAPS / 64,
        "only %" PRIu64 " copies of the baseline were seen, among %" PRIu64 " calls",
        control.copies, control.calls);
  witness->stop_watching();
}

const Case realtime_cases[] = {
    {"realtime/no-allocation-or-lock", never_allocates_or_locks, 0},
    {"realtime/no-cuda-copy", never_copies, CASE_REAL_GPU},
    {0},
};
