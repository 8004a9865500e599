// SPDX-License-Identifier: ISC
#include "cuda/cufft_service.h"

#include "base/numbers.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "cuda/cufft_plans.h"
#include "cuda/graphs.h"

#include <stdlib.h>

// Graphs are queued this far ahead, which is how long a call such as cudaFree waits for them.
#define HORIZON_NS (16 * NS_PER_MS)
#define TICK_NS (6 * NS_PER_MS)
#define RELEASE_POLL_NS (100 * NS_PER_US)
#define HEALTH_CHECK_NS (50 * NS_PER_MS)
#define IDLE_SLEEP_NS (3600 * NS_PER_S)
enum { TURNS_BETWEEN_NAPS = 256 };

struct CufftService {
  Wakeup wakeup;
  Gpu *gpu;
  CUresult (*wait_for_value)(CUstream, CUdeviceptr, cuuint32_t, unsigned);
  bool can_wait; ///< Else every graph is launched when its job comes in.
  bool has_thread;
  pthread_t thread;

  Express express;

  pthread_mutex_t lock; ///< For the rest, and for each lane's part that is the service's own.
  bool is_closing;
  GraphLane *lanes; ///< Least slack first.
};

static bool is_before(uint32_t a, uint32_t b) {
  return (int32_t)(a - b) < 0;
}

uint32_t cufft_most_ahead(int64_t period_ns) {
  return (uint32_t)MIN(HORIZON_NS / period_ns + 1, MOST_AHEAD);
}

void cufft_notify(Lane *lane) {
  GraphLane *graphs = lane->context;
  if (!is_before(atomic_load(&graphs->doorbell->bell), atomic_load(&graphs->wake_at)))
    wakeup_post(&graphs->service->wakeup);
}

static cudaStream_t stream_of(const GraphLane *lane) {
  const Gpu *gpu = lane->service->gpu;
  if (lane->express != NO_STREAM)
    return gpu->express[lane->express];
  // A long job on the same stream would make a short one late.
  const int64_t ms = lane->slack_ns / NS_PER_MS;
  return gpu->plain[ms < 10 ? 0 : ms < 60 ? 1 : 2];
}

static bool queue_wait(GraphLane *lane) {
  CufftService *service = lane->service;
  // The wait compares cyclically, so the counters may wrap.
  const CUresult result =
      service->wait_for_value(stream_of(lane), (CUdeviceptr)&lane->doorbell->bell,
                              lane->launched + 1 + lane->bias, CU_STREAM_WAIT_VALUE_GEQ);
  if (result == CUDA_ERROR_NOT_SUPPORTED)
    service->can_wait = false;
  else if (result)
    gpu_fail(service->gpu, "the GPU cannot wait for a doorbell");
  return result == CUDA_SUCCESS;
}

static void launch_until(GraphLane *lane, uint32_t end) {
  for (; is_before(lane->launched, end); lane->launched++) {
    cudaGraphExec_t graph = lane->graphs[lane->launched & (lane->graph_count - 1)];
    if ((!is_before(lane->launched, lane->submitted) && !queue_wait(lane)) ||
        !gpu_check(lane->service->gpu, cudaGraphLaunch(graph, stream_of(lane))))
      return;
  }
}

/// Takes the lane off its express stream once the graphs that were let go have run out.
static bool finish_release(GraphLane *lane) {
  CufftService *service = lane->service;
  const cudaError_t error = cudaStreamQuery(stream_of(lane));
  if (error == cudaErrorNotReady)
    return false;
  gpu_check(service->gpu, error);
  // Its lock also makes sure that the bell has been moved on.
  express_return(&service->express, lane->express);
  atomic_store(&lane->doorbell->cancel, 0);
  lane->express = NO_STREAM;
  lane->bias += MOST_AHEAD;
  lane->launched = atomic_load(lane->completed);
  return true;
}

static void take_express_stream(GraphLane *lane) {
  CufftService *service = lane->service;
  // Jobs must stay in order, so the stream changes only between them.
  if (lane->most_ahead && service->can_wait && lane->launched == atomic_load(lane->completed))
    lane->express =
        express_take(&service->express, lane->doorbell, lane->completed, lane->period_ns);
}

static uint32_t jobs_within_horizon(const GraphLane *lane, int64_t now) {
  if (lane->express == NO_STREAM)
    return 0;
  return (uint32_t)MIN((now - lane->rung_at + HORIZON_NS) / lane->period_ns, lane->most_ahead);
}

/// Returns how long the lane can be left alone, unless it wakes the service.
static int64_t serve_lane(GraphLane *lane, int64_t now) {
  const Gpu *gpu = lane->service->gpu;
  if (lane->express != NO_STREAM && (lane->is_leaving || gpu->fault))
    express_let_go(&lane->service->express, lane->doorbell);
  // The bell is read first: if it has been moved on to let graphs go, `cancel` shows it.
  const uint32_t submitted = atomic_load(&lane->doorbell->bell) - lane->bias;
  if (gpu->fault)
    return IDLE_SLEEP_NS;
  if (atomic_load(&lane->doorbell->cancel))
    return finish_release(lane) ? 0 : RELEASE_POLL_NS;
  if (lane->is_leaving)
    return IDLE_SLEEP_NS;

  const bool was_rung = submitted != lane->submitted;
  lane->submitted = submitted;
  if (was_rung)
    lane->rung_at = now;
  if (was_rung && lane->express == NO_STREAM)
    take_express_stream(lane);
  launch_until(lane, submitted + jobs_within_horizon(lane, now));

  // Calls that come faster than the clock use the queue up before the next tick.
  const uint32_t wake_at = lane->launched + 1 - (lane->launched - submitted) / 4 + lane->bias;
  atomic_store(&lane->wake_at, wake_at);
  if (!is_before(atomic_load(&lane->doorbell->bell), wake_at))
    return 0;
  if (lane->express != NO_STREAM)
    return TICK_NS;
  return lane->launched != atomic_load(lane->completed) ? HEALTH_CHECK_NS : IDLE_SLEEP_NS;
}

