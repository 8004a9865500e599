// SPDX-License-Identifier: ISC
// Audio threads push tasks onto a lock-free stack. Workers move them to a list that only holds
// tasks with jobs, so idle instances cost nothing.
#include "cpu/scheduler.h"

#include "base/clock.h"
#include "base/float_mode.h"
#include "base/fork.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "cpu/priority.h"
#include "cpu/workers.h"

#include <pthread.h>
#include <string.h>

#define PRIORITY_CHECK_NS (250 * NS_PER_MS)
/// How much later than expected a job may come and still be found by a worker that wakes by itself.
#define LONGEST_GRACE_NS (1500 * NS_PER_US)
/// Linux has real-time priorities from 1 to 99.
#define PRIORITY_COUNT 100
/// After an assist, a lane counts for this long as one whose caller does not follow the clock.
#define HURRY_NS (50 * NS_PER_MS)
/// The share of its time that a worker is planned to be busy; the rest allows for bad estimates.
#define PLANNED_LOAD 0.5

static Task *_Atomic arrivals;

// A thread that removes a task may be an ordinary one, so the lock lends it the workers' priority.
static pthread_once_t lock_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock;
static pthread_cond_t task_left = PTHREAD_COND_INITIALIZER;
static Task *busy;
static uint32_t tasks_at_priority[PRIORITY_COUNT];

static void init_lock(void) {
  thread_init_shared_lock(&lock);
}

static void forget_tasks(void) {
  init_lock();
  task_left = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  arrivals = busy = NULL;
  memset(tasks_at_priority, 0, sizeof tasks_at_priority);
}
IN_FORKED_CHILD(forget_tasks)

/// The workers stay below every real-time caller.
static void set_caller_priority(Task *task, int priority) {
  if (priority == task->caller_priority)
    return;
  tasks_at_priority[task->caller_priority] -= task->caller_priority > 0;
  tasks_at_priority[priority] += priority > 0;
  task->caller_priority = priority;
  int lowest = 1;
  while (lowest < PRIORITY_COUNT && tasks_at_priority[lowest] == 0)
    lowest++;
  workers_follow_priority(lowest < PRIORITY_COUNT ? lowest : 0);
}

static void check_caller(Task *task, int64_t now) {
  const int caller = atomic_load_explicit(&task->caller, memory_order_relaxed);
  if (caller == task->checked_caller && now - task->checked_at < PRIORITY_CHECK_NS)
    return;
  task->checked_caller = caller;
  task->checked_at = now;
  const int priority = priority_of(caller);
  set_caller_priority(task, MIN(priority, PRIORITY_COUNT - 1));
}

static void admit_arrivals(void) {
  for (Task *task = atomic_exchange(&arrivals, NULL), *next = NULL; task; task = next) {
    next = task->next;
    task->next = busy;
    busy = task;
  }
}

/// Unlinks a task that has no job, unless one comes meanwhile whose notice finds it still queued.
static bool retire_if_idle(Task **link) {
  Task *task = *link, *next = task->next;
  if (cpu_lane_backlog(&task->lane) > 0)
    return false;
  atomic_exchange(&task->queued, false); // Reads as well, to see what the last notice submitted.
  if (cpu_lane_backlog(&task->lane) > 0 && !atomic_exchange(&task->queued, true))
    return false;
  *link = next;
  return true;
}

/// The time until the lane's oldest audible job is due; negative if it is late.
static int64_t time_left(const Task *task, int64_t now) {
  const CpuLane *lane = &task->lane;
  const int64_t jobs = MIN(cpu_lane_backlog(lane), task->most_audible_jobs);
  return atomic_load_explicit(&task->submitted_at, memory_order_relaxed) + task->slack_ns -
         (MAX(jobs, 1) - 1) * task->period_ns - now;
}

typedef struct {
  Task *most_urgent;
  int64_t its_time_left;
  uint32_t vacancies;
  double load;        ///< The cores that it takes to meet every deadline.
  int64_t work_ns;    ///< All that is to do,
  int64_t hurried_ns; ///< and the part of it that is wanted as soon as can be.
} Survey;

