// SPDX-License-Identifier: ISC
#include "cpu/priority.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <time.h>

pid_t priority_thread_id(void) {
  // Linux names a thread's CPU clock by the complement of its id, above three bits of flags.
  clockid_t clock = 0;
  return pthread_getcpuclockid(pthread_self(), &clock) == 0 ? ~(clock >> 3) : 0;
}

int priority_of(pid_t thread) {
  struct sched_param parameters;
  return thread > 0 && sched_getparam(thread, &parameters) == 0 ? parameters.sched_priority : 0;
}

static bool schedule(int policy, int priority) {
  const struct sched_param parameters = {.sched_priority = priority};
  return pthread_setschedparam(pthread_self(), policy, &parameters) == 0;
}

bool priority_go_below(int priority) {
  if (priority > 1) {
    if (schedule(SCHED_FIFO, priority - 1))
      return true;
    struct rlimit limit;
    if (getrlimit(RLIMIT_RTPRIO, &limit) == 0 && limit.rlim_cur < (rlim_t)priority &&
        schedule(SCHED_FIFO, (int)limit.rlim_cur))
      return true;
  }
  schedule(SCHED_OTHER, 0);
  return false;
}
