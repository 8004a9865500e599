// SPDX-License-Identifier: ISC
#include "child.h"

#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 250, CANNOT_EXECUTE = 127 };
#define ENDING_NS (10 * NS_PER_S)

struct ChildPage {
  atomic_bool progress;
  bool returned;
  PinfoldStatus status;
  PinfoldError why;
  max_align_t result[];
};

static double patience_seconds;
static bool stay_in_process;
static volatile sig_atomic_t interrupted;
static struct ChildPage *own_page;

static void note_interrupt(int signal_number) {
  interrupted = signal_number;
}

// Leaves alone those that are ignored, as under nohup.
static void handle_endings(void (*handler)(int)) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, 0};
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  for (const int *number = endings; *number; number++) {
    struct sigaction old;
    if (sigaction(*number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaction(*number, &action, NULL);
  }
}

void child_setup(double patience, bool in_process) {
  patience_seconds = patience;
  stay_in_process = in_process;
  if (!in_process)
    handle_endings(note_interrupt);
}

bool child_interrupted(void) {
  return interrupted != 0;
}

void child_progress(void) {
  if (own_page && !atomic_load_explicit(&own_page->progress, memory_order_relaxed))
    atomic_store_explicit(&own_page->progress, true, memory_order_relaxed);
}

// Returns in both processes; in the child, `pid` is 0 and `pipe` is the end to write to.
static PinfoldStatus split(Child *child, const void *result, size_t result_bytes,
                           PinfoldError *why) {
  *child = (Child){.pid = -1, .pipe = -1, .page_bytes = sizeof *child->page + result_bytes};
  void *page =
      mmap(NULL, child->page_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return FAIL_NO_MEMORY(why);
  child->page = page;
  if (result_bytes)
    memcpy(child->page->result, result, result_bytes);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return FAIL(why, PINFOLD_IO_ERROR, "cannot start a process: %s", strerror(errno));
  fflush(NULL);
  const pid_t parent = getpid();
  child->pid = fork();
  const int error = errno;
  child->pipe = ends[child->pid == 0];
  close(ends[child->pid != 0]);
  if (child->pid < 0)
    return FAIL(why, PINFOLD_IO_ERROR, "cannot start a process: %s", strerror(error));
  if (child->pid == 0) {
    own_page = page;
    handle_endings(SIG_DFL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
      _exit(EXIT_FAILURE);
  }
  return PINFOLD_OK;
}

static void release(Child *child) {
  if (child->pipe >= 0)
    close(child->pipe);
  if (child->page)
    munmap(child->page, child->page_bytes);
}

static _Noreturn void work(ChildJob job, const void *task) {
  own_page->status = job(task, own_page->result, &own_page->why);
  own_page->returned = true;
  exit(EXIT_SUCCESS);
}

// Reads the pipe to its end. False if the child was silent for too long, or the user interrupted.
static bool outlast(const Child *child, double patience, char *output, size_t capacity) {
  size_t used = 0;
  int64_t last_progress = clock_now();
  while (!interrupted) {
    struct pollfd readable = {.fd = child->pipe, .events = POLLIN};
    if (poll(&readable, 1, LOOK_EVERY_MS) > 0) {
      char spill[256];
      const bool room = used + 1 < capacity;
      const ssize_t got = room ? read(child->pipe, output + used, capacity - used - 1)
                               : read(child->pipe, spill, sizeof spill);
      if (got <= 0)
        return true;
      used += room ? (size_t)got : 0;
    }
    if (atomic_exchange(&child->page->progress, false))
      last_progress = clock_now();
    else if ((double)(clock_now() - last_progress) > patience * NS_PER_S)
      break;
  }
  return false;
}

// Collects the child, and words how it ended.
static PinfoldStatus reap(const Child *child, bool ended, double patience, struct rusage *usage,
                          PinfoldError *why) {
  if (!ended)
    kill(child->pid, SIGKILL);
  int how = 0;
  wait4(child->pid, &how, 0, usage);
  if (interrupted)
    return FAIL(why, PINFOLD_BUSY, "interrupted");
  if (!ended)
    return FAIL(why, PINFOLD_BUSY, "no progress for %g s%s", patience,
                child->page->returned ? " while its process was exiting" : "");
  if (WIFSIGNALED(how))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "its process died: %s", strsignal(WTERMSIG(how)));
  if (WEXITSTATUS(how))
    return FAIL(why, WEXITSTATUS(how) == CANNOT_EXECUTE ? PINFOLD_UNAVAILABLE : PINFOLD_IO_ERROR,
                "its process ended with status %d", WEXITSTATUS(how));
  return PINFOLD_OK;
}

PinfoldStatus child_run(ChildJob job, const void *task, void *result, size_t result_bytes,
                        PinfoldError *why) {
  if (stay_in_process)
    return job(task, result, why);
  Child child;
  PinfoldStatus status = split(&child, result, result_bytes, why);
  if (!status && child.pid == 0)
    work(job, task);
  if (!status) {
    status = reap(&child, outlast(&child, patience_seconds, NULL, 0), patience_seconds, NULL, why);
    memcpy(result, child.page->result, result_bytes);
    if (child.page->status)
      status = FAIL(why, child.page->status, "%s", child.page->why.message);
  }
  release(&child);
  return status;
}

static _Noreturn void execute(const char *const *argv, int output) {
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
      dup2(output, STDERR_FILENO) >= 0)
    execvp(argv[0], (char *const *)argv);
  dprintf(output, "%s", strerror(errno));
  _exit(CANNOT_EXECUTE);
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

PinfoldStatus child_run_command(const char *const *argv, double limit, CommandResult *result,
                                PinfoldError *why) {
  *result = (CommandResult){0};
  const int64_t start = clock_now();
  Child child;
  PinfoldStatus status = split(&child, NULL, 0, why);
  if (!status && child.pid == 0)
    execute(argv, child.pipe);
  if (!status) {
    struct rusage usage = {0};
    PinfoldError ending;
    const bool ended = outlast(&child, limit, result->output, sizeof result->output);
    status = reap(&child, ended, limit, &usage, &ending);
    result->seconds = (double)(clock_now() - start) / NS_PER_S;
    result->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    result->peak_bytes = (double)usage.ru_maxrss * 1024;
    if (status)
      error_format(why, "%s: %s", basename(argv[0]),
                   ended && *result->output ? result->output : ending.message);
  }
  release(&child);
  return status;
}

PinfoldStatus child_start(Child *child, ChildJob job, const void *task, PinfoldError *why) {
  const PinfoldStatus status = split(child, NULL, 0, why);
  if (!status && child->pid == 0)
    work(job, task);
  return status;
}

static bool has_gone(const Child *child, int wait_ms) {
  struct pollfd readable = {.fd = child->pipe, .events = POLLIN};
  return poll(&readable, 1, wait_ms) > 0;
}

void child_await_progress(const Child *child) {
  const int64_t give_up = clock_now() + (int64_t)(patience_seconds * NS_PER_S);
  while (child->pid > 0 && !atomic_load(&child->page->progress) && !interrupted &&
         clock_now() < give_up && !has_gone(child, 10))
    continue;
}

PinfoldStatus child_stop(Child *child, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  if (child->pid > 0) {
    if (has_gone(child, 0) || !atomic_load(&child->page->progress))
      status = FAIL(why, PINFOLD_DEVICE_FAILED, "a second process did not do its part: %s",
                    child->page->status ? child->page->why.message : "it stopped");
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
  }
  release(child);
  return status;
}

PinfoldStatus child_start_command(Child *child, const char *const *argv, const char *folder,
                                  const char *log, PinfoldError *why) {
  const PinfoldStatus status = split(child, NULL, 0, why);
  if (status || child->pid != 0)
    return status;
  // A server must have the chance to take back what it has put in shared memory.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (chdir(folder) != 0)
    _exit(EXIT_FAILURE);
  execute(argv, open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

/// Leaves it to be collected.
static bool has_ended(const Child *child, siginfo_t *how) {
  *how = (siginfo_t){0};
  return waitid(P_PID, (id_t)child->pid, how, WEXITED | WNOHANG | WNOWAIT) != 0 || how->si_pid;
}

PinfoldStatus child_check_command(const Child *child, PinfoldError *why) {
  siginfo_t how;
  if (!has_ended(child, &how))
    return PINFOLD_OK;
  if (how.si_code != CLD_EXITED)
    return FAIL(why, PINFOLD_DEVICE_FAILED, "its process died: %s", strsignal(how.si_status));
  return how.si_status == CANNOT_EXECUTE
             ? FAIL(why, PINFOLD_UNAVAILABLE, "it is not installed")
             : FAIL(why, PINFOLD_IO_ERROR, "its process ended with status %d", how.si_status);
}

void child_end_command(Child *child) {
  if (child->pid > 0) {
    kill(child->pid, SIGTERM);
    const int64_t give_up = clock_now() + ENDING_NS;
    while (!has_ended(child, &(siginfo_t){0}) && clock_now() < give_up) {
      clock_nap(10 * NS_PER_MS);
      child_progress();
    }
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
  }
  release(child);
}