static void survey_task(Survey *survey, Task *task, int64_t now) {
  const CpuLane *lane = &task->lane;
  const int64_t spent_ns = atomic_load_explicit(&lane->job_spent_ns, memory_order_relaxed);
  const int64_t work_ns =
      MAX(atomic_load_explicit(&lane->job_ns, memory_order_relaxed) - spent_ns, 0);
  int64_t left = time_left(task, now);
  // In a live stream the next job comes on time, give or take a little.
  workers_expect(atomic_load_explicit(&task->submitted_at, memory_order_relaxed) + task->period_ns +
                     MIN(task->slack_ns / 8, LONGEST_GRACE_NS),
                 now);
  survey->work_ns += work_ns;
  if (now - atomic_load_explicit(&task->assisted_at, memory_order_relaxed) < HURRY_NS)
    survey->hurried_ns += work_ns;
  else
    survey->load += (double)work_ns / (double)MAX(left, PIECE_NS);
  // A lane that is late already must not make the others late too.
  if (left < 0)
    left = task->slack_ns;
  const uint32_t vacancies = cpu_lane_vacancies(lane);
  survey->vacancies += vacancies;
  if (vacancies > 0 && (!survey->most_urgent || left < survey->its_time_left)) {
    survey->most_urgent = task;
    survey->its_time_left = left;
  }
}

/// A wake costs as much as a small job, so more workers come only for work that needs them. A
/// caller in a hurry works too, and keeps a core.
static uint32_t workers_wanted(const Survey *survey) {
  if (survey->vacancies < 2 || survey->work_ns < 2 * PIECE_NS)
    return 1;
  const double for_deadlines = MIN(survey->load / PLANNED_LOAD + 1, workers_count());
  const int64_t for_speed = MIN(survey->hurried_ns / PIECE_NS, workers_count() - 1);
  return MAX((uint32_t)for_deadlines, (uint32_t)for_speed);
}

static bool work(void) {
  const int64_t now = clock_now();
  Survey survey = {0};
  pthread_mutex_lock(&lock);
  admit_arrivals();
  for (Task **link = &busy; *link;) {
    if (retire_if_idle(link))
      continue;
    survey_task(&survey, *link, now);
    link = &(*link)->next;
  }
  Task *task = survey.most_urgent;
  if (task) {
    check_caller(task, now);
    task->occupants++;
    pthread_mutex_unlock(&lock);
    workers_recruit(workers_wanted(&survey));
    cpu_lane_work(&task->lane);
    pthread_mutex_lock(&lock);
    if (--task->occupants == 0)
      pthread_cond_broadcast(&task_left);
  }
  pthread_mutex_unlock(&lock);
  return task != NULL;
}

PinfoldStatus scheduler_add(Task *task, uint32_t rate, PinfoldError *why) {
  const LaneGeometry *level = task->lane.geometry;
  task->most_audible_jobs = (level->offset - 1) / level->partition + 1;
  task->period_ns = level->partition * NS_PER_S / rate;
  task->slack_ns = (level->offset - level->partition) * NS_PER_S / rate;
  pthread_once(&lock_once, init_lock);
  return workers_acquire(work, why);
}

void scheduler_remove(Task *task) {
  pthread_mutex_lock(&lock);
  admit_arrivals();
  Task **link = &busy;
  while (*link && *link != task)
    link = &(*link)->next;
  if (*link)
    *link = task->next;
  while (task->occupants > 0)
    pthread_cond_wait(&task_left, &lock);
  set_caller_priority(task, 0);
  pthread_mutex_unlock(&lock);
  workers_release();
}

void scheduler_notify(Task *task) {
  const int64_t now = clock_now();
  atomic_store_explicit(&task->submitted_at, now, memory_order_relaxed);
  atomic_store_explicit(&task->caller, priority_thread_id(), memory_order_relaxed);
  if (!atomic_exchange(&task->queued, true)) {
    Task *top = atomic_load(&arrivals);
    do
      task->next = top;
    while (!atomic_compare_exchange_weak(&arrivals, &top, task));
  }
  // Waking a thread costs this one as much as the rest of a small call.
  if (!workers_look_by(now + MIN(task->slack_ns / 4, 2 * LONGEST_GRACE_NS)))
    workers_alert();
}

bool scheduler_assist(Task *task) {
  atomic_store_explicit(&task->assisted_at, clock_now(), memory_order_relaxed);
  const FloatMode mode = float_mode_flush();
  const bool worked = cpu_lane_work(&task->lane);
  float_mode_restore(mode);
  // The workers may have gone to sleep while this thread held the last piece of a phase.
  if (cpu_lane_vacancies(&task->lane) > 0)
    workers_alert();
  return worked;
}
