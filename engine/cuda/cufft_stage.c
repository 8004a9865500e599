// SPDX-License-Identifier: ISC
#include "cuda/cufft_stage.h"

#include "cuda/graphs.h"

static size_t spectra_bytes(uint32_t partition, uint32_t rows) {
  return round_up((size_t)rows * cufft_stride(partition) * QUAD_BYTES, 256);
}

size_t cufft_filter_scratch_bytes(const Gpu *gpu, uint32_t partition) {
  return spectra_bytes(partition, UPLOAD_BATCH) + cufft_work_bytes(gpu, partition, UPLOAD_BATCH);
}

cudaError_t cufft_transform_filter(Gpu *gpu, const float *taps, SpectraRun run, void *scratch) {
  const uint32_t size = 1U << run.shift;
  cudaError_t error = cudaSuccess;
  for (size_t done = 0; !error && done < run.count; done += UPLOAD_BATCH) {
    const CufftRows rows = {.partition = size,
                            .rows = UPLOAD_BATCH,
                            .count = UPLOAD_BATCH,
                            .windows = (float *)taps + done * 2 * size,
                            .spectra = scratch,
                            .work = (char *)scratch + spectra_bytes(size, UPLOAD_BATCH)};
    SpectraRun part = run;
    part.first = (char *)run.first + done * tile_words(run.format, run.tile_shift) * WORD_BYTES;
    part.count = (uint32_t)MIN(run.count - done, UPLOAD_BATCH);
    error = cufft_forward(gpu, &rows, gpu->setup);
    if (!error)
      error = launch_store_filter(scratch, cufft_stride(size), part, gpu->setup);
  }
  return error;
}

static int64_t duration_of(const GpuStage *base, uint32_t frames) {
  return frames * NS_PER_S / base->rate;
}

static PinfoldStatus make_doorbell(CufftStage *stage, uint32_t l, PinfoldError *why) {
  return mapped_alloc_zeroed(stage->base.gpu, sizeof(Doorbell), (void **)&stage->queues[l].doorbell,
                             why);
}

static PinfoldStatus start_queue(CufftStage *stage, uint32_t l, GraphRecipe recipe, void *context,
                                 uint32_t period, PinfoldError *why) {
  GpuStage *base = &stage->base;
  GraphQueue *queue = &stage->queues[l];
  const cudaError_t error = graph_make(base->gpu, recipe, context, &queue->graph);
  if (error)
    return gpu_status(error, "cannot make a graph", why);
  queue->completed = base->stage.lanes[l].completed;
  queue->period_ns = duration_of(base, period);
  cufft_add_queue(base->service, queue, &base->stage.lanes[l]);
  return PINFOLD_OK;
}

static void lay_out_solo(void *context, Arena *arena) {
  BatchRecipe *solo = context;
  BatchSpace *space = &solo->space;
  const uint32_t size = 1U << space->shift;
  space->solo = arena_take(arena, sizeof(SoloLane));
  space->list = arena_take(arena, offsetof(BatchList, jobs) + sizeof(BatchJob));
  space->windows = arena_take(arena, spectra_bytes(size, space->rows));
  space->spectra = arena_take(arena, spectra_bytes(size, space->rows));
  solo->work = arena_take(arena, cufft_work_bytes(solo->gpu, size, space->rows));
}

static BatchLane describe(const GpuStage *base, uint32_t l) {
  const Lane *face = &base->stage.lanes[l];
  return (BatchLane){.job = {.line = base->lines[l],
                             .input = stage_input_ring(base, l),
                             .completed = (uint32_t *)face->completed},
                     .controls = face->controls,
                     .transitions = face->transitions,
                     .first_audible = face->first_audible,
                     .job_mask = lane_most_jobs(&base->geometries[l]) - 1,
                     .partitions = base->geometries[l].partitions};
}

