// SPDX-License-Identifier: ISC
// A stage on cuFFT. Each lane has rings whose slots are whole windows, which cuFFT reads and writes
// in place, and a graph for each slot.
#include "base/clock.h"
#include "base/numbers.h"
#include "cuda/cufft_plans.h"
#include "cuda/cufft_service.h"
#include "cuda/graphs.h"
#include "cuda/pools.h"
#include "cuda/stage.h"
#include "cuda/upload.h"

#include <stdlib.h>

typedef struct {
  GraphLane queue; ///< First, as cufft_notify takes the context for one.
  GpuStage *stage;
  const Lane *lane;
  const GpuLevel *level;
  uint32_t captured; ///< The slot whose graph is made next.
  bool is_served;
  bool copies; ///< The benchmark's baseline.

  Progress *progress; ///< The start of one block of device memory, which has the rest too.
  void *fresh_spectra, *work;
  float *copied_in, *copied_out;
} CufftLane;

typedef struct {
  GpuStage base;
  CufftLane lanes[PINFOLD_MAX_LEVELS];
} CufftStage;

static uint32_t padded(uint32_t channels) {
  return (uint32_t)round_up(channels, cufft_batch(channels));
}

static size_t window_bytes(const SpectraTable *table, uint32_t channels) {
  return 2 * sizeof(float) * table->level.partition * channels;
}

/// The ring's frames are the second halves of its windows.
static Ring take_windows(Arena *arena, const SpectraTable *table, uint32_t slots,
                         uint32_t channels) {
  const size_t size = table->level.partition;
  float *windows = arena_take(arena, slots * window_bytes(table, padded(channels)));
  return (Ring){windows ? windows + size : NULL, (uint32_t)size, slots, 2 * size * padded(channels),
                2 * size};
}

static float *windows_of(const Ring *ring, uint32_t slot) {
  return ring->samples + slot * ring->slot_stride - ring->slot_frames;
}

static void lay_out(GpuStage *base, Arena *arena) {
  CufftStage *stage = (CufftStage *)base;
  for (uint32_t l = 0; l < base->lane_count; l++) {
    stage->lanes[l].queue.doorbell = arena_take(arena, sizeof(Doorbell));
    base->lanes[l].completed = stage->lanes[l].queue.completed =
        arena_take(arena, sizeof(uint32_t));
  }
  base->counter_bytes = arena->used;
  for (uint32_t l = 0; l < base->lane_count; l++) {
    Lane *lane = &base->lanes[l];
    const SpectraTable *table = lane->table;
    const uint32_t slots = stage->lanes[l].queue.graph_count;
    base->inlets[l] = (Inlet){take_windows(arena, table, slots, table->input_count),
                              table->input_count, table->inputs, true};
    lane->inlet = &base->inlets[l];
    lane->output = take_windows(arena, table, slots, table->output_count);
  }
}

static void lay_out_on_device(CufftLane *lane, Arena *arena) {
  const SpectraTable *table = lane->lane->table;
  const uint32_t size = table->level.partition;
  const Gpu *gpu = lane->stage->gpu;
  // The filter's spectra pass through the same buffers, a large batch at a time.
  const size_t work_bytes =
      MAX(cufft_work_bytes(gpu, size, 1), cufft_work_bytes(gpu, size, UPLOAD_BATCH));
  const size_t fresh = MAX(padded(table->input_count), UPLOAD_BATCH);
  lane->progress = arena_take(arena, sizeof *lane->progress);
  lane->fresh_spectra = arena_take(arena, fresh * cufft_stride(size) * QUAD_BYTES);
  lane->work = arena_take(arena, work_bytes);
  if (lane->copies) {
    lane->copied_in = arena_take(arena, window_bytes(table, padded(table->input_count)));
    lane->copied_out = arena_take(arena, window_bytes(table, padded(table->output_count)));
  }
}

static cudaError_t transform_filter(void *context, const float *taps, SpectraTarget target) {
  const CufftLane *lane = context;
  const Gpu *gpu = lane->stage->gpu;
  const uint32_t size = 1U << target.shift;
  cudaError_t error = cudaSuccess;
  for (size_t done = 0; !error && done < target.count; done += UPLOAD_BATCH) {
    const CufftBatch batch = {size, UPLOAD_BATCH, (float *)taps + done * 2 * size,
                              lane->fresh_spectra, lane->work};
    SpectraTarget part = target;
    part.first = (char *)target.first + (done * QUAD_BYTES << target.tile_shift);
    part.count = (uint32_t)MIN(target.count - done, UPLOAD_BATCH);
    error = cufft_forward(gpu, &batch, gpu->chores);
    if (!error)
      error = launch_store_filter(lane->fresh_spectra, cufft_stride(size), part, gpu->chores);
  }
  return error;
}