static void *serve(void *context) {
  CufftService *service = context;
  Gpu *gpu = service->gpu;
  gpu_enter(gpu->index);
  gpu_serve_promptly();
  int64_t check_at = 0;
  pthread_mutex_lock(&service->lock);
  for (uint32_t turn = 1; !service->is_closing; turn++) {
    const int64_t now = clock_now();
    if (now > check_at) {
      // An error in a kernel shows in any later call, and there may be none.
      const cudaError_t error = cudaStreamQuery(gpu->plain[0]);
      gpu_check(gpu, error == cudaErrorNotReady ? cudaSuccess : error);
      check_at = now + HEALTH_CHECK_NS;
    }
    int64_t sleep = IDLE_SLEEP_NS;
    for (GraphLane *lane = service->lanes; lane; lane = lane->next) {
      const int64_t left_alone = serve_lane(lane, now);
      sleep = MIN(sleep, left_alone);
    }
    pthread_mutex_unlock(&service->lock);
    // A real-time thread that never sleeps gets its process killed.
    if (turn % TURNS_BETWEEN_NAPS == 0)
      clock_nap(NS_PER_US);
    if (sleep)
      wakeup_wait(&service->wakeup, sleep);
    pthread_mutex_lock(&service->lock);
  }
  pthread_mutex_unlock(&service->lock);
  return NULL;
}

PinfoldStatus cufft_open(Gpu *gpu, void **made, PinfoldError *why) {
  PinfoldStatus status = cufft_prepare(gpu, why);
  if (!status)
    status = graphs_prepare(gpu, why);
  if (status)
    return status;
  CufftService *service = calloc(1, sizeof *service);
  if (!service)
    return FAIL_NO_MEMORY(why);
  service->gpu = gpu;
  service->wait_for_value = (CUresult(*)(CUstream, CUdeviceptr, cuuint32_t,
                                         unsigned))gpu_driver_function("cuStreamWaitValue32_v2");
  service->can_wait = service->wait_for_value != NULL;

  thread_init_shared_lock(&service->lock);
  const bool is_watched = express_start(&service->express);

  if (is_watched)
    service->has_thread = thread_start(&service->thread, "pinfold-graphs", serve, service);
  if (!service->has_thread)
    status = FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
  if (status)
    cufft_close(service);
  else
    *made = service;
  return status;
}

bool cufft_close(void *context) {
  CufftService *service = context;
  const Gpu *gpu = service->gpu;
  if (service->has_thread) {
    pthread_mutex_lock(&service->lock);
    service->is_closing = true;
    pthread_mutex_unlock(&service->lock);
    wakeup_post(&service->wakeup);
    pthread_join(service->thread, NULL);
    service->has_thread = false;
  }
  for (int s = 0; s < EXPRESS_STREAMS + PLAIN_STREAMS; s++)
    if (!gpu_falls_idle(gpu,
                        s < EXPRESS_STREAMS ? gpu->express[s] : gpu->plain[s - EXPRESS_STREAMS]))
      return false;
  express_stop(&service->express);

  pthread_mutex_destroy(&service->lock);
  free(service);
  return true;
}

void cufft_add_lane(GraphLane *lane) {
  CufftService *service = lane->service;
  lane->launched = lane->submitted = atomic_load(&lane->doorbell->bell);
  lane->wake_at = lane->launched + 1;
  lane->express = NO_STREAM;
  pthread_mutex_lock(&service->lock);
  GraphLane **link = &service->lanes;
  while (*link && (*link)->slack_ns <= lane->slack_ns)
    link = &(*link)->next;
  lane->next = *link;
  *link = lane;
  pthread_mutex_unlock(&service->lock);
}

bool cufft_lane_is_done(GraphLane *lane) {
  CufftService *service = lane->service;
  pthread_mutex_lock(&service->lock);
  lane->is_leaving = true;
  const bool is_done = lane->express == NO_STREAM && lane->launched == atomic_load(lane->completed);
  pthread_mutex_unlock(&service->lock);
  if (!is_done)
    wakeup_post(&service->wakeup);
  return is_done;
}

void cufft_remove_lane(GraphLane *lane) {
  CufftService *service = lane->service;
  pthread_mutex_lock(&service->lock);
  if (lane->express != NO_STREAM) {
    express_let_go(&service->express, lane->doorbell);
    express_return(&service->express, lane->express);
  }
  GraphLane **link = &service->lanes;
  while (*link != lane)
    link = &(*link)->next;
  *link = lane->next;
  pthread_mutex_unlock(&service->lock);
}
