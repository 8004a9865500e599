// SPDX-License-Identifier: ISC
#include "stream/census.h"

#include "base/fork.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  double load, saving;
  double gpu_loads[PINFOLD_MAX_DEVICES];
  uint32_t engines;
  atomic_bool wants_gpu;
} census;

static void forget_engines(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  memset(&census, 0, sizeof census);
}
IN_FORKED_CHILD(forget_engines)

void census_situate(const CensusEntry *own, LoadRequest *request) {
  const uint32_t device = request->settings.device;
  const double saving = choice_saving(request);
  pthread_mutex_lock(&lock);
  request->load_elsewhere = MAX(census.load - own->load, 0);
  request->gpu_load_elsewhere = 0;
  if (device < PINFOLD_MAX_DEVICES)
    request->gpu_load_elsewhere =
        census.gpu_loads[device] - (own->device == device) * own->gpu_load;
  request->others = census.engines - (own->load > 0);
  request->wants_gpu = saving > 0 && choice_is_worth_gpu(census.saving - own->saving + saving,
                                                         atomic_load(&census.wants_gpu));
  pthread_mutex_unlock(&lock);
}

bool census_enter(CensusEntry *own, CensusEntry entry) {
  pthread_mutex_lock(&lock);
  census.load += entry.load - own->load;
  census.saving += entry.saving - own->saving;
  census.gpu_loads[own->device] -= own->gpu_load;
  census.gpu_loads[entry.device] += entry.gpu_load;
  census.engines = census.engines + (entry.load > 0) - (own->load > 0);
  *own = entry;
  const bool did = atomic_load(&census.wants_gpu);
  const bool does = choice_is_worth_gpu(census.saving, did);
  atomic_store(&census.wants_gpu, does);
  pthread_mutex_unlock(&lock);
  return does != did;
}

bool census_wants_gpu(void) {
  return atomic_load(&census.wants_gpu);
}
