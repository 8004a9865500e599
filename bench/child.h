// SPDX-License-Identifier: ISC
// Every measurement runs in a process of its own. So each starts from the same state, and one that
// hangs, crashes or spoils its CUDA context costs the run that one figure.
#ifndef PINFOLD_BENCH_CHILD_H
#define PINFOLD_BENCH_CHILD_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef PinfoldStatus (*ChildJob)(const void *task, void *result, PinfoldError *why);

typedef struct {
  pid_t pid;
  int pipe; ///< At its end of file, the child has gone.
  struct ChildPage *page;
  size_t page_bytes;
} Child;

typedef struct {
  char output[4096]; ///< The start of stdout and stderr together.
  double seconds, cpu_seconds, peak_bytes;
} CommandResult;

/// A child that shows no progress for `patience` seconds is ended. With `in_process`, child_run
/// calls its job directly, as a debugger wants. Otherwise a signal that would end the program
/// ends its children, so that what was measured can still be saved.
void child_setup(double patience, bool in_process);

/// Whether one of those signals has come.
bool child_interrupted(void);

/// Runs `job` on a copy of `result`, and copies it back. [main thread]
PinfoldStatus child_run(ChildJob job, const void *task, void *result, size_t result_bytes,
                        PinfoldError *why);

/// Runs a program from the PATH, which must exit with 0 within `limit` seconds. [main thread]
PinfoldStatus child_run_command(const char *const *argv, double limit, CommandResult *result,
                                PinfoldError *why);

/// Starts a job that goes on until child_stop, which is due whatever the result. [main thread]
PinfoldStatus child_start(Child *child, ChildJob job, const void *task, PinfoldError *why);

/// Waits for the job's first child_progress. [main thread]
void child_await_progress(const Child *child);

/// Ends the job. It fails if the job had ended before. [main thread]
PinfoldStatus child_stop(Child *child, PinfoldError *why);

/// Starts a program from the PATH in `folder`, where its output goes to the file `log`. It goes on
/// until child_end_command, which is due whatever the result. [main thread]
PinfoldStatus child_start_command(Child *child, const char *const *argv, const char *folder,
                                  const char *log, PinfoldError *why);

/// Fails once that program has ended: with PINFOLD_UNAVAILABLE if it is not installed. [main
/// thread]
PinfoldStatus child_check_command(const Child *child, PinfoldError *why);

/// Asks it to end, and waits for that. [main thread]
void child_end_command(Child *child);

/// Tells the parent that this job is getting on. [any thread]
void child_progress(void);

#endif
