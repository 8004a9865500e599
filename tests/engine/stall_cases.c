// SPDX-License-Identifier: ISC
// A stall costs a host little, however many instances it has, and holds up no other card.
#include "engine/crew.h"
#include "engine/fake.h"
#include "engine/witness.h"

#include "support/files.h"
#include "support/wait.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INSTANCES = 8, TAPS = 12000, NEVER_MS = 60000, SLOW_RATE = 8000 };

typedef struct {
  Matrix matrices[INSTANCES];
  Stream streams[INSTANCES];
} Host;

static void host_init(Host *host, uint32_t rate, size_t taps, uint32_t block) {
  suite.settings.timing = PINFOLD_TIMING_DIRECT;
  suite.settings.timeout_ms = NEVER_MS;
  for (uint32_t i = 0; i < INSTANCES; ++i) {
    host->matrices[i] = matrix_new(1, 1, rate);
    matrix_add_noise(&host->matrices[i], 0, 0, taps, suite.seed + i);
    host->streams[i] = stream_of(&host->matrices[i], block);
  }
  host->streams[0].paced = true;
}

// Returns whether the calls took longer than their period.
static bool host_overruns(Host *host, PinfoldPace pace) {
  double seconds = 0;
  for (Stream *stream = host->streams; stream < host->streams + INSTANCES; ++stream) {
    pinfold_set_pace(stream->engine, pace);
    stream_play(stream, stream->call);
    seconds += stream->call_seconds;
  }
  return seconds * host->streams[0].input.rate > host->streams[0].call;
}

// Returns the stand-ins.
static uint64_t host_finish(Host *host) {
  uint64_t stand_ins = 0;
  for (uint32_t i = 0; i < INSTANCES; ++i) {
    stand_ins += stream_stats(&host->streams[i]).stand_ins;
    finish_exact(&host->streams[i], &host->matrices[i]);
  }
  return stand_ins;
}

// The machine may hold up any cycle, but one in which each instance waited would always overrun.
static void a_stall_is_waited_for_once(void) {
  enum { STALLS = 12 };
  static Host host;
  for (uint32_t block = 64; block >= 16; block /= 2) {
    host_init(&host, SLOW_RATE, 100, block);
    uint32_t overruns = 0;
    for (int stall = 0; stall < STALLS; ++stall) {
      host_overruns(&host, PINFOLD_PACE_FREEWHEEL);
      fake_gpu()->stalled = true;
      overruns += host_overruns(&host, PINFOLD_PACE_LIVE);
      fake_gpu()->stalled = false;
    }
    check(overruns < STALLS, "every stall overran a period of %u frames", block);
    const uint64_t stand_ins = host_finish(&host);
    check(stand_ins == STALLS * INSTANCES, "%" PRIu64 " stand-ins were counted", stand_ins);
  }
}

static pid_t fork_busy_program(void) {
  const pid_t child = case_fork();
  if (child == 0) {
    const Witness *witness = case_can_run() ? witness_open() : NULL;
    const char *problem = witness ? witness->keep_busy(60) : NULL;
    check(!problem, "%s", problem);
    _exit(0);
  }
  return child;
}

static void beside_a_busy_program(void) {
  static Host host;
  const pid_t program = fork_busy_program();
  for (uint32_t block = 64; block >= 16 && case_can_run() && witness_open(); block /= 2) {
    host_init(&host, RATE, 2 * RATE, block);
    const uint32_t cycles = RATE / block;
    uint32_t overruns = 0;
    for (uint32_t cycle = 0; cycle < cycles; ++cycle) {
      overruns += host_overruns(&host, PINFOLD_PACE_LIVE);
    }
    const uint64_t stand_ins = host_finish(&host);
    printf("  at %u frames, %u of %u cycles overran, with %" PRIu64 " stand-ins\n", block, overruns,
           cycles, stand_ins);
    // The card is away for half of the time, so waiting for it would spoil a quarter or more.
    check(stand_ins > 0 && overruns < cycles / 20, "the stalls were not ridden out");
  }
  kill(program, SIGKILL);
  waitpid(program, NULL, 0);
}

static void a_backlog_is_skipped(void) {
  enum { CALLS = 24 };
  suite.settings = (PinfoldSettings){.backend = suite.settings.backend,
                                     .timing = PINFOLD_TIMING_PIPELINED,
                                     .timeout_ms = NEVER_MS};
  Matrix matrix = matrix_dense(1, 1, 1000, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, 2048);
  fake_gpu()->stalled = true;
  const unsigned before = fake_gpu()->results;
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  stream_play(&stream, CALLS * 64);
  fake_gpu()->stalled = false;
  pinfold_set_pace(stream.engine, PINFOLD_PACE_FREEWHEEL);
  stream_play(&stream, 64);
  const unsigned results = fake_gpu()->results - before;
  check(results < CALLS / 2, "%u results were computed after a stall of %u calls", results, CALLS);
  stream_play(&stream, 2048);
  finish_exact(&stream, &matrix);
}

