// SPDX-License-Identifier: ISC
#include "cuda/express.h"

#include "base/thread.h"

#define WATCH_NS (20 * NS_PER_MS)
#define IDLE_SLEEP_NS (3600 * NS_PER_S)

static void let_go(Doorbell *doorbell) {
  if (!atomic_exchange(&doorbell->cancel, 1))
    atomic_fetch_add(&doorbell->bell, MOST_AHEAD);
}

/// A lane that works off a backlog hears no bell either, and would have to do those jobs twice.
static bool has_moved(ExpressStream *stream) {
  const uint32_t steps = atomic_load(&stream->doorbell->bell) + atomic_load(stream->completed);
  const bool moved = steps != stream->steps;
  stream->steps = steps;
  return moved;
}

static void *watch(void *context) {
  Express *express = context;
  pthread_mutex_lock(&express->lock);
  while (!express->is_closing) {
    const int64_t now = clock_now();
    bool any_taken = false;
    for (ExpressStream *stream = express->streams; stream < express->streams + EXPRESS_STREAMS;
         stream++) {
      if (!stream->doorbell)
        continue;
      any_taken = true;
      if (has_moved(stream))
        stream->moved_at = now;
      if (now - stream->moved_at > stream->period_ns + OVERDUE_NS)
        let_go(stream->doorbell);
    }
    pthread_mutex_unlock(&express->lock);
    wakeup_wait(&express->wakeup, any_taken ? WATCH_NS : IDLE_SLEEP_NS);
    pthread_mutex_lock(&express->lock);
  }
  pthread_mutex_unlock(&express->lock);
  return NULL;
}

bool express_start(Express *express) {
  *express = (Express){0};
  thread_init_shared_lock(&express->lock);
  express->has_thread = thread_start(&express->thread, "pinfold-release", watch, express);
  return express->has_thread;
}

void express_stop(Express *express) {
  pthread_mutex_lock(&express->lock);
  express->is_closing = true;
  pthread_mutex_unlock(&express->lock);
  wakeup_post(&express->wakeup);
  if (express->has_thread)
    pthread_join(express->thread, NULL);
  pthread_mutex_destroy(&express->lock);
}

int express_take(Express *express, Doorbell *doorbell, const _Atomic uint32_t *completed,
                 int64_t period_ns) {
  int taken = NO_STREAM;
  pthread_mutex_lock(&express->lock);
  for (int s = 0; s < EXPRESS_STREAMS && taken == NO_STREAM; s++) {
    if (!express->streams[s].doorbell) {
      express->streams[s] = (ExpressStream){doorbell, completed, period_ns, 0, clock_now()};
      has_moved(&express->streams[s]);
      taken = s;
    }
  }
  pthread_mutex_unlock(&express->lock);
  if (taken != NO_STREAM)
    wakeup_post(&express->wakeup);
  return taken;
}

void express_let_go(Express *express, Doorbell *doorbell) {
  pthread_mutex_lock(&express->lock);
  let_go(doorbell);
  pthread_mutex_unlock(&express->lock);
}

void express_return(Express *express, int stream) {
  pthread_mutex_lock(&express->lock);
  express->streams[stream].doorbell = NULL;
  pthread_mutex_unlock(&express->lock);
}
