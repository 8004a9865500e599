// SPDX-License-Identifier: ISC
#include "cuda/wait_streams.h"

#include "base/thread.h"

#define WATCH_NS (20 * NS_PER_MS)
#define IDLE_SLEEP_NS (3600 * NS_PER_S)

static void let_go(Doorbell *doorbell) {
  if (!atomic_exchange(&doorbell->cancel, 1))
    atomic_fetch_add(&doorbell->bell, MOST_AHEAD);
}

/// A lane that works off a backlog hears no bell either, and would have to do those jobs twice.
static bool has_moved(WaitStream *stream) {
  const uint32_t steps = atomic_load(&stream->doorbell->bell) + atomic_load(stream->completed);
  const bool moved = steps != stream->steps;
  stream->steps = steps;
  return moved;
}

static void *watch(void *context) {
  WaitStreams *waits = context;
  pthread_mutex_lock(&waits->lock);
  while (!waits->is_closing) {
    const int64_t now = clock_now();
    bool any_taken = false;
    for (WaitStream *stream = waits->streams; stream < waits->streams + WAIT_STREAMS; stream++) {
      if (!stream->doorbell)
        continue;
      any_taken = true;
      if (has_moved(stream))
        stream->moved_at = now;
      if (now - stream->moved_at > stream->period_ns + OVERDUE_NS)
        let_go(stream->doorbell);
    }
    pthread_mutex_unlock(&waits->lock);
    wakeup_wait(&waits->wakeup, any_taken ? WATCH_NS : IDLE_SLEEP_NS);
    pthread_mutex_lock(&waits->lock);
  }
  pthread_mutex_unlock(&waits->lock);
  return NULL;
}

bool wait_streams_start(WaitStreams *waits) {
  *waits = (WaitStreams){0};
  thread_init_shared_lock(&waits->lock);
  waits->has_thread = thread_start(&waits->thread, "pinfold-release", watch, waits);
  return waits->has_thread;
}

void wait_streams_stop(WaitStreams *waits) {
  pthread_mutex_lock(&waits->lock);
  waits->is_closing = true;
  pthread_mutex_unlock(&waits->lock);
  wakeup_post(&waits->wakeup);
  if (waits->has_thread)
    pthread_join(waits->thread, NULL);
  pthread_mutex_destroy(&waits->lock);
}

int wait_streams_take(WaitStreams *waits, Doorbell *doorbell, const _Atomic uint32_t *completed,
                      int64_t period_ns) {
  int taken = NO_STREAM;
  pthread_mutex_lock(&waits->lock);
  for (int s = 0; s < WAIT_STREAMS && taken == NO_STREAM; s++) {
    if (!waits->streams[s].doorbell) {
      waits->streams[s] = (WaitStream){doorbell, completed, period_ns, 0, clock_now()};
      has_moved(&waits->streams[s]);
      taken = s;
    }
  }
  pthread_mutex_unlock(&waits->lock);
  if (taken != NO_STREAM)
    wakeup_post(&waits->wakeup);
  return taken;
}

void wait_streams_let_go(WaitStreams *waits, Doorbell *doorbell) {
  pthread_mutex_lock(&waits->lock);
  let_go(doorbell);
  pthread_mutex_unlock(&waits->lock);
}

void wait_streams_return(WaitStreams *waits, int stream) {
  pthread_mutex_lock(&waits->lock);
  waits->streams[stream].doorbell = NULL;
  pthread_mutex_unlock(&waits->lock);
}
