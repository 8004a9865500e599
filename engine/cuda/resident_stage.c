// SPDX-License-Identifier: ISC
// A stage on the resident kernel. Its lanes share one input ring, and a head has its own.
#include "base/numbers.h"
#include "cuda/pools.h"
#include "cuda/resident_service.h"
#include "cuda/stage.h"
#include "cuda/upload.h"

// Up to here one thread block is done sooner than several could be told.
#define MOST_SOLO_BYTES ((size_t)512 << 10)
enum { MOST_SOLO_BINS = 4096, LEAST_BATCH_BINS = 512, MOST_SOON_SLACK = 256 };

typedef struct {
  GpuStage base;
  uint32_t inputs, block;
  Slot slots[PINFOLD_MAX_LEVELS];
  uint32_t biases[PINFOLD_MAX_LEVELS]; ///< A slot's bell runs on from its earlier lanes.
  bool is_started;
  uint32_t *input_channels; ///< On the device: PINFOLD_MAX_CHANNELS for each lane.
} ResidentStage;

static bool is_quick(const GpuStage *stage, const SpectraTable *table) {
  const size_t spectra = table->input_count + table->output_count + table->products;
  return table->level.in_call && table->products <= QUICK_PRODUCTS &&
         spectra * table->level.partition <= stage->gpu->resident_grid.bins;
}

static Ring take_ring(Arena *arena, uint32_t slot_frames, uint32_t slots, uint32_t channels) {
  const size_t slot_stride = (size_t)channels * slot_frames;
  return (Ring){arena_take(arena, slots * slot_stride * sizeof(float)), slot_frames, slots,
                slot_stride, slot_frames};
}

static Inlet take_head_inlet(Arena *arena, const SpectraTable *table) {
  const uint32_t size = table->level.partition;
  Ring ring = take_ring(arena, 2 * size, 1, table->input_count);
  ring.samples = ring.samples ? ring.samples + size : NULL;
  ring.slot_frames = size;
  return (Inlet){ring, table->input_count, table->inputs, true};
}

/// Slots as short as a call, so that the audio thread reads all its channels from one stretch.
static Ring take_output(Arena *arena, const SpectraTable *table, uint32_t block) {
  const PinfoldLevel *level = &table->level;
  if (level->in_call)
    return take_ring(arena, level->partition, 1, table->output_count);
  const uint32_t frames = MIN(power_of_two_from(MAX(block, SMALLEST_PARTITION)), level->partition);
  return take_ring(arena, frames, lane_output_blocks(level) * (level->partition / frames),
                   table->output_count);
}

static void lay_out(GpuStage *stage, Arena *arena) {
  // The lanes' counters share a line, so that the audio thread misses its cache once for all.
  _Atomic uint32_t *head_counter = arena_take(arena, sizeof *head_counter);
  _Atomic uint32_t *counters = arena_take(arena, PINFOLD_MAX_LEVELS * sizeof *counters);
  stage->counter_bytes = arena->used;
  const PinfoldLevel *last = &stage->lanes[stage->lane_count - 1].table->level;
  const Inlet *shared = NULL;
  for (uint32_t l = 0; l < stage->lane_count; l++) {
    Lane *lane = &stage->lanes[l];
    const PinfoldLevel *level = &lane->table->level;
    if (level->in_call) {
      stage->inlets[l] = take_head_inlet(arena, lane->table);
    } else if (!shared) {
      // Room for the longest job's two blocks, and for what comes in until its result is due.
      const uint32_t frames = power_of_two_from(2 * last->partition + 2 * last->slack);
      const uint32_t inputs = ((ResidentStage *)stage)->inputs;
      stage->inlets[l] =
          (Inlet){.ring = take_ring(arena, level->partition, frames / level->partition, inputs),
                  .channel_count = inputs};
      shared = &stage->inlets[l];
    }
    lane->inlet = level->in_call ? &stage->inlets[l] : shared;
    lane->completed = level->in_call || !counters ? head_counter : counters + l;
    lane->output = take_output(arena, lane->table, ((ResidentStage *)stage)->block);
  }
}

static cudaError_t transform(void *context, const float *taps, SpectraTarget target) {
  const Gpu *gpu = context;
  return launch_transform_filter(taps, target, gpu->spare_grid, gpu->chores);
}

/// A lane that uses only some inputs needs their places in the shared ring.
static bool picks_inputs(const ResidentStage *stage, const SpectraTable *table) {
  return !table->level.in_call && table->input_count < stage->inputs;
}

static PinfoldStatus send_input_channels(ResidentStage *stage, uint32_t lane, PinfoldError *why) {
  const SpectraTable *table = stage->base.lanes[lane].table;
  const size_t bytes = sizeof(uint32_t) * PINFOLD_MAX_CHANNELS * PINFOLD_MAX_LEVELS;
  const PinfoldStatus status =
      stage->input_channels
          ? PINFOLD_OK
          : device_alloc(stage->base.gpu, bytes, (void **)&stage->input_channels, why);
  return status ? status
                : upload_bytes(stage->base.gpu, stage->input_channels + lane * PINFOLD_MAX_CHANNELS,
                               table->inputs, table->input_count * sizeof *table->inputs, why);
}

