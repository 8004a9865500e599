// SPDX-License-Identifier: ISC
#include "cuda/cufft_service.h"

#include "base/thread.h"
#include "cuda/graphs.h"

#include <stdlib.h>
#include <string.h>

#define HEALTH_CHECK_NS (50 * NS_PER_MS)
#define IDLE_SLEEP_NS (3600 * NS_PER_S)
#define MOST_SOLO_SLACK_NS (4 * NS_PER_MS)
enum { TURNS_BETWEEN_NAPS = 256, MOST_SOLO_LANES = WAIT_STREAMS / 2 };

struct CufftService {
  Batcher batchers[PARTITION_SIZES];
  Alarm alarm;
  Gpu *gpu;
  pthread_t thread;
  BatchGraphs graphs;
  QueueStreams streams;

  pthread_mutex_t lock; ///< For the rest, and for what the batchers and queues keep under it.
  GraphQueue *queues;
  uint32_t solo_lanes;
  bool is_closing;
  bool has_thread;
};

/// Returns when to look again.
static int64_t serve_all(CufftService *service) {
  int64_t next = NEVER;
  const int64_t began = clock_now();
  for (GraphQueue *queue = service->queues; queue; queue = queue->next) {
    const int64_t left_alone = graph_queue_serve(queue, &service->streams, began);
    next = MIN(next, began + left_alone);
  }
  for (uint32_t s = 0; s < service->graphs.size_count && !service->gpu->fault; s++) {
    Batcher *batcher = &service->batchers[s];
    const int64_t again = batcher->lane_count ? batcher_serve(batcher, clock_now()) : NEVER;
    next = MIN(next, again);
  }
  return next;
}

static void *serve(void *context) {
  CufftService *service = context;
  Gpu *gpu = service->gpu;
  gpu_serve(gpu);
  int64_t check_at = 0;
  pthread_mutex_lock(&service->lock);
  for (uint32_t sleepless = 0; !service->is_closing;) {
    service->alarm.looks_at = NEVER;
    const int64_t next = serve_all(service);
    service->alarm.looks_at = next;
    pthread_mutex_unlock(&service->lock);
    if (clock_now() > check_at && !gpu->fault) {
      // An error in a kernel shows in any later call, and there may be none.
      const cudaError_t error = cudaStreamQuery(gpu->plain[0]);
      gpu_check(gpu, error == cudaErrorNotReady ? cudaSuccess : error);
      check_at = clock_now() + HEALTH_CHECK_NS;
    }
    const int64_t now = clock_now();
    if (next > now)
      wakeup_wait(&service->alarm.wakeup, MIN(next - now, IDLE_SLEEP_NS));
    // A real-time thread that never sleeps gets its process killed.
    sleepless = clock_now() - now > HEALTH_CHECK_NS / 1000 ? 0 : sleepless + 1;
    if (sleepless % TURNS_BETWEEN_NAPS == TURNS_BETWEEN_NAPS - 1)
      clock_nap(20 * NS_PER_US);
    pthread_mutex_lock(&service->lock);
  }
  pthread_mutex_unlock(&service->lock);
  return NULL;
}

static PinfoldStatus open_service(Gpu *gpu, void **made, PinfoldError *why) {
  PinfoldStatus status = cufft_prepare(gpu, why);
  if (!status)
    status = graphs_prepare(gpu, why);
  if (status)
    return status;
  CufftService *service = *made = aligned_alloc(_Alignof(CufftService), sizeof *service);
  if (!service)
    return FAIL_NO_MEMORY(why);
  memset(service, 0, sizeof *service);
  service->gpu = service->streams.gpu = gpu;
  service->streams.can_wait = gpu->has_spare_queues;
  service->alarm.looks_at = NEVER;
  for (uint32_t s = 0; s < PARTITION_SIZES; s++) {
    Batcher *batcher = &service->batchers[s];
    batcher->due_at = NEVER;
    batcher->alarm = &service->alarm;
    batcher->gpu = gpu;
    batcher->graphs = &service->graphs.sizes[s];
  }
  thread_init_shared_lock(&service->lock);
  const bool is_watched = wait_streams_start(&service->streams.waits);
  status = batch_graphs_init(&service->graphs, gpu, why);
  if (status)
    return status;
  service->has_thread =
      is_watched && thread_start(&service->thread, "pinfold-graphs", serve, service);
  return service->has_thread ? PINFOLD_OK : FAIL(why, PINFOLD_NO_MEMORY, "cannot start a thread");
}

