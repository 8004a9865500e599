// SPDX-License-Identifier: ISC
#include "cuda/stage.h"

#include <stdlib.h>

MappedRing mapped_ring(const Ring *ring) {
  return (MappedRing){ring->samples, log2_of(ring->segment_frames), ring->segments - 1,
                      ring->segment_stride, ring->channel_stride};
}

Ring stage_head_ring(const GpuStage *stage) {
  const uint32_t size = stage->geometries[0].partition;
  return (Ring){stage->head_results + size, size, 1, 0, 2 * size};
}

MappedRing stage_input_ring(const GpuStage *stage, uint32_t lane) {
  const uint32_t size = stage->geometries[lane].partition;
  const Ring window = {stage->stage.window, size, 2, size, 2 * size};
  return mapped_ring(stage->geometries[lane].offset ? &stage->stage.input : &window);
}

/// Its segments are as short as a call, so that the audio thread has all channels in one stretch.
static Ring take_ring(const GpuStage *stage, Arena *arena, uint32_t partition, uint32_t frames,
                      uint32_t channels) {
  const uint32_t segment = MIN(power_of_two_from(MAX(stage->block, SMALLEST_PARTITION)), partition);
  return (Ring){arena_take(arena, (size_t)frames * channels * sizeof(float)), segment,
                frames / segment, channels * segment, segment};
}

static void lay_out_head(GpuStage *stage, Arena *arena) {
  const LaneGeometry *head = stage->geometries;
  const size_t block_bytes = head->partition * sizeof(float);
  stage->stage.lanes[0].completed = arena_take(arena, sizeof(uint32_t));
  stage->head_results =
      arena_take(arena, 2 * block_bytes * stage->executor->head_rows(head->output_count));
  stage->stage.lanes[0].controls = arena_take(arena, sizeof(Control));
  stage->stage.window =
      arena_take(arena, 2 * block_bytes * stage->executor->head_rows(head->input_count));
}

static void lay_out_mapped(void *context, Arena *arena) {
  GpuStage *stage = context;
  const uint32_t first = stage_has_head(stage);
  if (first)
    lay_out_head(stage, arena);
  for (uint32_t l = 0; l < stage->lane_count && stage->geometries[l].is_bank; l++) {
    size_t bytes = 0;
    stage->stage.lanes[l].transitions = lane_transitions(&stage->geometries[l], &bytes);
    stage->stage.lanes[l].transitions.first = arena_take(arena, bytes);
  }
  if (first == stage->lane_count)
    return;
  // The lanes' counters share a line, so that the audio thread misses its cache once for all.
  _Atomic uint32_t *counters = arena_take(arena, stage->lane_count * sizeof *counters);
  _Atomic uint64_t *audible = arena_take(arena, stage->lane_count * sizeof *audible);
  for (uint32_t l = first; l < stage->lane_count; l++) {
    Lane *lane = &stage->stage.lanes[l];
    lane->controls = arena_take(arena, lane_most_jobs(&stage->geometries[l]) * sizeof(Control));
    lane->completed = counters ? counters + l : NULL;
    lane->first_audible = audible ? audible + l : NULL;
  }
  // Room for the longest job's two blocks, and for what comes in until its result is due. A bank
  // has more: a job that had to wait for room would look at a later choice.
  const LaneGeometry *last = &stage->geometries[stage->lane_count - 1];
  const uint32_t frames = power_of_two_from(2 * last->partition + 2 * last->slack);
  stage->stage.input = take_ring(stage, arena, stage->geometries[first].partition,
                                 last->is_bank ? 2 * frames : frames, stage->inputs);
}

static void lay_out_bank(GpuStage *stage, uint32_t l, Arena *arena) {
  const LaneGeometry *lane = &stage->geometries[l];
  const size_t length = selection_most_length(lane->partition, lane->input_count);
  const size_t bins = (size_t)lane_sums(lane) * lane->partition;
  InputSpectra *line = &stage->lines[l];
  line->slice_shift = (uint16_t)slice_shift_for(lane);
  line->bank = arena_take(arena, sizeof(BankSpace));
  stage->banks[l].transition = arena_take(arena, length * sizeof(Transition));
  stage->banks[l].slice_sums = arena_take(arena, bins * BIN_BYTES << line->slice_shift);
  stage->banks[l].slices_done = arena_take(arena, bins / 2 / WARP_THREADS * sizeof(uint32_t));
}

static void lay_out_on_device(void *context, Arena *arena) {
  GpuStage *stage = context;
  for (uint32_t l = 0; l < stage->lane_count; l++) {
    const LaneGeometry *lane = &stage->geometries[l];
    const uint32_t stride = stage->executor->stride(lane->partition);
    const uint32_t depth = lane_depth(lane->partition, lane->partitions, lane->offset);
    const size_t spectra =
        lane->offset ? lane->input_count * depth : stage->executor->head_rows(lane->input_count);
    const bool picks_inputs = lane->offset && lane->input_count < stage->inputs;
    stage->lines[l] = (InputSpectra){.shift = log2_of(lane->partition),
                                     .stride = stride,
                                     .depth = (uint16_t)depth,
                                     .inputs = (uint16_t)lane->input_count,
                                     .outputs = (uint16_t)lane->output_count};
    stage->lines[l].delay_line = arena_take(arena, spectra * stride * QUAD_BYTES);
    stage->lines[l].channels = picks_inputs ? arena_take(arena, lane->input_count) : NULL;
    const size_t sums = lane->offset || lane->is_bank
                            ? lane_sums(lane) * stage->executor->keeps_sums
                            : stage->executor->head_rows(lane->output_count);
    stage->lines[l].sums = arena_take(arena, sums * stride * QUAD_BYTES);
    if (lane->is_bank)
      lay_out_bank(stage, l, arena);
  }
}

