// SPDX-License-Identifier: ISC
#include "cuda/baseline.h"

#include "cuda/cufft_stage.h"
#include "cuda/graphs.h"

typedef struct {
  CufftStage cufft;
  _Atomic uint32_t submitted;
  char *copy; ///< On the device: the control record and the window, as they lie in mapped memory.
  size_t window_at;
  Arena on_device;
  cudaStream_t stream;
  cudaGraphExec_t graph;
} BaselineStage;

static size_t window_bytes(const GpuStage *base, uint32_t channels) {
  return 2 * sizeof(float) * base->geometries[0].partition * channels;
}

/// All that the head would read or write across the bus is on the device.
static void lay_out(void *context, Arena *arena) {
  BaselineStage *stage = context;
  const GpuStage *base = &stage->cufft.base;
  CufftHead *head = &stage->cufft.head;
  stage->window_at = (size_t)((char *)base->stage.window - (char *)base->stage.lanes[0].controls);
  stage->copy = arena_take(arena, stage->window_at);
  head->window = arena_take(arena, window_bytes(base, cufft_head_rows(head->job.line.inputs)));
  head->results = arena_take(arena, window_bytes(base, cufft_head_rows(head->job.line.outputs)));
  head->job.control = (const Control *)stage->copy;
  head->job.cancel = arena_take(arena, QUAD_BYTES);
  head->job.completed = arena_take(arena, sizeof(uint32_t));
}

static void copy_and_synchronise(void *context, int64_t look_by) {
  (void)look_by;
  const BaselineStage *stage = context;
  const GpuStage *base = &stage->cufft.base;
  const LaneGeometry *head = base->geometries;
  const Lane *lane = base->stage.lanes;
  const size_t block_bytes = head->partition * sizeof(float);
  Gpu *gpu = base->gpu;
  const ThreadState previous = gpu_enter(gpu);
  if (gpu_check(gpu, cudaMemcpyAsync(stage->copy, lane->controls,
                                     stage->window_at + window_bytes(base, head->input_count),
                                     cudaMemcpyHostToDevice, stage->stream)) &&
      gpu_check(gpu, cudaGraphLaunch(stage->graph, stage->stream)) &&
      gpu_check(gpu, cudaMemcpy2DAsync(base->head_results + head->partition, 2 * block_bytes,
                                       stage->cufft.head.results + head->partition, 2 * block_bytes,
                                       block_bytes, head->output_count, cudaMemcpyDeviceToHost,
                                       stage->stream)) &&
      gpu_check(gpu, cudaStreamSynchronize(stage->stream)))
    atomic_store((_Atomic uint32_t *)lane->completed, atomic_load(lane->submitted));
  gpu_leave(previous);
}

static PinfoldStatus start_head(BaselineStage *stage, PinfoldError *why) {
  GpuStage *base = &stage->cufft.base;
  if (base->geometries[0].is_bank)
    return FAIL(why, PINFOLD_UNAVAILABLE, "the cudaMemcpy baseline plays no bank");
  PinfoldStatus status = cufft_head_init(&stage->cufft.head, base, why);
  if (!status)
    status = arena_new(base->gpu, ON_DEVICE, lay_out, stage, &stage->on_device, why);
  if (status)
    return status;
  Lane *lane = base->stage.lanes;
  stage->submitted = FIRST_JOB;
  lane->submitted = &stage->submitted;
  lane->notify = copy_and_synchronise;
  lane->context = stage;
  int least = 0;
  int greatest = 0;
  cudaError_t error = cudaDeviceGetStreamPriorityRange(&least, &greatest);
  if (!error)
    error = cudaStreamCreateWithPriority(&stage->stream, cudaStreamNonBlocking, greatest);
  if (!error)
    error = graph_make(base->gpu, cufft_head_queue, &stage->cufft.head, &stage->graph);
  return gpu_status(error, "cannot make a graph", why);
}

static PinfoldStatus start(GpuStage *base, PinfoldError *why) {
  BaselineStage *stage = (BaselineStage *)base;
  const PinfoldStatus status = stage_has_head(base) ? start_head(stage, why) : PINFOLD_OK;
  return status ? status : cufft_start_lanes(&stage->cufft, why);
}

static void stop(GpuStage *base) {
  BaselineStage *stage = (BaselineStage *)base;
  graph_free(stage->graph);
  if (stage->stream) {
    (void)gpu_falls_idle(base->gpu, stage->stream);
    (void)gpu_status(cudaStreamDestroy(stage->stream), "", NULL);
  }
  device_free(base->gpu, stage->on_device.base);
  cufft_stop(base);
}

const GpuExecutor baseline_executor = {
    .service = &cufft_service,
    .stage_bytes = sizeof(BaselineStage),
    .transformer = {2, cufft_transform_filter, cufft_filter_scratch_bytes},
    .stride = cufft_stride,
    .head_rows = cufft_head_rows,
    .start = start,
    .stop = stop};
