// SPDX-License-Identifier: ISC
#include "stream/maintenance.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/fork.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "base/wakeup.h"

#include <pinfold/devices.h>

#define LONGEST_SLEEP_NS (3600 * NS_PER_S)

struct MaintenanceThread {
  pthread_mutex_t life_lock; ///< Held while the thread starts or ends. It guards `users`.
  uint32_t users;
  pthread_t thread;
  pthread_mutex_t lock; ///< For the rest.
  pthread_cond_t finished;
  Maintenance *tasks, *running;
  bool is_ending;
  Wakeup wakeup;
};

/// One for each GPU, then the CPU's.
static MaintenanceThread threads[PINFOLD_MAX_DEVICES + 1];

static void init_threads(void) {
  for (size_t t = 0; t < COUNT_OF(threads); t++) {
    threads[t] = (MaintenanceThread){0};
    pthread_mutex_init(&threads[t].life_lock, NULL);
    pthread_mutex_init(&threads[t].lock, NULL);
    pthread_cond_init(&threads[t].finished, NULL);
  }
}
IN_FORKED_CHILD(init_threads)

static void *serve(void *context) {
  MaintenanceThread *self = context;
  // A real-time thread may have started this one, which works for long stretches.
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
  float_mode_flush();
  pthread_mutex_lock(&self->lock);
  while (!self->is_ending) {
    int64_t due = INT64_MAX;
    for (Maintenance *task = self->tasks; task; task = task->next) {
      self->running = task;
      pthread_mutex_unlock(&self->lock);
      const int64_t again = task->run(task->context);
      due = MIN(due, again);
      pthread_mutex_lock(&self->lock);
      self->running = NULL;
      pthread_cond_broadcast(&self->finished);
    }
    pthread_mutex_unlock(&self->lock);
    const int64_t left = due - clock_now();
    wakeup_wait(&self->wakeup, MIN(MAX(left, 0), LONGEST_SLEEP_NS));
    pthread_mutex_lock(&self->lock);
  }
  self->is_ending = false;
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

PinfoldStatus maintenance_assign(Maintenance *task, const PinfoldSettings *settings,
                                 PinfoldError *why) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, init_threads);
  const uint32_t gpu = MIN(settings->device, PINFOLD_MAX_DEVICES);
  MaintenanceThread *to =
      &threads[settings->backend == PINFOLD_BACKEND_CPU ? PINFOLD_MAX_DEVICES : gpu];
  if (task->thread == to)
    return PINFOLD_OK;
  pthread_mutex_lock(&to->life_lock);
  const bool runs = to->users || thread_start(&to->thread, "pinfold-upkeep", serve, to);
  to->users += runs;
  pthread_mutex_unlock(&to->life_lock);
  if (!runs)
    return FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
  maintenance_end(task);
  pthread_mutex_lock(&to->lock);
  task->next = to->tasks;
  to->tasks = task;
  task->thread = to;
  pthread_mutex_unlock(&to->lock);
  return PINFOLD_OK;
}

void maintenance_end(Maintenance *task) {
  MaintenanceThread *from = task->thread;
  if (!from)
    return;
  pthread_mutex_lock(&from->lock);
  while (from->running == task)
    pthread_cond_wait(&from->finished, &from->lock);
  Maintenance **link = &from->tasks;
  while (*link != task)
    link = &(*link)->next;
  *link = task->next;
  pthread_mutex_unlock(&from->lock);

  pthread_mutex_lock(&from->life_lock);
  if (--from->users == 0) {
    pthread_mutex_lock(&from->lock);
    from->is_ending = true;
    pthread_mutex_unlock(&from->lock);
    wakeup_post(&from->wakeup);
    pthread_join(from->thread, NULL);
  }
  pthread_mutex_unlock(&from->life_lock);
}

void maintenance_wake(const Maintenance *task) {
  MaintenanceThread *thread = task->thread;
  if (thread)
    wakeup_post(&thread->wakeup);
}

void maintenance_wake_all(void) {
  for (size_t t = 0; t < COUNT_OF(threads); t++)
    wakeup_post(&threads[t].wakeup);
}
