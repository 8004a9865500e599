// SPDX-License-Identifier: ISC
#include "row/upheaval.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

#define LOOK_EVERY_NS (10 * NS_PER_MS)
#define BETWEEN_VISITS_NS (100 * NS_PER_MS)
#define LONGEST_STAY (BENCH_RATE * 3 / 2)

// False if the row ends first.
static bool wait_until(Upheaval *upheaval, int64_t time) {
  while (!atomic_load(&upheaval->stopping) && clock_now() < time)
    clock_nap(LOOK_EVERY_NS);
  return !atomic_load(&upheaval->stopping);
}

static PinfoldStatus visit(Upheaval *upheaval, int64_t stay, PinfoldError *why) {
  const RowSpec *spec = upheaval->spec;
  Instance *visitor = &upheaval->visitor;
  PinfoldStatus status = instance_init(visitor, spec, upheaval->noise, spec->instances, why);
  if (!status)
    status = instance_open(visitor, why);
  if (!status) {
    instance_set_live(visitor, !spec->free_running);
    upheaval->stay = stay;
    atomic_store(&upheaval->on_stage, true);
    while (atomic_load(&upheaval->on_stage) && !atomic_load(&upheaval->stopping))
      clock_nap(LOOK_EVERY_NS);
    upheaval->visitor_misses += instance_stats(visitor).misses;
    upheaval->visiting.rounds += visitor->frame > 0;
  }
  instance_close(visitor);
  return status;
}

static void *send_visitors(void *argument) {
  static const int64_t stays[] = {BENCH_RATE / 4, BENCH_RATE / 20, BENCH_RATE / 2, LONGEST_STAY};
  Upheaval *upheaval = argument;
  Errand *errand = &upheaval->visiting;
  while (!errand->status && wait_until(upheaval, clock_now() + BETWEEN_VISITS_NS))
    errand->status = visit(upheaval, stays[errand->rounds % COUNT_OF(stays)], &errand->why);
  return NULL;
}

static void *swap_filters(void *argument) {
  Upheaval *upheaval = argument;
  Errand *errand = &upheaval->swapping;
  for (int64_t due = clock_now() + NS_PER_S / 4; !errand->status && wait_until(upheaval, due);
       due = MAX(due + NS_PER_S, clock_now())) {
    Instance *instance = &upheaval->instances[errand->rounds++ % upheaval->spec->instances];
    errand->status = instance_swap(instance, &errand->why);
  }
  return NULL;
}

static PinfoldStatus start_errand(Upheaval *upheaval, Errand *errand, void *(*run)(void *),
                                  PinfoldError *why) {
  const int error = pthread_create(&errand->thread, NULL, run, upheaval);
  errand->running = !error;
  return error ? FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread: %s", strerror(error))
               : PINFOLD_OK;
}

PinfoldStatus upheaval_start(Upheaval *upheaval, const RowSpec *spec, const Noise *noise,
                             Instance *instances, PinfoldError *why) {
  *upheaval = (Upheaval){.spec = spec, .noise = noise, .instances = instances};
  PinfoldStatus status = PINFOLD_OK;
  if (spec->visitors) {
    const NoiseMatrix matrix = instance_matrix(noise, spec->instances);
    status = reference_onset(&upheaval->onset, &matrix, LONGEST_STAY + spec->settings.block, why);
    if (!status)
      status = start_errand(upheaval, &upheaval->visiting, send_visitors, why);
  }
  if (!status && spec->swaps)
    status = start_errand(upheaval, &upheaval->swapping, swap_filters, why);
  return status;
}

Instance *upheaval_admit(Upheaval *upheaval) {
  if (!atomic_load(&upheaval->on_stage))
    return NULL;
  instance_feed(&upheaval->visitor, upheaval->noise->loop);
  instance_watch(&upheaval->visitor);
  return &upheaval->visitor;
}

void upheaval_review(Upheaval *upheaval, Tally *tally) {
  instance_check(&upheaval->visitor, &upheaval->onset, false, 0, upheaval->spec->outputs, tally);
  if (upheaval->visitor.frame >= upheaval->stay)
    atomic_store(&upheaval->on_stage, false);
}

PinfoldStatus upheaval_stop(Upheaval *upheaval, RowFigures *figures, PinfoldError *why) {
  atomic_store(&upheaval->stopping, true);
  if (upheaval->visiting.running) {
    pthread_join(upheaval->visiting.thread, NULL);
    figures->visits = (double)upheaval->visiting.rounds;
    figures->visitor_misses = (double)upheaval->visitor_misses;
  }
  if (upheaval->swapping.running) {
    pthread_join(upheaval->swapping.thread, NULL);
    figures->swaps = (double)upheaval->swapping.rounds;
  }
  reference_free(&upheaval->onset);
  if (upheaval->visiting.status)
    return FAIL(why, upheaval->visiting.status, "adding an instance: %s",
                upheaval->visiting.why.message);
  if (upheaval->swapping.status)
    return FAIL(why, upheaval->swapping.status, "swapping a filter: %s",
                upheaval->swapping.why.message);
  return PINFOLD_OK;
}
