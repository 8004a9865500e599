// SPDX-License-Identifier: ISC
#include "studio.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

struct Studio {
  pthread_t thread;
  Easel easel; ///< This and the next are the thread's own.
  Subject in_hand;
  pthread_mutex_t lock; ///< Guards the rest.
  pthread_cond_t wake;
  Subject order;
  Picture result;
  bool ordered, working, finished, closing;
};

static void destroy(Studio *studio) {
  easel_clear(&studio->easel);
  pthread_cond_destroy(&studio->wake);
  pthread_mutex_destroy(&studio->lock);
  free(studio);
}

static void *work(void *context) {
  Studio *studio = context;
  pthread_setname_np(pthread_self(), "pinfold-editor");
  setpriority(PRIO_PROCESS, (id_t)gettid(), 3); // The plugin's own loading comes first.
  pthread_mutex_lock(&studio->lock);
  while (!studio->closing) {
    if (!studio->ordered) {
      pthread_cond_wait(&studio->wake, &studio->lock);
      continue;
    }
    studio->in_hand = studio->order;
    studio->ordered = false;
    studio->working = true;
    pthread_mutex_unlock(&studio->lock);
    const bool changed = easel_update(&studio->easel, &studio->in_hand);
    pthread_mutex_lock(&studio->lock);
    if (changed)
      studio->result = studio->easel.picture;
    studio->finished |= changed;
    studio->working = false;
  }
  pthread_mutex_unlock(&studio->lock);
  destroy(studio);
  return NULL;
}

Studio *studio_new(void) {
  Studio *studio = calloc(1, sizeof *studio);
  if (!studio)
    return NULL;
  pthread_mutex_init(&studio->lock, NULL);
  pthread_cond_init(&studio->wake, NULL);
  if (!pthread_create(&studio->thread, NULL, work, studio))
    return studio;
  destroy(studio);
  return NULL;
}

void studio_free(Studio *studio) {
  if (!studio)
    return;
  const pthread_t thread = studio->thread;
  pthread_mutex_lock(&studio->lock);
  studio->closing = true;
  pthread_cond_signal(&studio->wake);
  pthread_mutex_unlock(&studio->lock);
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  // The binary is linked with nodelete, so its code outlives a thread that is let go.
  if (pthread_timedjoin_np(thread, NULL, &deadline))
    pthread_detach(thread);
}

void studio_order(Studio *studio, const Model *model, Selection selection) {
  pthread_mutex_lock(&studio->lock);
  studio->order.plugin = model->plugin;
  studio->order.sources = model->sources;
  studio->order.controls = port_controls(model->values);
  studio->order.selection = selection;
  studio->ordered = true;
  pthread_cond_signal(&studio->wake);
  pthread_mutex_unlock(&studio->lock);
}

bool studio_collect(Studio *studio, Picture *picture) {
  pthread_mutex_lock(&studio->lock);
  const bool finished = studio->finished;
  if (finished)
    *picture = studio->result;
  studio->finished = false;
  pthread_mutex_unlock(&studio->lock);
  return finished;
}

bool studio_busy(Studio *studio) {
  pthread_mutex_lock(&studio->lock);
  const bool busy = studio->ordered || studio->working || studio->finished;
  pthread_mutex_unlock(&studio->lock);
  return busy;
}