static bool close_service(void *context) {
  CufftService *service = context;
  Gpu *gpu = service->gpu;
  if (service->has_thread) {
    pthread_mutex_lock(&service->lock);
    service->is_closing = true;
    pthread_mutex_unlock(&service->lock);
    wakeup_post(&service->alarm.wakeup);
    pthread_join(service->thread, NULL);
    service->has_thread = false;
  }
  for (int s = 0; s < WAIT_STREAMS + PLAIN_STREAMS; s++)
    if (!gpu_falls_idle(gpu, s < WAIT_STREAMS ? gpu->waiting[s] : gpu->plain[s - WAIT_STREAMS]))
      return false;
  wait_streams_stop(&service->streams.waits);
  batch_graphs_free(&service->graphs);
  pthread_mutex_destroy(&service->lock);
  free(service);
  return true;
}

const GpuService cufft_service = {PINFOLD_BACKEND_CUFFT, open_service, close_service};

static Batcher *batcher_of(CufftService *service, const BatchLane *lane) {
  return &service->batchers[lane->job.line.shift - log2_of(SMALLEST_PARTITION)];
}

PinfoldStatus cufft_add_lane(CufftService *service, BatchLane *lane, int64_t period_ns,
                             int64_t slack_ns, Lane *face, PinfoldError *why) {
  face->notify = batcher_notify;
  face->context = batcher_of(service, lane);
  pthread_mutex_lock(&service->lock);
  face->submitted = batcher_add(face->context, lane, period_ns, slack_ns);
  pthread_mutex_unlock(&service->lock);
  return face->submitted
             ? PINFOLD_OK
             : FAIL(why, PINFOLD_NO_MEMORY, "too many instances use the cufft back end");
}

void cufft_remove_lane(CufftService *service, const BatchLane *lane) {
  pthread_mutex_lock(&service->lock);
  batcher_remove(batcher_of(service, lane), lane);
  pthread_mutex_unlock(&service->lock);
}

void cufft_add_queue(CufftService *service, GraphQueue *queue, Lane *face) {
  queue->doorbell->bell = queue->launched = queue->submitted = FIRST_JOB;
  queue->wake_at = FIRST_JOB + 1;
  queue->wakeup = &service->alarm.wakeup;
  queue->stream = NO_STREAM;
  face->submitted = &queue->doorbell->bell;
  face->notify = graph_queue_notify;
  face->context = queue;
  pthread_mutex_lock(&service->lock);
  queue->next = service->queues;
  service->queues = queue;
  pthread_mutex_unlock(&service->lock);
}

typedef struct {
  CufftService *service;
  GraphQueue *queue;
  uint32_t launched, bias; ///< When the wait began.
} Waiting;

static bool has_moved_on(void *context) {
  const Waiting *waiting = context;
  const GraphQueue *queue = waiting->queue;
  pthread_mutex_lock(&waiting->service->lock);
  const bool has =
      queue->bias != waiting->bias || (int32_t)(*queue->completed - waiting->launched) >= 0;
  pthread_mutex_unlock(&waiting->service->lock);
  return has;
}

bool cufft_outlast_queue(CufftService *service, GraphQueue *queue) {
  pthread_mutex_lock(&service->lock);
  Waiting waiting = {service, queue, queue->launched, queue->bias};
  pthread_mutex_unlock(&service->lock);
  return gpu_await(service->gpu, has_moved_on, &waiting);
}

static bool has_left_its_stream(void *context) {
  const Waiting *leaving = context;
  pthread_mutex_lock(&leaving->service->lock);
  leaving->queue->is_leaving = true;
  const bool has_left = leaving->queue->stream == NO_STREAM;
  pthread_mutex_unlock(&leaving->service->lock);
  wakeup_post(&leaving->service->alarm.wakeup);
  return has_left || leaving->service->gpu->fault;
}

void cufft_remove_queue(CufftService *service, GraphQueue *queue) {
  (void)gpu_await(service->gpu, has_left_its_stream,
                  &(Waiting){.service = service, .queue = queue});
  pthread_mutex_lock(&service->lock);
  if (queue->stream != NO_STREAM) {
    wait_streams_let_go(&service->streams.waits, queue->doorbell);
    wait_streams_return(&service->streams.waits, queue->stream);
  }
  GraphQueue **link = &service->queues;
  while (*link != queue)
    link = &(*link)->next;
  *link = queue->next;
  pthread_mutex_unlock(&service->lock);
}

bool cufft_take_solo(CufftService *service, int64_t slack_ns) {
  pthread_mutex_lock(&service->lock);
  const bool may = slack_ns < MOST_SOLO_SLACK_NS && service->streams.can_wait &&
                   service->solo_lanes < MOST_SOLO_LANES;
  service->solo_lanes += may;
  pthread_mutex_unlock(&service->lock);
  return may;
}

void cufft_return_solo(CufftService *service) {
  pthread_mutex_lock(&service->lock);
  service->solo_lanes--;
  pthread_mutex_unlock(&service->lock);
}
