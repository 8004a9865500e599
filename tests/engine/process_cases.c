// SPDX-License-Identifier: ISC
// A host that is stopped, killed or in a hurry to exit, and several hosts on one GPU. Each case
// forks before it uses CUDA.
#include "engine/crew.h"
#include "engine/fake.h"
#include "engine/witness.h"

#include "support/require.h"
#include "support/wait.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAPS = 20000, TIMEOUT_MS = 500 };

// Shared with the other host.
typedef struct {
  pid_t process;
  atomic_bool may_start, must_end;
  atomic_bool lingers; ///< Its process lives on without an engine.
  atomic_uint calls;
} Host;

static void run_host(Host *host) {
  while (!host->may_start) {
    test_sleep(0.001);
  }
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&matrix, 64);
  while (!host->must_end) {
    stream.paced = !stream.paced || !on_real_gpu(); // So that a signal often meets a wait.
    stream_play(&stream, 64);
    host->calls++;
  }
  finish_exact(&stream, &matrix);
  while (host->lingers) {
    test_sleep(0.001);
  }
}

// NULL where the case cannot run.
static Host *fork_host(void) {
  Host *host = mmap(NULL, sizeof *host, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (host == MAP_FAILED) {
    test_die("no memory to share");
  }
  const pid_t process = case_fork();
  if (process == 0) {
    run_host(host);
    _exit(0);
  }
  host->process = process;
  return case_can_run() ? host : NULL;
}

static bool await_calls(Host *host, unsigned more) {
  const unsigned wanted = host->calls + more;
  const double deadline = test_now() + 30;
  host->may_start = true;
  while (host->calls < wanted && waitpid(host->process, NULL, WNOHANG) == 0 &&
         test_pause_before(deadline)) {
  }
  return check(host->calls >= wanted, "the other host does not play");
}

static void end_host(Host *host) {
  int status = -1;
  host->must_end = true;
  waitpid(host->process, &status, 0);
  check(status == 0, "the other host ended with status %#x", (unsigned)status);
}

// One stop outlasts the timeout, which the executor must not be blamed for.
static void stopped_and_continued(void) {
  suite.settings.timeout_ms = on_real_gpu() ? TIMEOUT_MS : 0;
  Host *host = fork_host();
  for (int round = 0; host && round < 5 && await_calls(host, 50); ++round) {
    kill(host->process, SIGSTOP);
    test_sleep(round == 2 && on_real_gpu() ? 1.5e-3 * TIMEOUT_MS : 0.05);
    kill(host->process, SIGCONT);
  }
  if (host && await_calls(host, TAPS / 64)) {
    end_host(host);
  }
}

// A kernel belongs to a context, whose memory is given back only once the kernel has ended.
static void expect_memory_back(bool is_killed) {
  Host *host = fork_host();
  const Witness *witness = host ? witness_open() : NULL;
  uint64_t before = 0;
  const char *problem = witness ? witness->free_device_bytes(&before) : NULL;
  if (!witness || !check(!problem, "%s", problem) || !await_calls(host, 100)) {
    return;
  }
  uint64_t during = 0;
  uint64_t after = 0;
  witness->free_device_bytes(&during);
  if (is_killed) {
    kill(host->process, SIGKILL);
    waitpid(host->process, NULL, 0);
  } else {
    host->lingers = true;
    host->must_end = true;
  }
  const double deadline = test_now() + 5;
  while (!witness->free_device_bytes(&after) && after < before && test_pause_before(deadline)) {
  }
  check(during < before && after >= before,
        "free device bytes: %" PRIu64 " before, %" PRIu64 " with the host, %" PRIu64 " after it",
        before, during, after);
  if (!is_killed) {
    host->lingers = false;
    end_host(host);
  }
}

static void killed(void) {
  expect_memory_back(true);
}

static void releases_the_card(void) {
  expect_memory_back(false);
}

typedef struct {
  Matrix matrices[2];
  Stream stream;
  atomic_uint loads;
} Session;

static void play_or_swap(Crew *crew, uint32_t member) {
  Session *session = crew->context;
  const PinfoldSettings settings = session->stream.settings;
  while (!crew->leave) {
    if (member == 0) {
      stream_play(&session->stream, 64);
    } else {
      (void)pinfold_load(session->stream.engine, session->matrices[session->loads % 2].filter,
                         &settings, NULL);
      session->loads++;
    }
  }
}

// CUDA is torn down under the engine's threads, and the host's.
static _Noreturn void exit_in_mid_session(uint32_t loads) {
  static Session session;
  static Crew crew;
  static PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  if (pinfold_devices(devices, &(uint32_t){0}, NULL) != PINFOLD_OK) {
    _exit(0);
  }
  for (uint32_t m = 0; m < 2; ++m) {
    session.matrices[m] = matrix_dense(2, 2, TAPS >> m, suite.seed + m);
  }
  session.stream = stream_of(session.matrices, 64);
  session.stream.paced = true;
  crew_start(&crew, loads ? 2 : 1, play_or_swap, &session);
  do {
    test_sleep(0.05);
  } while (session.loads < loads);
  exit(0);
}

static void exits_while_it_plays(void) {
  for (uint32_t round = 0; round < rounds(4, 2); ++round) {
    case_progress("the exit of host %u", round);
    (void)fflush(stdout);
    if (case_fork() == 0) {
      exit_in_mid_session(3 * round);
    }
    int status = -1;
    wait(&status);
    check(status == 0, "host %u ended with status %#x", round, (unsigned)status);
  }
  (void)case_can_run(); // Only now, as it starts CUDA.
}

enum { HOSTS = 4 };

// Shared with the other hosts.
typedef struct {
  atomic_uint loaded, done, resident, unfit;
} Hosts;

static void await_all(atomic_uint *count) {
  const double deadline = test_now() + 60;
  for (++*count; *count < HOSTS && test_pause_before(deadline);) {
    case_progress("the wait for the other hosts");
  }
}

// On a card the hosts are live, as they would be under JACK.
static void play_among_others(Hosts *hosts, uint32_t host, uint64_t card) {
  static PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  if (suite.fake_path) {
    fake_gpu()->identity = card;
  }
  if (pinfold_devices(devices, &count, NULL) != PINFOLD_OK) {
    hosts->unfit++;
    return;
  }
  Matrix matrix = matrix_dense(2, 2, on_real_gpu() ? 2 * RATE : TAPS, suite.seed + host);
  Stream stream = stream_of(&matrix, 64);
  const PinfoldPlan plan = stream_plan(&stream);
  hosts->resident += plan.backend == PINFOLD_BACKEND_RESIDENT;
  check(plan.backend == suite.settings.backend ||
            (plan.backend == PINFOLD_BACKEND_CUFFT && strstr(plan.reason, "another program")),
        "host %u says: %s", host, plan.reason);
  stream.settings.backend = plan.backend;
  await_all(&hosts->loaded);
  stream.paced = on_real_gpu();
  pinfold_set_pace(stream.engine, stream.paced ? PINFOLD_PACE_LIVE : PINFOLD_PACE_UNKNOWN);
  stream_play(&stream, on_real_gpu() ? 3 * RATE : TAPS);
  await_all(&hosts->done);
  finish_exact(&stream, &matrix);
}

static void several_share_one_gpu(void) {
  suite.settings.timing = PINFOLD_TIMING_HYBRID;
  Hosts *hosts =
      mmap(NULL, sizeof *hosts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (hosts == MAP_FAILED) {
    test_die("no memory to share");
  }
  const uint64_t card = (uint64_t)getpid();
  for (uint32_t host = 0; host < HOSTS; ++host) {
    if (case_fork() == 0) {
      play_among_others(hosts, host, card);
      _exit(0);
    }
  }
  for (int status = 0; wait(&status) > 0;) {
    check(status == 0, "a host ended with status %#x", (unsigned)status);
  }
  if (hosts->unfit == HOSTS && !case_can_run()) {
    return;
  }
  check(hosts->done == HOSTS &&
            hosts->resident == (suite.settings.backend == PINFOLD_BACKEND_RESIDENT),
        "%u hosts played, and %u kept a resident kernel", hosts->done, hosts->resident);
}

const Case process_cases[] = {
    {"process/stopped", stopped_and_continued, CASE_ALONE | CASE_ONCE},
    {"process/killed", killed, CASE_ALONE | CASE_ONCE | CASE_REAL_GPU},
    {"process/releases-the-card", releases_the_card, CASE_ALONE | CASE_ONCE | CASE_REAL_GPU},
    {"process/exit", exits_while_it_plays, CASE_ALONE | CASE_ONCE | CASE_REAL_GPU},
    {"process/four-on-one-gpu", several_share_one_gpu, CASE_ALONE | CASE_ONCE | CASE_GPU},
    {0},
};
