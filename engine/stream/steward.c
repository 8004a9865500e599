// SPDX-License-Identifier: ISC
#include "stream/steward.h"
#include "base/thread.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/numbers.h"
#include "base/wakeup.h"

#define LONGEST_SLEEP_NS (3600 * NS_PER_S)

static struct {
  pthread_mutex_t thread_lock; ///< Held while the thread starts or ends.
  pthread_mutex_t lock;        ///< For the rest.
  pthread_cond_t tended;
  pthread_t thread;
  Ward *wards;
  Ward *tending;
  Wakeup wakeup;
} steward = {.thread_lock = PTHREAD_MUTEX_INITIALIZER,
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .tended = PTHREAD_COND_INITIALIZER};

static void *run(void *unused) {
  (void)unused;
  // A real-time thread may have started this one, which works for long stretches.
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
  float_mode_flush();
  pthread_mutex_lock(&steward.lock);
  while (steward.wards) {
    int64_t due = INT64_MAX;
    for (Ward *ward = steward.wards; ward; ward = ward->next) {
      steward.tending = ward;
      pthread_mutex_unlock(&steward.lock);
      const int64_t again = ward->tend(ward->context);
      due = MIN(due, again);
      pthread_mutex_lock(&steward.lock);
      steward.tending = NULL;
      pthread_cond_broadcast(&steward.tended);
    }
    pthread_mutex_unlock(&steward.lock);
    const int64_t left = due - clock_now();
    wakeup_wait(&steward.wakeup, MIN(MAX(left, 0), LONGEST_SLEEP_NS));
    pthread_mutex_lock(&steward.lock);
  }
  pthread_mutex_unlock(&steward.lock);
  return NULL;
}

PinfoldStatus steward_add(Ward *ward, PinfoldError *why) {
  pthread_mutex_lock(&steward.thread_lock);
  pthread_mutex_lock(&steward.lock);
  const bool runs = steward.wards || thread_start(&steward.thread, "pinfold-steward", run, NULL);
  if (runs) {
    ward->next = steward.wards;
    steward.wards = ward;
  }
  pthread_mutex_unlock(&steward.lock);
  pthread_mutex_unlock(&steward.thread_lock);
  return runs ? PINFOLD_OK : FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
}

void steward_remove(Ward *ward) {
  pthread_mutex_lock(&steward.thread_lock);
  pthread_mutex_lock(&steward.lock);
  while (steward.tending == ward)
    pthread_cond_wait(&steward.tended, &steward.lock);
  Ward **link = &steward.wards;
  while (*link != ward)
    link = &(*link)->next;
  *link = ward->next;
  const bool was_last = !steward.wards;
  pthread_mutex_unlock(&steward.lock);
  if (was_last) {
    steward_wake();
    pthread_join(steward.thread, NULL);
  }
  pthread_mutex_unlock(&steward.thread_lock);
}

void steward_wake(void) {
  wakeup_post(&steward.wakeup);
}
