// SPDX-License-Identifier: ISC
#include "engine/runner.h"

#include "engine/witness.h"
#include "support/require.h"
#include "support/wait.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MESSAGES = 8, MOST_WRECKS = 3 };

// Shared between the runner and its child.
typedef struct {
  size_t next; ///< The job that is running, or the one after the last that ended.
  bool running;
  size_t passed, failed, skipped;
  atomic_uint failures, heartbeat;
  char progress[2048];
} Board;

static Board *board;
static bool case_skipped;
static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;

void case_fail(const char *file, int line, const char *format, ...) {
  if (board->failures++ >= MOST_MESSAGES) {
    return;
  }
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  printf("  %s:%d: %s\n", basename(file), line, message);
}

void case_skip(const char *reason) {
  printf("SKIP: %s\n", reason);
  case_skipped = true;
}

void case_progress(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pthread_mutex_lock(&progress_lock);
  vsnprintf(board->progress, sizeof board->progress, format, arguments);
  pthread_mutex_unlock(&progress_lock);
  va_end(arguments);
  board->heartbeat++;
}

void case_abandon(void) {
  _exit(EXIT_FAILURE);
}

pid_t case_fork(void) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    test_die("cannot start a process");
  }
  // The parent may have ended before the child asked to be told.
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) {
    _exit(EXIT_FAILURE);
  }
  return child;
}

static void print_result(const char *result, const Job *job, const char *remark) {
  printf("%s %s:%s %s %s\n", result, pinfold_backend_name(job->backend),
         pinfold_timing_name(job->timing), job->test->name, remark);
}

bool case_can_run(void) {
  if (!on_real_gpu()) {
    return true;
  }
  static PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  static uint32_t count;
  static PinfoldError why;
  if (!count && !why.message[0] && pinfold_devices(devices, &count, &why) != PINFOLD_OK) {
    case_skip(why.message); // Once for all the cases of this process.
  }
  case_skipped = count == 0;
  return count > 0;
}

// A CUDA context takes long to make, so on a real GPU one process runs many cases.
static bool shares_process(const Job *job) {
  return job->backend != PINFOLD_BACKEND_CPU && !suite.fake_path &&
         !(job->test->flags & CASE_ALONE);
}

static void run_job(const Job *job) {
  const Suite given = suite; // A case may change it, and share its process with the next.
  suite.settings.backend = job->backend;
  suite.settings.timing = job->timing;
  case_skipped = false;
  board->failures = 0;
  board->running = true;
  case_progress("its start");
  const double start = test_now();
  // A case that is alone may fork, which CUDA allows only before it is first used.
  if ((job->test->flags & CASE_ALONE) || case_can_run()) {
    // With a context of the process's own, the engines do not make and release one in each case.
    const Witness *witness = shares_process(job) ? witness_try_open() : NULL;
    if (witness) {
      witness->free_device_bytes(&(uint64_t){0});
    }
    job->test->run();
  }
  suite = given;
  char remark[32];
  snprintf(remark, sizeof remark, "(%.2f s)", test_now() - start);
  if (board->failures || !suite.quiet) {
    print_result(board->failures ? "FAILED " : case_skipped ? "skipped" : "ok     ", job, remark);
  }
  ++*(board->failures ? &board->failed : case_skipped ? &board->skipped : &board->passed);
  board->running = false;
  board->next++;
}

_Noreturn static void run_child(const Job *jobs, size_t count) {
  do {
    run_job(&jobs[board->next]);
  } while (board->next < count && shares_process(&jobs[board->next - 1]) &&
           shares_process(&jobs[board->next]));
  case_progress("the exit of its process");
  exit(EXIT_SUCCESS);
}

// Returns false if the child had to be killed.
static bool await_child(pid_t child, double patience, int *status) {
  unsigned heartbeat = board->heartbeat;
  double deadline = test_now() + patience;
  while (waitpid(child, status, WNOHANG) == 0) {
    if (heartbeat != board->heartbeat) {
      heartbeat = board->heartbeat;
      deadline = test_now() + patience;
    }
    if (test_now() > deadline) {
      kill(child, SIGKILL);
      waitpid(child, status, 0);
      return false;
    }
    test_sleep(0.005);
  }
  return true;
}

static bool have_same_target(const Job *a, const Job *b) {
  return a->backend == b->backend && a->timing == b->timing;
}

// Where the process keeps dying or hanging, the other cases of that back end and timing would tell
// no more, and would take long to.
static void note_wreck(const Job *jobs, size_t count) {
  static const Job *last;
  static int wrecks;
  const Job *job = &jobs[board->next - 1];
  wrecks = last && have_same_target(last, job) ? wrecks + 1 : 1;
  last = job;
  while (wrecks >= MOST_WRECKS && board->next < count &&
         have_same_target(job, &jobs[board->next])) {
    board->next++;
  }
}

static void supervise(const Job *jobs, size_t count, double patience) {
  while (board->next < count) {
    const size_t first = board->next;
    const pid_t child = case_fork();
    if (child == 0) {
      run_child(jobs, count);
    }
    int status = 0;
    const bool ended = await_child(child, patience, &status);
    if (status == 0 && !board->running) {
      continue;
    }
    board->next += board->running || board->next == first;
    board->running = false;
    board->failed++;
    printf("  it ended during %s\n", board->progress);
    print_result("FAILED ", &jobs[board->next - 1],
                 !ended                ? "(hung)"
                 : WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                       : "(gave up)");
    note_wreck(jobs, count);
  }
}

int run_jobs(const Job *jobs, size_t count, double patience) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (board == MAP_FAILED) {
    test_die("no memory to share");
  }
  if (patience > 0) {
    supervise(jobs, count, patience);
  }
  while (patience <= 0 && board->next < count) {
    run_job(&jobs[board->next]);
  }
  // A process that fails as it exits adds a failure to cases that have been counted.
  const size_t counted = board->passed + board->failed + board->skipped;
  printf("Cases: %zu ok, %zu failed, %zu skipped, %zu not reached\n", board->passed, board->failed,
         board->skipped, count > counted ? count - counted : 0);
  return board->failed ? EXIT_FAILURE : board->passed ? EXIT_SUCCESS : TEST_SKIPPED;
}
