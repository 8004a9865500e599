// SPDX-License-Identifier: ISC
// Work on a thread of its own, so that the host's window never waits for a file. Each task has its
// own, so a drive that hangs holds up nothing else.
//
// A task is the first member of a struct that holds all that it reads and writes. That struct is
// the thread's from task_start until task_finish says true. [UI thread]
#ifndef PINFOLD_UI_TASK_H
#define PINFOLD_UI_TASK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct Task Task;

struct Task {
  void (*run)(Task *task);
  void (*destroy)(Task *task); ///< Frees the whole struct, on either thread.
  bool running;
  pthread_t thread;
  atomic_bool let_go; ///< By the thread or by its owner. The second to do so cleans up.
};

/// False where threads have run out.
bool task_start(Task *task);

/// True once for each start, when the work is done. It does not wait.
bool task_finish(Task *task);

/// Frees the task: now, or on its thread when the work is done. NULL is ignored.
void task_drop(Task *task);

/// The same for when the editor closes, and the host may exit next: short work is waited for.
void task_close(Task *task);

#endif
