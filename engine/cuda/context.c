// SPDX-License-Identifier: ISC
#include "cuda/context.h"

#include "cuda/claim.h"
#include "cuda/cufft_plans.h"
#include "cuda/device_list.h"
#include "cuda/memory.h"

#include <stdlib.h>

#define LEAST_TIMEOUT_NS (5 * NS_PER_S)
#define EXIT_GRACE_NS (5 * NS_PER_MS)

typedef struct {
  Gpu gpu;
  pthread_mutex_t lock;
  const GpuService *_Atomic kind; ///< With no stages, one that would not close.
  void *service;
  _Atomic uint32_t stages;
  bool is_ready;
} DeviceContext;

static DeviceContext contexts[PINFOLD_MAX_DEVICES];
static pthread_once_t once = PTHREAD_ONCE_INIT;

/// A host that exits with instances alive tears CUDA down under the services. A fault stops them.
static void stop_services(void) {
  bool any_runs = false;
  for (DeviceContext *context = contexts; context < contexts + COUNT_OF(contexts); context++) {
    if (context->stages) {
      gpu_fail(&context->gpu, "the program is ending");
      any_runs = true;
    }
  }
  if (any_runs)
    clock_nap(EXIT_GRACE_NS);
}

static void init_contexts(void) {
  for (uint32_t d = 0; d < COUNT_OF(contexts); d++) {
    Gpu *gpu = &contexts[d].gpu;
    gpu->index = d;
    pthread_mutex_init(&contexts[d].lock, NULL);
    pthread_mutex_init(&gpu->plan_lock, NULL);
    pthread_mutex_init(&gpu->capture_lock, NULL);
    pthread_mutex_init(&gpu->memory_lock, NULL);
  }
  // After the runtime's own handler was registered, so it runs before that.
  (void)atexit(stop_services);
}

static bool close_service(DeviceContext *context) {
  Gpu *gpu = &context->gpu;
  if (context->service && !context->kind->close(context->service))
    return false;
  context->service = NULL;
  if (!gpu_falls_idle(gpu, gpu->setup))
    return false;
  context->kind = NULL;
  memory_reclaim(gpu);
  return true;
}

static PinfoldStatus open_service(DeviceContext *context, const GpuService *kind,
                                  PinfoldError *why) {
  Gpu *gpu = &context->gpu;
  if (context->kind && !close_service(context))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "%s", gpu->fault);
  gpu->fault = NULL;
  PinfoldStatus status = context->is_ready ? PINFOLD_OK : gpu_init(gpu, why);
  if (status)
    return status;
  context->is_ready = true;
  context->kind = kind;
  status = kind->open(gpu, &context->service, why);
  if (status)
    close_service(context);
  return status;
}

PinfoldStatus context_join(const PinfoldSettings *settings, const GpuService *kind, Gpu **gpu,
                           void **service, PinfoldError *why) {
  pthread_once(&once, init_contexts);
  DeviceContext *context = &contexts[settings->device];
  pthread_mutex_lock(&context->lock);
  *gpu = &context->gpu;
  const int64_t so_far_ns = context->stages ? (*gpu)->timeout_ns : LEAST_TIMEOUT_NS;
  (*gpu)->timeout_ns = MAX(so_far_ns, settings->timeout_ms * NS_PER_MS);
  PinfoldStatus status = gpu_open_context(*gpu, why);
  if (!status && context->stages == 0)
    status = open_service(context, kind, why);
  else if (!status && (*gpu)->fault)
    status = FAIL(why, PINFOLD_DEVICE_FAILED, "%s", (*gpu)->fault);
  else if (!status && context->kind != kind)
    status = FAIL(why, PINFOLD_BUSY, "the GPU is taken by the %s back end",
                  context->kind->backend == PINFOLD_BACKEND_RESIDENT ? "resident" : "cufft");
  context->stages += !status;
  *service = context->service;
  pthread_mutex_unlock(&context->lock);
  return status;
}

void context_leave(Gpu *gpu) {
  DeviceContext *context = &contexts[gpu->index];
  pthread_mutex_lock(&context->lock);
  if (--context->stages == 0)
    close_service(context);
  pthread_mutex_unlock(&context->lock);
}

void context_release(uint32_t device) {
  pthread_once(&once, init_contexts);
  DeviceContext *context = &contexts[device];
  Gpu *gpu = &context->gpu;
  pthread_mutex_lock(&context->lock);
  // A device that has a fault may never answer the calls that this takes.
  if (!context->kind && gpu->owns_context && !gpu->fault) {
    const ThreadState previous = gpu_enter(gpu);
    cufft_destroy_plans(gpu);
    gpu_close_context(gpu);
    context->is_ready = false;
    gpu_leave(previous);
  }
  pthread_mutex_unlock(&context->lock);
}

void context_state(uint32_t device, GpuState *state) {
  const GpuService *kind = contexts[device].kind;
  const uint32_t stages = contexts[device].stages;
  *state = (GpuState){.largest_partition = device_largest_partition(device),
                      .multiprocessors =
                          MAX(device_attribute(device, cudaDevAttrMultiProcessorCount), 1),
                      .memory_rate = device_memory_rate(device),
                      .running = stages && kind ? kind->backend : PINFOLD_BACKEND_AUTO,
                      .stages = stages,
                      .has_resident_elsewhere = claim_is_held_elsewhere(device)};
}
