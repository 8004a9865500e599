// SPDX-License-Identifier: ISC
#include "cuda/resident_service.h"

#include "base/thread.h"
#include "base/wakeup.h"
#include "cuda/claim.h"
#include "cuda/memory.h"

#include <stdlib.h>

// A call that waits for the whole device, such as cudaFree, waits for the queued leases.
#define LEASE_NS (20 * NS_PER_MS)
enum { QUEUED_LEASES = 3 };
#define TICK_NS (15 * NS_PER_MS)
#define PARK_AFTER_NS (300 * NS_PER_MS)
#define PARKED_SLEEP_NS (3600 * NS_PER_S)

typedef enum { PARKED, QUIET, BUSY } Activity;

struct ResidentService {
  _Atomic Activity activity;
  Wakeup wakeup;
  atomic_bool is_closing;
  bool has_thread;
  pthread_t thread;
  pthread_mutex_t launch_lock;
  _Atomic uint32_t launched; ///< The newest lease.

  Gpu *gpu;
  ResidentMailbox *mailbox;
  ResidentState *state;
  pthread_mutex_t bell_lock;
  bool taken[TABLE_COUNT][MOST_BELLS];
};

static _Atomic uint32_t *shared_word(uint32_t *word) {
  return (_Atomic uint32_t *)word;
}

static cudaStream_t stream_of(const ResidentService *service) {
  return service->gpu->waiting[0];
}

static void stir(ResidentService *service) {
  if (atomic_load(&service->activity) != BUSY &&
      atomic_exchange(&service->activity, BUSY) == PARKED)
    wakeup_post(&service->wakeup);
}

void resident_notify(void *context, int64_t look_by) {
  (void)look_by; // The kernel looks all the time.
  stir(context);
}

static uint32_t ended_lease(ResidentService *service) {
  return atomic_load(shared_word(&service->mailbox->ended_lease));
}

static _Atomic uint32_t *cut_lease(ResidentService *service) {
  return shared_word(&service->mailbox->tables[TABLE_QUICK].control.cut_lease);
}

static bool is_after(uint32_t a, uint32_t b) {
  return (int32_t)(a - b) > 0;
}

/// Queues enough leases after `last`, and only then cuts that one short, so that there is no gap.
static void queue_leases_after(ResidentService *service, uint32_t last) {
  Gpu *gpu = service->gpu;
  while (!gpu->fault && service->launched - last < QUEUED_LEASES)
    gpu_check(gpu, launch_resident(service->state, service->mailbox, ++service->launched, LEASE_NS,
                                   gpu->resident_grid, stream_of(service)));
  atomic_store(cut_lease(service), last);
}

static void renew_leases(ResidentService *service) {
  pthread_mutex_lock(&service->launch_lock);
  const uint32_t ended = ended_lease(service);
  const uint32_t cut = atomic_load(cut_lease(service));
  if (service->launched - ended >= QUEUED_LEASES) {
    // A kernel that has died ends no lease.
    const cudaError_t error = cudaStreamQuery(stream_of(service));
    gpu_check(service->gpu, error == cudaErrorNotReady ? cudaSuccess : error);
  }
  queue_leases_after(service, is_after(cut, ended) ? cut : ended);
  pthread_mutex_unlock(&service->launch_lock);
}

typedef struct {
  ResidentService *service;
  uint32_t lease;
} Ending;

static bool has_ended(void *context) {
  const Ending *ending = context;
  return !is_after(ending->lease, ended_lease(ending->service));
}

PinfoldStatus resident_refresh(ResidentService *service, PinfoldError *why) {
  Gpu *gpu = service->gpu;
  pthread_mutex_lock(&service->launch_lock);
  Ending last_stale = {service, service->launched};
  queue_leases_after(service, last_stale.lease);
  pthread_mutex_unlock(&service->launch_lock);
  stir(service);
  if (gpu_await(gpu, has_ended, &last_stale) && !gpu->fault)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_DEVICE_FAILED, "%s", gpu->fault);
}

/// Goes from busy to quiet to parked, unless a lane is notified or still has work in between.
static void calm_down(ResidentService *service, uint32_t *quiet_since_lease) {
  Activity expected = QUIET;
  if (atomic_load(&service->activity) == BUSY) {
    atomic_store(&service->activity, QUIET);
    *quiet_since_lease = service->launched;
  } else if (is_after(ended_lease(service), *quiet_since_lease) &&
             atomic_load(shared_word(&service->mailbox->busy_lanes)) == 0) {
    atomic_compare_exchange_strong(&service->activity, &expected, PARKED);
  }
}

