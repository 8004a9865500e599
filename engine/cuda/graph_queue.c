// SPDX-License-Identifier: ISC
#include "cuda/graph_queue.h"

// Graphs are queued this far ahead, which is how long a call such as cudaFree waits for them.
#define HORIZON_NS (16 * NS_PER_MS)
#define TICK_NS (6 * NS_PER_MS)
#define RELEASE_POLL_NS (100 * NS_PER_US)
#define HEALTH_CHECK_NS (50 * NS_PER_MS)
#define IDLE_NS (3600 * NS_PER_S)

static bool is_before(uint32_t a, uint32_t b) {
  return (int32_t)(a - b) < 0;
}

void graph_queue_notify(void *context, int64_t look_by) {
  (void)look_by;
  GraphQueue *queue = context;
  if (!is_before(atomic_load(&queue->doorbell->bell), atomic_load(&queue->wake_at)))
    wakeup_post(queue->wakeup);
}

static cudaStream_t stream_of(const GraphQueue *queue, const Gpu *gpu) {
  return queue->stream == NO_STREAM ? gpu->plain[0] : gpu->waiting[queue->stream];
}

static bool queue_wait(const GraphQueue *queue, QueueStreams *streams) {
  // The wait compares cyclically, so the counters may wrap.
  const CUresult result = driver()->cuStreamWaitValue32_v2(
      stream_of(queue, streams->gpu), (CUdeviceptr)&queue->doorbell->bell,
      queue->launched + 1 + queue->bias, CU_STREAM_WAIT_VALUE_GEQ);
  if (result == CUDA_ERROR_NOT_SUPPORTED)
    streams->can_wait = false;
  else
    gpu_check(streams->gpu, (cudaError_t)result); // The two APIs number their errors alike.
  return result == CUDA_SUCCESS;
}

static void launch_until(GraphQueue *queue, QueueStreams *streams, uint32_t end) {
  Gpu *gpu = streams->gpu;
  for (; is_before(queue->launched, end); queue->launched++)
    if ((!is_before(queue->launched, queue->submitted) && !queue_wait(queue, streams)) ||
        !gpu_check(gpu, cudaGraphLaunch(queue->graph, stream_of(queue, gpu))))
      return;
}

/// Takes the queue off its wait stream once the graphs that were let go have run out.
static bool finish_release(GraphQueue *queue, QueueStreams *streams) {
  const cudaError_t error = cudaStreamQuery(stream_of(queue, streams->gpu));
  if (error == cudaErrorNotReady || !gpu_check(streams->gpu, error))
    return false;
  // Its lock also makes sure that the bell has been moved on.
  wait_streams_return(&streams->waits, queue->stream);
  atomic_store(&queue->doorbell->cancel, 0);
  queue->stream = NO_STREAM;
  queue->bias += MOST_AHEAD;
  queue->launched = atomic_load(queue->completed);
  return true;
}

static uint32_t jobs_within_horizon(const GraphQueue *queue, int64_t now) {
  if (queue->stream == NO_STREAM)
    return 0;
  const int64_t most = MIN(HORIZON_NS / queue->period_ns + 1, MOST_AHEAD);
  return (uint32_t)MIN((now - queue->rung_at + HORIZON_NS) / queue->period_ns, most);
}

int64_t graph_queue_serve(GraphQueue *queue, QueueStreams *streams, int64_t now) {
  const Gpu *gpu = streams->gpu;
  if (queue->stream != NO_STREAM && (queue->is_leaving || gpu->fault))
    wait_streams_let_go(&streams->waits, queue->doorbell);
  // The bell is read first: if it has been moved on to let graphs go, `cancel` shows it.
  const uint32_t submitted = atomic_load(&queue->doorbell->bell) - queue->bias;
  if (gpu->fault)
    return IDLE_NS;
  if (atomic_load(&queue->doorbell->cancel))
    return finish_release(queue, streams) ? 0 : RELEASE_POLL_NS;
  if (queue->is_leaving)
    return IDLE_NS;

  const bool was_rung = submitted != queue->submitted;
  queue->submitted = submitted;
  if (was_rung)
    queue->rung_at = now;
  // Jobs must stay in order, so the stream changes only between them.
  if (was_rung && queue->stream == NO_STREAM && streams->can_wait &&
      queue->launched == atomic_load(queue->completed))
    queue->stream =
        wait_streams_take(&streams->waits, queue->doorbell, queue->completed, queue->period_ns);
  launch_until(queue, streams, submitted + jobs_within_horizon(queue, now));

  // Calls that come faster than the clock use the queue up before the next tick.
  const uint32_t wake_at = queue->launched + 1 - (queue->launched - submitted) / 4 + queue->bias;
  atomic_store(&queue->wake_at, wake_at);
  if (!is_before(atomic_load(&queue->doorbell->bell), wake_at))
    return 0;
  if (queue->stream != NO_STREAM)
    return TICK_NS;
  return queue->launched != atomic_load(queue->completed) ? HEALTH_CHECK_NS : IDLE_NS;
}
