// SPDX-License-Identifier: ISC
// A host that is stopped or killed, and two hosts on one GPU. Each case forks before it uses CUDA.
#include "engine/stream.h"
#include "engine/witness.h"

#include "support/require.h"
#include "support/wait.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAPS = 20000, TIMEOUT_MS = 500 };

// Shared with the other host.
typedef struct {
  pid_t process;
  atomic_bool may_start, must_end;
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
static void killed(void) {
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
  kill(host->process, SIGKILL);
  waitpid(host->process, NULL, 0);
  const double deadline = test_now() + 5;
  while (!witness->free_device_bytes(&after) && after < before && test_pause_before(deadline)) {
  }
  check(during < before && after >= before,
        "free device bytes: %" PRIu64 " before, %" PRIu64 " with the host, %" PRIu64 " after it",
        before, during, after);
}

static void two_share_one_gpu(void) {
  Host *host = fork_host();
  if (!host) {
    return;
  }
  host->may_start = true;
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 256);
  if (await_calls(host, 1)) {
    stream_play(&stream, TAPS + 5000);
    end_host(host);
  }
  finish_exact(&stream, &matrix);
}

const Case process_cases[] = {
    {"process/stopped", stopped_and_continued, CASE_ALONE | CASE_ONCE},
    {"process/killed", killed, CASE_ALONE | CASE_ONCE | CASE_REAL_GPU},
    {"process/two-on-one-gpu", two_share_one_gpu, CASE_ALONE | CASE_ONCE | CASE_REAL_GPU},
    {0},
};
