// SPDX-License-Identifier: ISC
// The module's entry point, and which executor has each device.
#include "base/clock.h"
#include "base/numbers.h"
#include "cuda/device_list.h"
#include "cuda/pools.h"
#include "cuda/stage.h"
#include "lane/gpu_module.h"

#include <stdlib.h>

#define LET_GO_POLL_NS (100 * NS_PER_US)
#define LARGE_STAGE_BYTES ((uint64_t)256 << 20)
enum { LEAST_LET_GO_TIMEOUT_MS = 2000 };

typedef struct {
  Gpu gpu;
  const GpuExecutor *_Atomic executor; ///< With no stages, one that would not close.
  void *service;
  GpuStage *abandoned; ///< Stages that a failed device may still be using.
  _Atomic uint32_t stages;
  bool is_ready;
} Tenancy;

static pthread_mutex_t tenancy_lock = PTHREAD_MUTEX_INITIALIZER;
static Tenancy tenancies[PINFOLD_MAX_DEVICES];

static bool vacate(Tenancy *tenancy) {
  if (tenancy->executor && !tenancy->executor->close(tenancy->service))
    return false;
  tenancy->executor = NULL;
  for (GpuStage *next; tenancy->abandoned; tenancy->abandoned = next) {
    next = tenancy->abandoned->next_abandoned;
    stage_free(tenancy->abandoned);
  }
  pools_trim_device(&tenancy->gpu);
  pools_trim_pinned(&tenancy->gpu);
  return true;
}

static PinfoldStatus move_in(Tenancy *tenancy, uint32_t device, const GpuExecutor *executor,
                             PinfoldError *why) {
  Gpu *gpu = &tenancy->gpu;
  if (!tenancy->is_ready) {
    pthread_mutex_init(&gpu->pinned_lock, NULL);
    const PinfoldStatus status = gpu_init(gpu, device, why);
    if (status)
      return status;
    tenancy->is_ready = true;
  }
  if (tenancy->executor && !vacate(tenancy))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "the GPU still does not answer");
  gpu->fault = NULL;
  const PinfoldStatus status = executor->open(gpu, &tenancy->service, why);
  if (!status)
    tenancy->executor = executor;
  return status;
}

static PinfoldStatus join(GpuStage *stage, uint32_t device, PinfoldError *why) {
  Tenancy *tenancy = &tenancies[device];
  PinfoldStatus status = PINFOLD_OK;
  pthread_mutex_lock(&tenancy_lock);
  if (tenancy->stages == 0)
    status = move_in(tenancy, device, stage->executor, why);
  else if (tenancy->gpu.fault)
    status = FAIL(why, PINFOLD_DEVICE_FAILED, "%s", tenancy->gpu.fault);
  else if (tenancy->executor != stage->executor)
    status = FAIL(why, PINFOLD_BUSY, "the GPU is taken by the %s back end",
                  tenancy->executor == &resident_executor ? "resident" : "cufft");
  if (!status) {
    tenancy->stages++;
    stage->gpu = &tenancy->gpu;
    stage->service = tenancy->service;
  }
  pthread_mutex_unlock(&tenancy_lock);
  return status;
}

static bool await_let_go(GpuStage *stage) {
  for (int64_t napped = 0; !stage->executor->has_let_go(stage); napped += LET_GO_POLL_NS) {
    if (napped > stage->timeout_ns)
      gpu_fail(stage->gpu, "the GPU stopped answering");
    if (stage->gpu->fault)
      return false;
    clock_nap(LET_GO_POLL_NS);
  }
  return true;
}

static void destroy_stage(Stage *public_stage) {
  GpuStage *stage = (GpuStage *)public_stage;
  Tenancy *tenancy = &tenancies[stage->gpu->index];
  const ThreadState previous = gpu_enter(stage->gpu->index);
  const bool is_large = public_stage->device_bytes > LARGE_STAGE_BYTES;
  const bool let_go = await_let_go(stage);
  stage->executor->detach(stage);
  if (let_go)
    stage_free(stage);
  if (let_go && is_large)
    pools_trim_device(&tenancy->gpu);

  pthread_mutex_lock(&tenancy_lock);
  if (!let_go) {
    stage->next_abandoned = tenancy->abandoned;
    tenancy->abandoned = stage;
  }
  if (--tenancy->stages == 0)
    vacate(tenancy);
  pthread_mutex_unlock(&tenancy_lock);
  gpu_leave(previous);
}