static void *serve(void *context) {
  ResidentService *service = context;
  gpu_serve(service->gpu);
  int64_t calm_at = 0;
  uint32_t quiet_since_lease = 0;
  while (!atomic_load(&service->is_closing)) {
    const bool runs = atomic_load(&service->activity) != PARKED && !service->gpu->fault;
    if (runs)
      renew_leases(service);
    if (runs && clock_now() > calm_at) {
      calm_down(service, &quiet_since_lease);
      calm_at = clock_now() + PARK_AFTER_NS;
    }
    wakeup_wait(&service->wakeup, runs ? TICK_NS : PARKED_SLEEP_NS);
  }
  return NULL;
}

static PinfoldStatus start(ResidentService *service, PinfoldError *why) {
  Gpu *gpu = service->gpu;
  PinfoldStatus status = claim_take(gpu->index, why);
  if (!status)
    status = mapped_alloc_zeroed(gpu, sizeof *service->mailbox, (void **)&service->mailbox, why);
  if (!status)
    status = device_alloc_zeroed(gpu, sizeof *service->state, (void **)&service->state, why);
  if (status)
    return status;
  // A lease of no length, since a kernel's first launch is slow.
  const cudaError_t error = launch_resident(service->state, service->mailbox, ++service->launched,
                                            0, gpu->resident_grid, gpu->setup);
  status = gpu_status(error ? error : gpu_await_stream(gpu, gpu->setup),
                      "cannot start the resident kernel", why);
  if (status)
    return status;
  service->has_thread = thread_start(&service->thread, "pinfold-lease", serve, service);
  return service->has_thread ? PINFOLD_OK : FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
}

PinfoldStatus resident_open(Gpu *gpu, void **made, PinfoldError *why) {
  ResidentService *service = *made = calloc(1, sizeof *service);
  if (!service)
    return FAIL_NO_MEMORY(why);
  service->gpu = gpu;
  pthread_mutex_init(&service->bell_lock, NULL);
  thread_init_shared_lock(&service->launch_lock);
  return start(service, why);
}

bool resident_close(void *context) {
  ResidentService *service = context;
  if (service->has_thread) {
    atomic_store(&service->is_closing, true);
    wakeup_post(&service->wakeup);
    pthread_join(service->thread, NULL);
    service->has_thread = false;
  }
  if (service->mailbox)
    atomic_store(cut_lease(service), service->launched);
  if (!gpu_falls_idle(service->gpu, stream_of(service)))
    return false;
  claim_drop(service->gpu->index);
  device_free(service->gpu, service->state);
  mapped_free(service->gpu, service->mailbox);
  pthread_mutex_destroy(&service->bell_lock);
  pthread_mutex_destroy(&service->launch_lock);
  free(service);
  return true;
}

PinfoldStatus resident_take_bell(ResidentService *service, BellTableKind table, Bell *bell,
                                 PinfoldError *why) {
  _Atomic uint32_t *in_use = shared_word(&service->mailbox->tables[table].control.bells_in_use);
  pthread_mutex_lock(&service->bell_lock);
  uint32_t index = FIRST_BELL;
  while (index < MOST_BELLS && service->taken[table][index])
    index++;
  if (index < MOST_BELLS) {
    service->taken[table][index] = true;
    *bell = (Bell){table, index};
    if (index >= atomic_load(in_use))
      atomic_store(in_use, index + 1);
  }
  pthread_mutex_unlock(&service->bell_lock);
  return index < MOST_BELLS
             ? PINFOLD_OK
             : FAIL(why, PINFOLD_NO_MEMORY, "too many instances use the resident kernel");
}

void resident_return_bell(ResidentService *service, Bell bell) {
  pthread_mutex_lock(&service->bell_lock);
  service->taken[bell.table][bell.index] = false;
  pthread_mutex_unlock(&service->bell_lock);
}

_Atomic uint32_t *resident_bell(ResidentService *service, Bell bell) {
  return shared_word(&service->mailbox->tables[bell.table].bells[bell.index]);
}

ResidentLane *resident_lane(ResidentService *service, Bell bell) {
  return &service->state->lanes[bell.table][bell.index];
}