static cudaError_t queue_job(void *context, cudaStream_t stream) {
  const CufftLane *lane = context;
  const Gpu *gpu = lane->stage->gpu;
  const LevelSpectra *level = &lane->level->spectra;
  const uint32_t size = 1U << level->shift;
  const bool has_delay_line = level->depth > 1;
  const CufftBatch in = {size, level->inputs,
                         lane->copies ? lane->copied_in
                                      : windows_of(&lane->lane->inlet->ring, lane->captured),
                         has_delay_line ? lane->fresh_spectra : level->delay_line, lane->work};
  const CufftBatch out = {size, level->outputs,
                          lane->copies ? lane->copied_out
                                       : windows_of(&lane->lane->output, lane->captured),
                          level->sums, lane->work};
  const uint32_t *cancel =
      lane->copies ? &lane->progress->cancelled : (uint32_t *)&lane->queue.doorbell->cancel;

  cudaError_t error = cufft_forward(gpu, &in, stream);
  if (!error && has_delay_line)
    error = launch_store_input(lane->fresh_spectra, *level, lane->progress, stream);
  if (!error)
    error = launch_multiply(*level, lane->progress, cancel,
                            lane->level->fills_bus ? BUS_BLOCKS : UINT32_MAX, stream);
  if (!error)
    error = cufft_inverse(gpu, &out, stream);
  if (!error && !lane->copies)
    error = launch_commit(lane->progress, level->depth, (uint32_t *)lane->queue.completed, stream);
  return error;
}

/// The baseline's head, done the conventional way on the calling thread.
static void copy_and_synchronise(Lane *lane) {
  const CufftLane *own = lane->context;
  Gpu *gpu = own->stage->gpu;
  cudaStream_t stream = gpu->plain[0];
  const SpectraTable *table = lane->table;
  if (gpu_check(gpu, cudaSetDevice((int)gpu->index)) &&
      gpu_check(gpu, cudaMemcpyAsync(own->copied_in, windows_of(&lane->inlet->ring, 0),
                                     window_bytes(table, table->input_count),
                                     cudaMemcpyHostToDevice, stream)) &&
      gpu_check(gpu, cudaGraphLaunch(own->queue.graphs[0], stream)) &&
      gpu_check(gpu, cudaMemcpyAsync(windows_of(&lane->output, 0), own->copied_out,
                                     window_bytes(table, table->output_count),
                                     cudaMemcpyDeviceToHost, stream)) &&
      gpu_check(gpu, cudaStreamSynchronize(stream)))
    atomic_store((_Atomic uint32_t *)lane->completed, atomic_load(lane->submitted));
}

static void plan_lane(CufftStage *stage, uint32_t l, const StageRequest *request) {
  const PinfoldLevel *level = &request->tables[l].level;
  const uint32_t period =
      level->in_call ? MIN(level->partition, request->settings->block) : level->partition;
  const int64_t period_ns = period * NS_PER_S / request->rate;
  const bool is_pressed = l == 0 || request->tables[l - 1].level.in_call;
  const uint32_t ahead = is_pressed ? cufft_most_ahead(period_ns) : 0;
  // A graph that is let go writes its slot too, so that must not be one that is still to be read.
  const uint32_t slots =
      level->in_call ? 1 : power_of_two_from(level->offset / level->partition + 2 + ahead);
  stage->lanes[l] =
      (CufftLane){.queue = {.service = stage->base.service,
                            .graph_count = slots,
                            .most_ahead = ahead,
                            .period_ns = period_ns,
                            .slack_ns = level->slack * NS_PER_S / request->rate},
                  .stage = &stage->base,
                  .lane = &stage->base.lanes[l],
                  .level = &stage->base.levels[l],
                  .copies = level->in_call && level->executor == PINFOLD_BACKEND_BASELINE};
}