static PinfoldStatus start_stage(Stage *public_stage, const uint64_t *first_jobs,
                                 PinfoldError *why) {
  GpuStage *stage = (GpuStage *)public_stage;
  const ThreadState previous = gpu_enter(stage->gpu->index);
  const PinfoldStatus status = stage->executor->start(stage, first_jobs, why);
  gpu_leave(previous);
  return status;
}

static void clear_stage(Stage *public_stage) {
  GpuStage *stage = (GpuStage *)public_stage;
  const ThreadState previous = gpu_enter(stage->gpu->index);
  stage_clear(stage);
  gpu_leave(previous);
}

/// The device memory that the filter's spectra may take.
static size_t filter_budget(const Gpu *gpu, const StageRequest *request) {
  if (gpu->integrated)
    return 0;
  size_t budget = device_available();
  if (request->settings->gpu_memory)
    budget = MIN(budget, request->settings->gpu_memory);
  for (uint32_t t = 0; t < request->table_count; t++) {
    const size_t fixed = level_fixed_bytes(&request->tables[t]);
    budget -= MIN(budget, fixed);
  }
  return budget;
}

static PinfoldStatus build_stage(GpuStage *stage, const StageRequest *request, PinfoldError *why) {
  static const StageMethods methods = {start_stage, clear_stage, destroy_stage};
  stage->stage = (Stage){.methods = &methods, .lanes = stage->lanes, .fault = &stage->gpu->fault};
  stage->timeout_ns = MAX(request->settings->timeout_ms, LEAST_LET_GO_TIMEOUT_MS) * NS_PER_MS;
  stage->lane_count = request->table_count;
  for (uint32_t l = 0; l < stage->lane_count; l++)
    stage->lanes[l].table = &request->tables[l];
  const PinfoldStatus status =
      stage->executor->build(stage, request, filter_budget(stage->gpu, request), why);
  stage->stage.mapped_bytes = stage->pinned_bytes;
  for (uint32_t l = 0; l < stage->lane_count; l++) {
    stage->stage.device_bytes += stage->levels[l].device_bytes;
    stage->stage.mapped_bytes += stage->levels[l].mapped_bytes;
  }
  return status;
}

static PinfoldStatus create_stage(const StageRequest *request, Stage **made, PinfoldError *why) {
  const bool is_resident = request->tables[0].level.executor == PINFOLD_BACKEND_RESIDENT;
  const GpuExecutor *executor = is_resident ? &resident_executor : &cufft_executor;
  GpuStage *stage = calloc(1, executor->stage_bytes);
  *made = NULL;
  if (!stage)
    return FAIL_NO_MEMORY(why);
  stage->executor = executor;

  const ThreadState previous = gpu_enter(request->settings->device);
  PinfoldStatus status = join(stage, request->settings->device, why);
  if (status)
    free(stage);
  else if ((status = build_stage(stage, request, why)))
    destroy_stage(&stage->stage);
  else
    *made = &stage->stage;
  gpu_leave(previous);
  return status;
}

static void device_state(uint32_t device, GpuState *state) {
  const Tenancy *tenancy = &tenancies[device];
  const GpuExecutor *executor = tenancy->executor;
  const uint32_t stages = tenancy->stages;
  *state = (GpuState){.largest_partition = device_largest_partition(device),
                      .running = stages && executor ? executor->backend : PINFOLD_BACKEND_AUTO,
                      .stages = stages};
}

const GpuModule *pinfold_gpu_module(void) {
  static const GpuModule module = {.version = PINFOLD_VERSION,
                                   .list_devices = device_list,
                                   .device_state = device_state,
                                   .create_stage = create_stage};
  return &module;
}
