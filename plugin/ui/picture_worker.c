// SPDX-License-Identifier: ISC
#include "picture_worker.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

struct PictureWorker {
  pthread_t thread;
  PictureCache cache; ///< This and the next are the thread's own.
  PictureRequest in_hand;
  pthread_mutex_t lock; ///< Guards the rest.
  pthread_cond_t wake;
  PictureRequest order;
  Picture result;
  bool ordered, working, finished, closing;
};

static void destroy(PictureWorker *worker) {
  picture_cache_clear(&worker->cache);
  pthread_cond_destroy(&worker->wake);
  pthread_mutex_destroy(&worker->lock);
  free(worker);
}

static void *work(void *context) {
  PictureWorker *worker = context;
  pthread_setname_np(pthread_self(), "pinfold-editor");
  setpriority(PRIO_PROCESS, (id_t)gettid(), 3); // The plugin's own loading comes first.
  pthread_mutex_lock(&worker->lock);
  while (!worker->closing) {
    if (!worker->ordered) {
      pthread_cond_wait(&worker->wake, &worker->lock);
      continue;
    }
    worker->in_hand = worker->order;
    worker->ordered = false;
    worker->working = true;
    pthread_mutex_unlock(&worker->lock);
    const bool changed = picture_cache_update(&worker->cache, &worker->in_hand);
    pthread_mutex_lock(&worker->lock);
    if (changed)
      worker->result = worker->cache.picture;
    worker->finished |= changed;
    worker->working = false;
  }
  pthread_mutex_unlock(&worker->lock);
  destroy(worker);
  return NULL;
}

PictureWorker *picture_worker_new(void) {
  PictureWorker *worker = calloc(1, sizeof *worker);
  if (!worker)
    return NULL;
  pthread_mutex_init(&worker->lock, NULL);
  pthread_cond_init(&worker->wake, NULL);
  if (!pthread_create(&worker->thread, NULL, work, worker))
    return worker;
  destroy(worker);
  return NULL;
}

void picture_worker_free(PictureWorker *worker) {
  if (!worker)
    return;
  const pthread_t thread = worker->thread;
  pthread_mutex_lock(&worker->lock);
  worker->closing = true;
  pthread_cond_signal(&worker->wake);
  pthread_mutex_unlock(&worker->lock);
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  // The binary is linked with nodelete, so its code outlives a thread that is let go.
  if (pthread_timedjoin_np(thread, NULL, &deadline))
    pthread_detach(thread);
}

void picture_worker_order(PictureWorker *worker, const Model *model, Selection selection) {
  pthread_mutex_lock(&worker->lock);
  worker->order.plugin = model->plugin;
  worker->order.sources = model->sources;
  worker->order.controls = port_controls(model->values);
  worker->order.selection = selection;
  worker->ordered = true;
  pthread_cond_signal(&worker->wake);
  pthread_mutex_unlock(&worker->lock);
}

bool picture_worker_collect(PictureWorker *worker, Picture *picture) {
  pthread_mutex_lock(&worker->lock);
  const bool finished = worker->finished;
  if (finished)
    *picture = worker->result;
  worker->finished = false;
  pthread_mutex_unlock(&worker->lock);
  return finished;
}

bool picture_worker_busy(PictureWorker *worker) {
  pthread_mutex_lock(&worker->lock);
  const bool busy = worker->ordered || worker->working || worker->finished;
  pthread_mutex_unlock(&worker->lock);
  return busy;
}
