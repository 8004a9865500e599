// SPDX-License-Identifier: ISC
#include "cuda/resident_stage.h"

#include "cuda/resident_service.h"

enum { MOST_SOON_SLACK = 256 };

typedef struct {
  GpuStage base;
  Bell bells[PINFOLD_MAX_LEVELS];
  KeptFilter *kept;
} ResidentStage;

static bool is_quick(const GpuStage *stage, const LaneGeometry *lane) {
  const size_t spectra = (size_t)lane->input_count + lane->output_count + lane->head_products;
  return lane->offset == 0 && !lane->is_bank && lane->head_products <= QUICK_PRODUCTS &&
         spectra * lane->partition <= stage->gpu->resident_grid.bins;
}

static uint32_t stride(uint32_t partition) {
  return partition / 2;
}

static uint32_t head_rows(uint32_t channels) {
  return channels;
}

static cudaError_t transform(Gpu *gpu, const float *taps, SpectraRun run, void *scratch) {
  (void)scratch;
  return launch_transform_filter(taps, run, gpu->spare_grid, gpu->setup);
}

/// The shorter the slack, the more urgent.
static uint8_t urgency_of(const LaneGeometry *lane) {
  const uint32_t slack = power_of_two_from(MAX(lane->slack, SMALLEST_PARTITION));
  return (uint8_t)(URGENCY_SOON + log2_of(MOST_SOON_SLACK) - log2_of(slack));
}

static ResidentLane describe(const ResidentStage *stage, uint32_t l) {
  const GpuStage *base = &stage->base;
  const Lane *lane = &base->stage.lanes[l];
  const LaneGeometry *geometry = &base->geometries[l];
  const uint32_t size = geometry->partition;
  ResidentLane described = {.next_job = FIRST_JOB,
                            .job_mask = lane_most_jobs(geometry) - 1,
                            .line = base->lines[l],
                            .input = stage_input_ring(base, l),
                            .controls = lane->controls,
                            .transitions = lane->transitions,
                            .first_audible = (const uint64_t *)lane->first_audible,
                            .completed = (uint32_t *)lane->completed,
                            .partitions = geometry->partitions};
  if (geometry->offset) {
    described.urgency = urgency_of(geometry);
    return described;
  }
  const Ring results = stage_head_ring(base);
  described.job = (Control){.fresh = 2 * size, .ages = 1};
  described.target = target_for(geometry, geometry->head_products);
  described.target.results = mapped_ring(&results);
  described.kept = stage->kept;
  described.quick_products = stage->kept ? (uint16_t)geometry->head_products : 0;
  described.urgency = URGENCY_HEAD;
  described.is_head = true;
  return described;
}

static PinfoldStatus start(GpuStage *base, PinfoldError *why) {
  ResidentStage *stage = (ResidentStage *)base;
  const LaneGeometry *head = base->geometries;
  const size_t kept_bytes =
      sizeof(KeptFilter) + (size_t)head->head_products * head->partition * BIN_BYTES;
  PinfoldStatus status =
      is_quick(base, head) ? device_alloc_zeroed(base->gpu, kept_bytes, (void **)&stage->kept, why)
                           : PINFOLD_OK;
  for (uint32_t l = 0; !status && l < base->lane_count; l++) {
    const BellTableKind table =
        is_quick(base, &base->geometries[l]) ? TABLE_QUICK : TABLE_SCHEDULED;
    const ResidentLane described = describe(stage, l);
    status = resident_take_bell(base->service, table, &stage->bells[l], why);
    if (!status)
      status = device_write(base->gpu, resident_lane(base->service, stage->bells[l]), &described,
                            sizeof described, why);
    if (status)
      return status;
    Lane *lane = &base->stage.lanes[l];
    lane->submitted = resident_bell(base->service, stage->bells[l]);
    lane->notify = resident_notify;
    lane->context = base->service;
    lane->is_polled = true;
  }
  return status;
}

static void stop(GpuStage *stage) {
  device_free(stage->gpu, ((ResidentStage *)stage)->kept);
  // After a fault, a bell may have jobs left, and must not go to another lane.
  for (uint32_t l = 0; !stage->gpu->fault && l < stage->lane_count; l++)
    resident_return_bell(stage->service, ((ResidentStage *)stage)->bells[l]);
}

static PinfoldStatus admit_targets(GpuStage *stage, PinfoldError *why) {
  return resident_refresh(stage->service, why);
}

static const GpuService service = {PINFOLD_BACKEND_RESIDENT, resident_open, resident_close};

const GpuExecutor resident_executor = {.service = &service,
                                       .stage_bytes = sizeof(ResidentStage),
                                       .transformer = {.spacing = 1, .transform = transform},
                                       .stride = stride,
                                       .head_rows = head_rows,
                                       .keeps_sums = true,
                                       .start = start,
                                       .stop = stop,
                                       .admit_targets = admit_targets};