static void load_on_hung_card(Crew *crew, uint32_t member) {
  (void)member;
  const Stream *stream = crew->context;
  Matrix matrix = matrix_dense(1, 1, TAPS / 2, 1);
  check(!pinfold_load(stream->engine, matrix.filter, &stream->settings, NULL), "the load failed");
  matrix_free(&matrix);
}

static bool has_planned_for_its_calls(Stream *stream) {
  return stream_plan(stream).block == stream->call;
}

// On the first card a load hangs, and so does a change of plan.
static void a_hung_card_blocks_no_other(void) {
  fake_gpu()->device_count = 2;
  suite.settings.timeout_ms = NEVER_MS;
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream loading = stream_of(&matrix, 64);
  Stream planning = stream_of(&matrix, 64);
  fake_gpu()->stalled = true;
  Crew crew;
  crew_start(&crew, 1, load_on_hung_card, &loading);
  pinfold_set_block(planning.engine, 1024);

  suite.settings.device = 1;
  Stream other = stream_of(&matrix, 64);
  pinfold_set_block(other.engine, other.call = 256);
  stream_play_until(&other, has_planned_for_its_calls, "a new plan");
  stream_play(&other, TAPS);
  expect_exact(&other, &matrix);
  stream_free(&other);
  check(crew.working && stream_plan(&planning).block == 64, "the first card did not hang");

  fake_gpu()->stalled = false;
  crew_join(&crew);
  stream_free(&loading);
  stream_free(&planning);
  matrix_free(&matrix);
}

static PinfoldPlayer *player_of_noise(void) {
  const char *file = test_scratch("ir.wav");
  TestAudio ir = test_audio_ir(1, TAPS, RATE, 30, suite.seed);
  test_audio_write(&ir, file);
  test_audio_free(&ir);
  const PinfoldPlayerSetup setup = {1, 1, RATE, suite.settings, .own_thread = true};
  const PinfoldRequest request = {.options = {.files = &file, .file_count = 1}};
  PinfoldError why;
  PinfoldPlayer *player = NULL;
  if (!check(!pinfold_player_new(&setup, &player, &why) &&
                 !pinfold_player_request(player, &request, &why) &&
                 !pinfold_player_work(player, &why),
             "%s", why.message)) {
    case_abandon();
  }
  return player;
}

// Returns the longest call. One that comes late is made up for, as a sound card's buffers allow.
static double play_by_the_clock(PinfoldPlayer *player, uint32_t block, double seconds) {
  float samples[1024] = {1};
  double longest = 0;
  const double start = test_now();
  for (uint32_t frame = 0; frame < seconds * RATE; frame += block) {
    test_sleep(fmax(start + (double)frame / RATE - test_now(), 0));
    const double began = test_now();
    pinfold_player_process(player, (const float *[]){samples}, (float *[]){samples}, block);
    longest = fmax(longest, test_now() - began);
  }
  return longest;
}

static void a_host_without_priority_is_not_kept_waiting(void) {
  suite.settings.block = 1024;
  suite.settings.timeout_ms = 20000;
  PinfoldPlayer *player = player_of_noise();
  play_by_the_clock(player, 1024, 1.2);
  fake_gpu()->stalled = true;
  const double longest = play_by_the_clock(player, 1024, 0.3);
  check(longest < 10, "a call waited for %.1f s", longest);
  fake_gpu()->stalled = false;
  pinfold_player_free(player);
}

const Case stall_cases[] = {
    {"stall/once-a-cycle", a_stall_is_waited_for_once, CASE_FAKE_GPU | CASE_ONCE},
    {"stall/busy-program", beside_a_busy_program, CASE_REAL_GPU | CASE_ALONE | CASE_ONCE},
    {"stall/backlog", a_backlog_is_skipped, CASE_FAKE_GPU | CASE_ONCE | CASE_SMALL},
    {"stall/other-card", a_hung_card_blocks_no_other, CASE_FAKE_GPU | CASE_ONCE | CASE_SMALL},
    {"stall/no-priority", a_host_without_priority_is_not_kept_waiting, CASE_FAKE_GPU | CASE_ONCE},
    {0},
};
