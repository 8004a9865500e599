// SPDX-License-Identifier: ISC
#include "row/churn.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

#define LOOK_EVERY_NS (10 * NS_PER_MS)
#define BETWEEN_EXTRAS_NS (100 * NS_PER_MS)
#define LONGEST_STAY (BENCH_RATE * 3 / 2)

// False if the row ends first.
static bool wait_until(Churn *churn, int64_t time) {
  while (!atomic_load(&churn->stopping) && clock_now() < time)
    clock_nap(LOOK_EVERY_NS);
  return !atomic_load(&churn->stopping);
}

static PinfoldStatus run_extra(Churn *churn, int64_t stay, PinfoldError *why) {
  const RowSpec *spec = churn->spec;
  Instance *extra = &churn->extra;
  PinfoldStatus status = instance_init(extra, spec, churn->noise, spec->instances, why);
  if (!status)
    status = instance_open(extra, why);
  if (!status) {
    instance_set_live(extra, !spec->free_running);
    churn->stay = stay;
    atomic_store(&churn->in_callback, true);
    while (atomic_load(&churn->in_callback) && !atomic_load(&churn->stopping))
      clock_nap(LOOK_EVERY_NS);
    churn->extra_misses += instance_stats(extra).misses;
    churn->adding.rounds += extra->frame > 0;
  }
  instance_close(extra);
  return status;
}

static void *add_and_remove(void *argument) {
  static const int64_t stays[] = {BENCH_RATE / 4, BENCH_RATE / 20, BENCH_RATE / 2, LONGEST_STAY};
  Churn *churn = argument;
  ChurnThread *task = &churn->adding;
  while (!task->status && wait_until(churn, clock_now() + BETWEEN_EXTRAS_NS))
    task->status = run_extra(churn, stays[task->rounds % COUNT_OF(stays)], &task->why);
  return NULL;
}

static void *swap_filters(void *argument) {
  Churn *churn = argument;
  ChurnThread *task = &churn->swapping;
  for (int64_t due = clock_now() + NS_PER_S / 4; !task->status && wait_until(churn, due);
       due = MAX(due + NS_PER_S, clock_now())) {
    Instance *instance = &churn->instances[task->rounds++ % churn->spec->instances];
    task->status = instance_swap(instance, &task->why);
  }
  return NULL;
}

static PinfoldStatus start_thread(Churn *churn, ChurnThread *task, void *(*run)(void *),
                                  PinfoldError *why) {
  const int error = pthread_create(&task->thread, NULL, run, churn);
  task->running = !error;
  return error ? FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread: %s", strerror(error))
               : PINFOLD_OK;
}

PinfoldStatus churn_start(Churn *churn, const RowSpec *spec, const Noise *noise,
                          Instance *instances, PinfoldError *why) {
  *churn = (Churn){.spec = spec, .noise = noise, .instances = instances};
  PinfoldStatus status = PINFOLD_OK;
  if (spec->visitors) {
    const NoiseMatrix matrix = instance_matrix(noise, spec->instances);
    status = reference_onset(&churn->onset, &matrix, LONGEST_STAY + spec->settings.block, why);
    if (!status)
      status = start_thread(churn, &churn->adding, add_and_remove, why);
  }
  if (!status && spec->swaps)
    status = start_thread(churn, &churn->swapping, swap_filters, why);
  return status;
}

Instance *churn_admit(Churn *churn) {
  if (!atomic_load(&churn->in_callback))
    return NULL;
  instance_feed(&churn->extra, churn->noise->loop);
  instance_watch(&churn->extra);
  return &churn->extra;
}

void churn_review(Churn *churn, Tally *tally) {
  instance_check(&churn->extra, &churn->onset, false, 0, churn->spec->outputs, tally);
  if (churn->extra.frame >= churn->stay)
    atomic_store(&churn->in_callback, false);
}

PinfoldStatus churn_stop(Churn *churn, RowFigures *figures, PinfoldError *why) {
  atomic_store(&churn->stopping, true);
  if (churn->adding.running) {
    pthread_join(churn->adding.thread, NULL);
    figures->visits = (double)churn->adding.rounds;
    figures->visitor_misses = (double)churn->extra_misses;
  }
  if (churn->swapping.running) {
    pthread_join(churn->swapping.thread, NULL);
    figures->swaps = (double)churn->swapping.rounds;
  }
  reference_free(&churn->onset);
  if (churn->adding.status)
    return FAIL(why, churn->adding.status, "adding an instance: %s", churn->adding.why.message);
  if (churn->swapping.status)
    return FAIL(why, churn->swapping.status, "swapping a filter: %s", churn->swapping.why.message);
  return PINFOLD_OK;
}
