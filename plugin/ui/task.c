// SPDX-License-Identifier: ISC
#include "task.h"

#include "base/thread.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static void *work(void *context) {
  Task *task = context;
  setpriority(PRIO_PROCESS, (id_t)gettid(), 3); // The plugin's own loading comes first.
  task->run(task);
  if (atomic_exchange(&task->let_go, true))
    task->destroy(task);
  return NULL;
}

bool task_start(Task *task) {
  atomic_store(&task->let_go, false);
  task->running = thread_start(&task->thread, "pinfold-editor", work, task);
  return task->running;
}

bool task_finish(Task *task) {
  if (!task->running || !atomic_load(&task->let_go))
    return false;
  pthread_join(task->thread, NULL);
  task->running = false;
  return true;
}

static void let_go(Task *task, time_t patience) {
  if (!task)
    return;
  const bool running = task->running;
  const pthread_t thread = task->thread;
  if (!running || atomic_exchange(&task->let_go, true))
    task->destroy(task);
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += patience;
  // The binary is linked with nodelete, so its code outlives a thread that is let go.
  if (running && pthread_timedjoin_np(thread, NULL, &deadline))
    pthread_detach(thread);
}

void task_drop(Task *task) {
  let_go(task, 0);
}

void task_close(Task *task) {
  let_go(task, 1);
}