static PinfoldStatus start_solo(CufftStage *stage, uint32_t l, uint32_t period, PinfoldError *why) {
  Gpu *gpu = stage->base.gpu;
  BatchRecipe *recipe = &stage->solos[l].recipe;
  const BatchLane *lane = &stage->lanes[l];
  const InputSpectra *line = &lane->job.line;
  uint32_t row_class = 0;
  while (cufft_class_rows(row_class) < MAX(line->inputs, sums_of(line)))
    row_class++;
  *recipe = (BatchRecipe){.gpu = gpu,
                          .space = {.shift = line->shift,
                                    .rows = cufft_class_rows(row_class),
                                    .blocks = tiles_of(line, log2_of(WARP_THREADS)),
                                    .kinds = line->bank ? BATCH_BANKS : BATCH_FIXED}};
  PinfoldStatus status = make_doorbell(stage, l, why);
  if (!status)
    status = arena_new(gpu, ON_DEVICE, lay_out_solo, recipe, &stage->solos[l].memory, why);
  if (status)
    return status;
  SoloLane solo = {.job = lane->job,
                   .controls = lane->controls,
                   .transitions = lane->transitions,
                   .first_audible = (const uint64_t *)lane->first_audible,
                   .cancel = (const uint32_t *)&stage->queues[l].doorbell->cancel,
                   .job_mask = lane->job_mask,
                   .partitions = lane->partitions};
  solo.job.next_job = FIRST_JOB;
  status = device_write(gpu, recipe->space.solo, &solo, sizeof solo, why);
  return status ? status : start_queue(stage, l, batch_queue, recipe, period, why);
}

PinfoldStatus cufft_start_lanes(CufftStage *stage, PinfoldError *why) {
  GpuStage *base = &stage->base;
  const uint32_t first = stage_has_head(base);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = first; !status && l < base->lane_count; l++) {
    const LaneGeometry *geometry = &base->geometries[l];
    const int64_t slack_ns = duration_of(base, geometry->slack);
    Lane *face = &base->stage.lanes[l];
    stage->lanes[l] = describe(base, l);
    base->reads_on_host[l] = l > first || !cufft_take_solo(base->service, slack_ns);
    stage->took_solo = stage->took_solo || !base->reads_on_host[l];
    status = base->reads_on_host[l]
                 ? cufft_add_lane(base->service, &stage->lanes[l],
                                  duration_of(base, geometry->partition), slack_ns, face, why)
                 : start_solo(stage, l, geometry->partition, why);
  }
  return status;
}

static PinfoldStatus start_head(CufftStage *stage, PinfoldError *why) {
  GpuStage *base = &stage->base;
  const uint32_t period = MIN(base->geometries[0].partition, base->block);
  // A bank's head cannot set to work before it knows its rows, and so keeps no filter.
  if (base->geometries[0].is_bank) {
    stage->lanes[0] = describe(base, 0);
    return start_solo(stage, 0, period, why);
  }
  PinfoldStatus status = make_doorbell(stage, 0, why);
  if (!status)
    status = cufft_head_init(&stage->head, base, why);
  if (status)
    return status;
  stage->head.job.cancel = (const uint32_t *)&stage->queues[0].doorbell->cancel;
  return start_queue(stage, 0, cufft_head_queue, &stage->head, period, why);
}

static PinfoldStatus start(GpuStage *base, PinfoldError *why) {
  CufftStage *stage = (CufftStage *)base;
  const PinfoldStatus status = stage_has_head(base) ? start_head(stage, why) : PINFOLD_OK;
  return status ? status : cufft_start_lanes(stage, why);
}

static PinfoldStatus admit_targets(GpuStage *base, PinfoldError *why) {
  CufftStage *stage = (CufftStage *)base;
  for (GraphQueue *queue = stage->queues; queue < stage->queues + COUNT_OF(stage->queues); queue++)
    if (queue->completed && !cufft_outlast_queue(base->service, queue))
      return FAIL(why, PINFOLD_DEVICE_FAILED, "%s", base->gpu->fault);
  return PINFOLD_OK;
}

void cufft_stop(GpuStage *base) {
  CufftStage *stage = (CufftStage *)base;
  for (uint32_t l = 0; l < base->lane_count; l++)
    if (base->reads_on_host[l] && base->stage.lanes[l].submitted)
      cufft_remove_lane(base->service, &stage->lanes[l]);
  for (GraphQueue *queue = stage->queues; queue < stage->queues + COUNT_OF(stage->queues);
       queue++) {
    if (queue->completed)
      cufft_remove_queue(base->service, queue);
    graph_free(queue->graph);
    mapped_free(base->gpu, queue->doorbell);
  }
  if (stage->took_solo)
    cufft_return_solo(base->service);
  for (size_t l = 0; l < COUNT_OF(stage->solos); l++)
    device_free(base->gpu, stage->solos[l].memory.base);
  cufft_head_free(&stage->head);
}

const GpuExecutor cufft_executor = {
    .service = &cufft_service,
    .stage_bytes = sizeof(CufftStage),
    .transformer = {2, cufft_transform_filter, cufft_filter_scratch_bytes},
    .stride = cufft_stride,
    .head_rows = cufft_head_rows,
    .start = start,
    .stop = cufft_stop,
    .admit_targets = admit_targets};
