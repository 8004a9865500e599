// SPDX-License-Identifier: ISC
// The fake GPU's device and stages. Like the real ones, its resident stages have one plain inlet,
// and its cufft stages a windowed inlet for each lane.
#include "base/error.h"
#include "engine/fake_gpu/fake_gpu.h"
#include "engine/fake_gpu/lane.h"
#include "lane/gpu_module.h"
#include "support/require.h"
#include "support/wait.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct FakeStage {
  Stage stage;
  struct FakeStage *next;
  uint32_t lane_count;
  Lane lanes[PINFOLD_MAX_LEVELS];
  Inlet shared;
  const char *_Atomic fault;
} FakeStage;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FakeStage *stages;
static PinfoldBackend running;

static void fail_stages(const char *reason) {
  pthread_mutex_lock(&lock);
  for (FakeStage *fake = stages; fake; fake = fake->next) {
    fake->fault = reason;
  }
  pthread_mutex_unlock(&lock);
}

PINFOLD_API FakeGpu pinfold_fake_gpu = {
    .device = {.name = "Fake GPU",
               .capability = 90,
               .multiprocessors = 132,
               .memory_bytes = UINT64_C(80) << 30,
               .maps_host_memory = true,
               .unified_addressing = true,
               .has_cufft = true,
               .pcie_generation = 5,
               .pcie_lanes = 16},
    .most_stages = UINT64_MAX,
    .fail_stages = fail_stages,
};

static PinfoldStatus list_devices(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                                  PinfoldError *why) {
  const char *absent = pinfold_fake_gpu.absent;
  devices[0] = pinfold_fake_gpu.device;
  *count = !absent;
  return absent ? FAIL(why, PINFOLD_UNAVAILABLE, "%s", absent) : PINFOLD_OK;
}

static void device_state(uint32_t device, GpuState *state) {
  (void)device;
  pthread_mutex_lock(&lock);
  *state = (GpuState){.largest_partition = 8192,
                      .running = stages ? running : PINFOLD_BACKEND_AUTO,
                      .stages = pinfold_fake_gpu.stages};
  pthread_mutex_unlock(&lock);
}

static PinfoldStatus refusal(bool late, PinfoldError *why) {
  const PinfoldStatus status = pinfold_fake_gpu.refusal;
  return status != PINFOLD_OK && pinfold_fake_gpu.refuses_late == late
             ? FAIL(why, status, "%s", pinfold_fake_gpu.refusal_reason)
             : PINFOLD_OK;
}

static PinfoldStatus start(Stage *stage, const uint64_t *first_jobs, PinfoldError *why) {
  pinfold_fake_gpu.starts++;
  if (pinfold_fake_gpu.slow_to_start) {
    test_sleep(0.1);
  }
  const PinfoldStatus status = refusal(true, why);
  for (uint32_t l = 0; l < ((FakeStage *)stage)->lane_count && status == PINFOLD_OK; ++l) {
    fake_lane_start(stage->lanes[l].context, first_jobs[l]);
  }
  return status;
}

static void clear(Stage *stage) {
  for (uint32_t l = 0; l < ((FakeStage *)stage)->lane_count; ++l) {
    fake_lane_clear(stage->lanes[l].context);
  }
}

static void destroy(Stage *stage) {
  FakeStage *fake = (FakeStage *)stage;
  for (uint32_t l = 0; l < fake->lane_count; ++l) {
    fake_lane_free(fake->lanes[l].context);
  }
  fake_ring_free(&fake->shared.ring);
  pthread_mutex_lock(&lock);
  FakeStage **link = &stages;
  while (*link != fake) {
    link = &(*link)->next;
  }
  *link = fake->next;
  pinfold_fake_gpu.stages--;
  pthread_mutex_unlock(&lock);
  free(fake);
}

static PinfoldStatus enlist(PinfoldBackend executor, FakeStage **fake, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  pthread_mutex_lock(&lock);
  if (stages && running != executor) {
    status = FAIL(why, PINFOLD_BUSY, "the other executor runs on the fake GPU");
  } else if (pinfold_fake_gpu.stages >= pinfold_fake_gpu.most_stages) {
    status = FAIL(why, PINFOLD_NO_MEMORY, "the fake GPU's memory is full");
  } else {
    *fake = test_zeros(1, sizeof **fake);
    (*fake)->next = stages;
    stages = *fake;
    running = executor;
    pinfold_fake_gpu.stages++;
  }
  pthread_mutex_unlock(&lock);
  return status;
}

static Inlet shared_inlet(const StageRequest *request) {
  const uint32_t slot_frames = request->tables[0].level.partition;
  uint32_t slots = 1;
  for (uint32_t l = 0; l < request->table_count; ++l) {
    const PinfoldLevel *level = &request->tables[l].level;
    const uint32_t needed = lane_output_blocks(level) * (level->partition / slot_frames);
    slots = needed > slots ? needed : slots;
  }
  return (Inlet){fake_ring_new(request->inputs, slot_frames, slots, false), request->inputs, NULL,
                 false};
}

static void account_memory(const StageRequest *request, Stage *stage) {
  uint64_t bytes = 0;
  for (uint32_t l = 0; l < request->table_count; ++l) {
    bytes += request->tables[l].stored * request->tables[l].level.partition * 8;
  }
  const uint64_t cap = request->settings->gpu_memory;
  stage->device_bytes = cap && cap < bytes ? cap : bytes;
  stage->mapped_bytes = bytes - stage->device_bytes;
}

static PinfoldStatus create_stage(const StageRequest *request, Stage **stage, PinfoldError *why) {
  static const StageMethods methods = {start, clear, destroy};
  const PinfoldBackend executor = request->tables[0].level.executor;
  FakeStage *fake = NULL;
  pinfold_fake_gpu.requests++;
  PinfoldStatus status = refusal(false, why);
  status = status ? status : enlist(executor, &fake, why);
  if (status != PINFOLD_OK) {
    return status;
  }
  fake->stage = (Stage){.methods = &methods, .lanes = fake->lanes, .fault = &fake->fault};
  account_memory(request, &fake->stage);
  const Inlet *shared = NULL;
  if (executor == PINFOLD_BACKEND_RESIDENT) {
    fake->shared = shared_inlet(request);
    shared = &fake->shared;
  }
  while (fake->lane_count < request->table_count && status == PINFOLD_OK) {
    const uint32_t l = fake->lane_count++;
    status = fake_lane_new(&fake->lanes[l], &request->tables[l], shared, &fake->fault, why);
  }
  if (status != PINFOLD_OK) {
    destroy(&fake->stage);
    return status;
  }
  *stage = &fake->stage;
  return PINFOLD_OK;
}

const GpuModule *pinfold_gpu_module(void) {
  static const GpuModule module = {.version = PINFOLD_VERSION,
                                   .list_devices = list_devices,
                                   .device_state = device_state,
                                   .create_stage = create_stage};
  return &module;
}