static PinfoldStatus build(GpuStage *stage, PinfoldError *why) {
  Gpu *gpu = stage->gpu;
  PinfoldStatus status = arena_new(gpu, MAPPED, lay_out_mapped, stage, &stage->mapped, why);
  if (!status)
    status = arena_new(gpu, ON_DEVICE, lay_out_on_device, stage, &stage->on_device, why);
  for (uint32_t l = 0; !status && l < stage->lane_count; l++) {
    atomic_store((_Atomic uint32_t *)stage->stage.lanes[l].completed, FIRST_JOB);
    if (stage->lines[l].channels)
      status = device_write(gpu, (void *)stage->lines[l].channels, stage->geometries[l].inputs,
                            stage->lines[l].inputs, why);
    if (!status && stage->lines[l].bank)
      status =
          device_write(gpu, (void *)stage->lines[l].bank, &stage->banks[l], sizeof(BankSpace), why);
  }
  stage->stage.fault = &gpu->fault;
  stage->stage.lateness = &gpu->lateness;
  stage->stage.mapped_bytes = stage->mapped.used;
  stage->stage.device_bytes = stage->on_device.used;
  return status ? status : stage->executor->start(stage, why);
}

PinfoldStatus gpu_stage_new(const GpuExecutor *executor, const StageRequest *request,
                            GpuStage **stage, PinfoldError *why) {
  GpuStage *made = calloc(1, executor->stage_bytes);
  *stage = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  *made = (GpuStage){.executor = executor,
                     .geometries = request->lanes,
                     .lane_count = request->lane_count,
                     .inputs = request->inputs,
                     .rate = request->rate,
                     .block = request->settings->block};
  PinfoldStatus status =
      context_join(request->settings, executor->service, &made->gpu, &made->service, why);
  if (status)
    free(made);
  else if ((status = build(made, why)))
    gpu_stage_free(made);
  else
    *stage = made;
  return status;
}

void gpu_stage_free(GpuStage *stage) {
  Gpu *gpu = stage->gpu;
  stage->executor->stop(stage);
  device_free(gpu, stage->on_device.base);
  mapped_free(gpu, stage->mapped.base);
  free(stage);
  context_leave(gpu);
}

typedef struct {
  Targets targets;
  const GpuStage *stage;
  Arena mapped;
  Target *on_host, *on_device; ///< One for each lane. The first are mapped, and so outlast a fault.
} GpuTargets;

static void lay_out_results(void *context, Arena *arena) {
  GpuTargets *self = context;
  const GpuStage *stage = self->stage;
  self->on_host = arena_take(arena, stage->lane_count * sizeof(Target));
  for (uint32_t l = 0; l < stage->lane_count; l++) {
    const LaneGeometry *lane = &stage->geometries[l];
    const uint32_t frames = lane_result_blocks(lane->partition, lane->offset) * lane->partition;
    self->targets.lanes[l].results =
        lane->offset ? take_ring(stage, arena, lane->partition, frames, lane->output_count)
                     : stage_head_ring(stage);
  }
}

static PinfoldStatus build_targets(GpuTargets *self, GpuStage *stage, const GpuSpectra *spectra,
                                   PinfoldError *why) {
  const GpuExecutor *executor = stage->executor;
  const size_t bytes = stage->lane_count * sizeof(Target);
  PinfoldStatus status = arena_new(stage->gpu, MAPPED, lay_out_results, self, &self->mapped, why);
  if (!status)
    status = device_alloc(stage->gpu, bytes, (void **)&self->on_device, why);
  if (status)
    return status;
  self->targets.mapped_bytes = self->mapped.used;
  for (uint32_t l = 0; l < stage->lane_count; l++) {
    self->on_host[l] = spectra->levels[l].target;
    self->on_host[l].results = mapped_ring(&self->targets.lanes[l].results);
    self->targets.lanes[l].name = (stage->reads_on_host[l] ? self->on_host : self->on_device) + l;
  }
  status = device_write(stage->gpu, self->on_device, self->on_host, bytes, why);
  return status || !executor->admit_targets ? status : executor->admit_targets(stage, why);
}

PinfoldStatus gpu_targets_new(GpuStage *stage, const GpuSpectra *spectra, Targets **targets,
                              PinfoldError *why) {
  GpuTargets *made = calloc(1, sizeof *made);
  *targets = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->stage = stage;
  const PinfoldStatus status = build_targets(made, stage, spectra, why);
  if (status)
    gpu_targets_free(stage, &made->targets);
  else
    *targets = &made->targets;
  return status;
}

void gpu_targets_free(GpuStage *stage, Targets *targets) {
  GpuTargets *self = (GpuTargets *)targets;
  device_free(stage->gpu, self->on_device);
  mapped_free(stage->gpu, self->mapped.base);
  free(self);
}
