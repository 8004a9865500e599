// SPDX-License-Identifier: ISC
// Several instances, and several threads on one instance.
#include "engine/crew.h"
#include "engine/fake.h"

#include "support/wait.h"

#include <stdio.h>

enum { TAPS = 5000 };

static void many_in_one_callback(void) {
  enum { MOST = 12 };
  const uint32_t count = suite.small ? 3 : MOST;
  Matrix matrices[MOST];
  Stream streams[MOST];
  for (uint32_t i = 0; i < count; ++i) {
    matrices[i] = matrix_dense(1 + i % 2, 2, TAPS + 500 * i, suite.seed + i);
    streams[i] = stream_of(&matrices[i], 64);
    streams[i].random.state += i;
    snprintf(streams[i].label, sizeof streams[i].label, "instance %u", i);
  }
  for (uint32_t callback = 0; callback < (suite.small ? 100 : 250); ++callback) {
    for (uint32_t i = 0; i < count; ++i) {
      stream_play(&streams[i], 64);
    }
  }
  for (uint32_t i = 0; i < count; ++i) {
    finish_exact(&streams[i], &matrices[i]);
  }
}

static void run_own_instance(Crew *crew, uint32_t member) {
  const Matrix *shared = crew->context;
  Matrix own = matrix_dense(2, 2, TAPS + 1000 * member, suite.seed + member);
  const Matrix *matrix = member % 2 ? &own : shared;
  Stream stream = stream_of(matrix, 32u << member % 4);
  snprintf(stream.label, sizeof stream.label, "thread %u", member);
  stream_play(&stream, suite.small ? TAPS : 4 * TAPS);
  expect_exact(&stream, matrix);
  stream_free(&stream);
  matrix_free(&own);
}

static void an_instance_on_each_thread(void) {
  Matrix shared = matrix_dense(2, 2, TAPS, suite.seed);
  Crew crew;
  crew_start(&crew, suite.small ? 3 : CREW_MOST, run_own_instance, &shared);
  crew_join(&crew);
  matrix_free(&shared);
}

typedef struct {
  PinfoldEngine *engine;
  PinfoldFilter *filter;
} Loading;

static void load_repeatedly(Crew *crew, uint32_t member) {
  const Loading *loading = crew->context;
  for (uint32_t round = 0; round < rounds(10, 3); ++round) {
    PinfoldError why;
    check(!pinfold_load(loading->engine, loading->filter, &suite.settings, &why),
          "pinfold_load on thread %u: %s", member, why.message);
    test_sleep(0.003 * (member + round % 3));
  }
}

// Two threads load while the period changes.
static void loads_beside_the_audio(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  Crew crew;
  crew_start(&crew, 2, load_repeatedly, &(Loading){stream.engine, matrix.filter});
  stream.paced = true;
  for (uint32_t turn = 0; crew.working; ++turn) {
    // A load in pipelined timing may take its latency from the period, which is a change of sound.
    if (stream.settings.timing != PINFOLD_TIMING_PIPELINED) {
      pinfold_set_block(stream.engine, 64u << turn % 3);
    }
    stream.call = 64u << turn % 3;
    stream_play(&stream, 1024);
  }
  crew_join(&crew);
  stream.paced = false;
  stream_settle(&stream);
  stream_play(&stream, TAPS);
  finish_exact(&stream, &matrix);
}

static void load_until_told(Crew *crew, uint32_t member) {
  while (!crew->leave) {
    load_repeatedly(crew, member);
  }
}

// A host deactivates and activates a plugin, also while it is loading.
static void resets_during_loads(void) {
  Matrix matrix = matrix_dense(1, 1, 1500, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  Crew crew;
  crew_start(&crew, 1, load_until_told, &(Loading){stream.engine, matrix.filter});
  for (uint32_t round = 0; round < rounds(on_gpu() ? 100 : 1000, 10); ++round) {
    stream_play(&stream, test_random_between(&stream.random, 200, 700));
    expect_exact(&stream, &matrix);
    stream_reset(&stream);
  }
  crew_join(&crew);
  stream_rest(&stream, 2000);
  expect_silence_from(&stream, 0);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void first_call_during_another_load(void) {
  Matrix matrix = matrix_dense(1, 1, 3 * TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  fake_gpu()->setup_delay_ms = 20;
  suite.settings.timeout_ms = 60000; // So that it gets a state of its own.
  const unsigned copies = fake_gpu()->copies;
  suite.rounds = 1;
  Crew crew;
  crew_start(&crew, 1, load_repeatedly, &(Loading){stream.engine, matrix.filter});
  while (fake_gpu()->copies == copies && crew.working) {
    test_sleep(0.001);
  }
  stream_play(&stream, TAPS);
  crew_join(&crew);
  finish_exact(&stream, &matrix);
}

const Case thread_cases[] = {
    {"threads/one-callback", many_in_one_callback, CASE_SMALL},
    {"threads/an-instance-each", an_instance_on_each_thread, CASE_SMALL},
    {"threads/loads", loads_beside_the_audio, CASE_SMALL},
    {"threads/resets", resets_during_loads, CASE_SMALL},
    {"threads/first-call", first_call_during_another_load, CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {0},
};