static PinfoldStatus make_graphs(CufftLane *lane, PinfoldError *why) {
  GraphLane *queue = &lane->queue;
  queue->graphs = calloc(queue->graph_count, sizeof(cudaGraphExec_t));
  if (!queue->graphs)
    return FAIL_NO_MEMORY(why);
  cudaError_t error = cudaSuccess;
  for (; !error && lane->captured < queue->graph_count; lane->captured++)
    error = graph_make(lane->stage->gpu, queue_job, lane, &queue->graphs[lane->captured]);
  return gpu_status(error, "cannot make a graph", why);
}

static PinfoldStatus build_lane(CufftStage *stage, uint32_t l, size_t *budget, PinfoldError *why) {
  CufftLane *own = &stage->lanes[l];
  Lane *lane = &stage->base.lanes[l];
  const SpectraTable *table = lane->table;
  lane->submitted = &own->queue.doorbell->bell;
  lane->notify = own->copies ? copy_and_synchronise : cufft_notify;
  lane->context = own;

  Arena arena = {NULL, 0};
  lay_out_on_device(own, &arena);
  PinfoldStatus status =
      device_alloc_zeroed(stage->base.gpu, arena.used, (void **)&arena.base, why);
  arena.used = 0;
  lay_out_on_device(own, &arena);
  const LevelFormat format = {cufft_stride(table->level.partition), level_tile_shift(table),
                              UPLOAD_BATCH};
  const Transformer transformer = {2, transform_filter, own};
  if (!status)
    status = level_init(&stage->base.levels[l], stage->base.gpu, table, format, &transformer,
                        budget, why);
  return status ? status : make_graphs(own, why);
}

static PinfoldStatus build(GpuStage *base, const StageRequest *request, size_t budget,
                           PinfoldError *why) {
  CufftStage *stage = (CufftStage *)base;
  for (uint32_t l = 0; l < base->lane_count; l++)
    plan_lane(stage, l, request);
  PinfoldStatus status = stage_make_rings(base, lay_out, why);
  for (uint32_t l = 0; !status && l < base->lane_count; l++)
    status = build_lane(stage, l, &budget, why);
  return status;
}

static PinfoldStatus start(GpuStage *base, const uint64_t *first_jobs, PinfoldError *why) {
  for (uint32_t l = 0; l < base->lane_count; l++) {
    CufftLane *own = &((CufftStage *)base)->lanes[l];
    Lane *lane = &base->lanes[l];
    const Progress progress = {.job = first_jobs[l], .first_audible = lane->first_audible};
    const PinfoldStatus status =
        upload_bytes(base->gpu, own->progress, &progress, sizeof progress, why);
    if (status)
      return status;
    atomic_store(lane->submitted, (uint32_t)first_jobs[l]);
    atomic_store((_Atomic uint32_t *)lane->completed, (uint32_t)first_jobs[l]);
    own->is_served = !own->copies;
    if (own->is_served)
      cufft_add_lane(&own->queue);
  }
  return PINFOLD_OK;
}

static bool has_let_go(GpuStage *base) {
  CufftLane *lanes = ((CufftStage *)base)->lanes;
  bool all_done = true;
  for (CufftLane *lane = lanes; lane < lanes + base->lane_count; lane++)
    if (lane->is_served && !cufft_lane_is_done(&lane->queue))
      all_done = false;
  return all_done;
}

static void detach(GpuStage *base) {
  CufftLane *lanes = ((CufftStage *)base)->lanes;
  for (CufftLane *lane = lanes; lane < lanes + base->lane_count; lane++)
    if (lane->is_served)
      cufft_remove_lane(&lane->queue);
}

static void release(GpuStage *base) {
  CufftLane *lanes = ((CufftStage *)base)->lanes;
  for (CufftLane *lane = lanes; lane < lanes + base->lane_count; lane++) {
    for (uint32_t g = 0; g < lane->captured; g++)
      if (lane->queue.graphs[g])
        (void)cudaGraphExecDestroy(lane->queue.graphs[g]);
    free((void *)lane->queue.graphs);
    device_free(base->gpu, lane->progress);
  }
}

const GpuExecutor cufft_executor = {.backend = PINFOLD_BACKEND_CUFFT,
                                    .stage_bytes = sizeof(CufftStage),
                                    .open = cufft_open,
                                    .close = cufft_close,
                                    .build = build,
                                    .start = start,
                                    .has_let_go = has_let_go,
                                    .detach = detach,
                                    .release = release};