static PinfoldStatus build(GpuStage *base, const StageRequest *request, size_t budget,
                           PinfoldError *why) {
  ResidentStage *stage = (ResidentStage *)base;
  stage->inputs = request->inputs;
  stage->block = request->settings->block;
  const Transformer transformer = {1, transform, base->gpu};
  PinfoldStatus status = stage_make_rings(base, lay_out, why);
  for (uint32_t l = 0; !status && l < base->lane_count; l++) {
    const SpectraTable *table = base->lanes[l].table;
    const bool quick = is_quick(base, table);
    const uint32_t quads = table->level.partition / 2;
    const LevelFormat format = {quads, quick ? log2_of(quads) : level_tile_shift(table), 1};
    status = level_init(&base->levels[l], base->gpu, table, format, &transformer, &budget, why);
    if (!status && picks_inputs(stage, table))
      status = send_input_channels(stage, l, why);
    if (!status)
      status = resident_take_slot(base->service, quick ? TABLE_QUICK : TABLE_SCHEDULED,
                                  &stage->slots[l], why);
    if (!status) {
      base->lanes[l].submitted = resident_bell(base->service, stage->slots[l]);
      base->lanes[l].notify = resident_notify;
      base->lanes[l].context = base->service;
    }
  }
  return status;
}

static MappedRing mapped_ring(const Ring *ring) {
  return (MappedRing){ring->samples, log2_of(ring->slot_frames), ring->slots - 1,
                      (uint32_t)ring->slot_stride, (uint32_t)ring->channel_stride};
}

/// The shorter the slack, the more urgent.
static uint8_t urgency_of(const PinfoldLevel *level) {
  if (level->in_call)
    return URGENCY_HEAD;
  const uint32_t slack = power_of_two_from(MAX(level->slack, SMALLEST_PARTITION));
  return (uint8_t)(URGENCY_SOON + log2_of(MOST_SOON_SLACK) - log2_of(slack));
}

static ResidentLane describe(const ResidentStage *stage, uint32_t l, uint64_t first_job) {
  const Lane *lane = &stage->base.lanes[l];
  const SpectraTable *table = lane->table;
  const uint32_t size = table->level.partition;
  const bool is_solo = table->products * size * BIN_BYTES <= MOST_SOLO_BYTES &&
                       (table->input_count + table->output_count) * size <= MOST_SOLO_BINS;
  ResidentLane described = {
      .spectra = stage->base.levels[l].spectra,
      .input = mapped_ring(&lane->inlet->ring),
      .output = mapped_ring(&lane->output),
      .input_channels =
          picks_inputs(stage, table) ? stage->input_channels + l * PINFOLD_MAX_CHANNELS : NULL,
      .completed = (uint32_t *)lane->completed,
      .progress = {.job = first_job, .first_audible = lane->first_audible},
      .product_count = (uint32_t)table->products,
      .batch = MAX((is_solo ? MOST_SOLO_BINS : LEAST_BATCH_BINS) / size, 1),
      .urgency = stage->base.levels[l].fills_bus ? URGENCY_BUS : urgency_of(&table->level),
      .is_head = table->level.in_call,
      .is_solo = is_solo};
  if (described.is_head) {
    described.input.samples -= size;
    described.input.slot_mask = 1;
    described.input.slot_stride = size;
  }
  return described;
}

static PinfoldStatus start(GpuStage *base, const uint64_t *first_jobs, PinfoldError *why) {
  ResidentStage *stage = (ResidentStage *)base;
  for (uint32_t l = 0; l < base->lane_count; l++) {
    const ResidentLane described = describe(stage, l, first_jobs[l]);
    const PinfoldStatus status = resident_describe(base->service, stage->slots[l], &described, why);
    if (status)
      return status;
    atomic_store((_Atomic uint32_t *)base->lanes[l].completed, (uint32_t)first_jobs[l]);
    stage->biases[l] = atomic_load(base->lanes[l].submitted) - (uint32_t)first_jobs[l];
  }
  stage->is_started = true;
  return resident_refresh(base->service, base->timeout_ns, why);
}

static bool has_let_go(GpuStage *base) {
  const ResidentStage *stage = (ResidentStage *)base;
  for (uint32_t l = 0; stage->is_started && l < base->lane_count; l++)
    if (atomic_load(base->lanes[l].submitted) - stage->biases[l] !=
        atomic_load(base->lanes[l].completed))
      return false;
  return true;
}

static void detach(GpuStage *base) {
  // After a fault, a slot may have jobs left, and must not go to another lane.
  for (uint32_t l = 0; !base->gpu->fault && l < base->lane_count; l++)
    resident_return_slot(base->service, ((ResidentStage *)base)->slots[l]);
}

static void release(GpuStage *base) {
  device_free(base->gpu, ((ResidentStage *)base)->input_channels);
}

const GpuExecutor resident_executor = {.backend = PINFOLD_BACKEND_RESIDENT,
                                       .stage_bytes = sizeof(ResidentStage),
                                       .open = resident_open,
                                       .close = resident_close,
                                       .build = build,
                                       .start = start,
                                       .has_let_go = has_let_go,
                                       .detach = detach,
                                       .release = release};
