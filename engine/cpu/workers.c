// SPDX-License-Identifier: ISC
#include "cpu/workers.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/fork.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "cpu/priority.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

#define MAX_WORKERS 32u
#define STACK_BYTES ((size_t)512 << 10)

// RLIMIT_RTTIME, which rtkit sets to 200 ms, kills a process whose real-time thread runs that long
// without sleeping.
#define LONGEST_REAL_TIME_RUN_NS (40 * NS_PER_MS)
#define BREATHER_NS (20 * NS_PER_US)

typedef struct {
  pthread_t thread;
  sem_t wake; ///< Posted by whoever sets the worker's bit in `awake`.
  int followed_priority;
  bool real_time;
} Worker;

static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t users;

static struct {
  WorkFunction *work;
  Worker workers[MAX_WORKERS];
  uint32_t count;
  _Atomic uint32_t awake; ///< A bit for each worker.
  atomic_bool alerted;    ///< There may be work that no worker has looked for.
  atomic_bool stopping;
  atomic_int priority;
  _Atomic int64_t expected_at; ///< When more work is likely to be there.
  _Atomic int64_t alarm;       ///< When the first worker wakes by itself; 0 if it will not.
} crew;

static void forget_crew(void) {
  users_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  users = 0;
  memset(&crew, 0, sizeof crew);
}
IN_FORKED_CHILD(forget_crew)

uint32_t workers_count(void) {
  return crew.count;
}

void workers_follow_priority(int priority) {
  atomic_store(&crew.priority, priority);
}

void workers_recruit(uint32_t wanted) {
  uint32_t awake = atomic_load(&crew.awake);
  while ((uint32_t)__builtin_popcount(awake) < MIN(wanted, crew.count)) {
    // Always the lowest that sleeps, so that light work stays in one core's cache.
    const int index = __builtin_ctz(~awake);
    if (atomic_compare_exchange_weak(&crew.awake, &awake, awake | 1u << index)) {
      sem_post(&crew.workers[index].wake);
      return;
    }
  }
}

void workers_alert(void) {
  atomic_store(&crew.alerted, true);
  workers_recruit(1);
}

void workers_expect(int64_t at, int64_t now) {
  const int64_t before = atomic_load(&crew.expected_at);
  if (at > now && (before <= now || at < before))
    atomic_store(&crew.expected_at, at);
}

bool workers_look_by(int64_t deadline) {
  const int64_t alarm = atomic_load(&crew.alarm);
  return alarm != 0 && alarm <= deadline;
}

/// Returns false if the worker has yet to be woken.
static bool sleep_until_expected(Worker *worker) {
  const int64_t at = atomic_load(&crew.expected_at);
  if (worker != crew.workers || at <= clock_now())
    return false;
  const struct timespec limit = clock_timespec(at);
  atomic_store(&crew.alarm, at);
  const bool was_posted = sem_clockwait(&worker->wake, CLOCK_MONOTONIC, &limit) == 0;
  atomic_store(&crew.alarm, 0);
  // If its bit is set by now, a post is on its way.
  return was_posted || !(atomic_fetch_or(&crew.awake, 1) & 1);
}

static void work_until_idle(Worker *worker) {
  int64_t rested_at = clock_now();
  do {
    const int priority = atomic_load(&crew.priority);
    if (priority != worker->followed_priority) {
      worker->followed_priority = priority;
      worker->real_time = priority_go_below(priority);
    }
    if (worker->real_time && clock_now() - rested_at > LONGEST_REAL_TIME_RUN_NS) {
      clock_nap(BREATHER_NS);
      rested_at = clock_now();
    }
    atomic_store(&crew.alerted, false);
  } while (crew.work());
}

static void *worker_main(void *argument) {
  Worker *worker = argument;
  float_mode_flush();
  for (;;) {
    if (!sleep_until_expected(worker))
      while (sem_wait(&worker->wake) != 0 && errno == EINTR)
        continue;
    if (atomic_load(&crew.stopping))
      return NULL;
    work_until_idle(worker);
    atomic_fetch_and(&crew.awake, ~(1u << (worker - crew.workers)));
    if (atomic_load(&crew.alerted)) // It came while this worker still counted as awake.
      workers_recruit(1);
  }
}

static uint32_t usable_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores)
                                                         : MAX_WORKERS;
}

static int start_worker(Worker *worker) {
  static const char name[] = "pinfold-worker";
  *worker = (Worker){.followed_priority = -1}; // It inherits whatever its starter has.
  sem_init(&worker->wake, 0, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  int error = thread_start_with(&worker->thread, &attributes, name, worker_main, worker);
  if (error == EINVAL) // The host's thread-local storage does not fit in that stack.
    error = thread_start_with(&worker->thread, NULL, name, worker_main, worker);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    sem_destroy(&worker->wake);
  return error;
}

/// Makes do with as many as can be started.
static PinfoldStatus start_crew(WorkFunction *work, PinfoldError *why) {
  crew.work = work;
  crew.count = 0;
  atomic_store(&crew.awake, 0);
  atomic_store(&crew.stopping, false);
  atomic_store(&crew.priority, 0);
  const uint32_t wanted = MIN(usable_cores(), MAX_WORKERS);
  int error = 0;
  while (crew.count < wanted && (error = start_worker(&crew.workers[crew.count])) == 0)
    crew.count++;
  if (crew.count == 0)
    return FAIL(why, PINFOLD_NO_MEMORY, "cannot start a worker thread: %s", strerror(error));
  return PINFOLD_OK;
}

static void stop_crew(void) {
  atomic_store(&crew.stopping, true);
  for (uint32_t w = 0; w < crew.count; w++)
    sem_post(&crew.workers[w].wake);
  for (uint32_t w = 0; w < crew.count; w++)
    pthread_join(crew.workers[w].thread, NULL);
  for (uint32_t w = 0; w < crew.count; w++)
    sem_destroy(&crew.workers[w].wake);
}

PinfoldStatus workers_acquire(WorkFunction *work, PinfoldError *why) {
  pthread_mutex_lock(&users_lock);
  const PinfoldStatus status = users == 0 ? start_crew(work, why) : PINFOLD_OK;
  users += status == PINFOLD_OK;
  pthread_mutex_unlock(&users_lock);
  return status;
}

void workers_release(void) {
  pthread_mutex_lock(&users_lock);
  if (--users == 0)
    stop_crew();
  pthread_mutex_unlock(&users_lock);
}
