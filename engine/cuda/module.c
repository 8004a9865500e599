// SPDX-License-Identifier: ISC
// The module's entry point. Each call enters its device, and leaves the thread as it found it.
#include "cuda/baseline.h"
#include "cuda/cufft_stage.h"
#include "cuda/device_list.h"
#include "cuda/resident_stage.h"

#include <stdlib.h>

static PinfoldStatus stage_new(const StageRequest *request, Stage **stage, PinfoldError *why) {
  static const GpuExecutor *const executors[] = {[PINFOLD_BACKEND_RESIDENT] = &resident_executor,
                                                 [PINFOLD_BACKEND_CUFFT] = &cufft_executor,
                                                 [PINFOLD_BACKEND_BASELINE] = &baseline_executor};
  const ThreadState previous = gpu_enter(NULL);
  GpuStage *made = NULL;
  const PinfoldStatus status =
      gpu_stage_new(executors[request->settings->backend], request, &made, why);
  *stage = (Stage *)made;
  gpu_leave(previous);
  return status;
}

static void stage_free(Stage *stage) {
  const ThreadState previous = gpu_enter(((GpuStage *)stage)->gpu);
  gpu_stage_free((GpuStage *)stage);
  gpu_leave(previous);
}

static void spectra_free(Spectra *spectra) {
  const ThreadState previous = gpu_enter(((GpuSpectra *)spectra)->gpu);
  gpu_spectra_free((GpuSpectra *)spectra);
  free(spectra);
  gpu_leave(previous);
}

static PinfoldStatus spectra_new(Stage *stage, const SpectraRequest *request, Spectra **spectra,
                                 PinfoldError *why) {
  const GpuStage *own = (GpuStage *)stage;
  GpuSpectra *made = calloc(1, sizeof *made);
  *spectra = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->gpu = own->gpu;
  made->level_count = own->lane_count;
  const ThreadState previous = gpu_enter(own->gpu);
  const PinfoldStatus status =
      gpu_spectra_init(made, request, stage->device_bytes, &own->executor->transformer, why);
  gpu_leave(previous);
  if (status)
    spectra_free(&made->spectra);
  else
    *spectra = &made->spectra;
  return status;
}

static PinfoldStatus targets_new(Stage *stage, const Spectra *spectra, Targets **targets,
                                 PinfoldError *why) {
  const ThreadState previous = gpu_enter(((GpuStage *)stage)->gpu);
  const PinfoldStatus status =
      gpu_targets_new((GpuStage *)stage, (const GpuSpectra *)spectra, targets, why);
  gpu_leave(previous);
  return status;
}

static void targets_free(Stage *stage, Targets *targets) {
  const ThreadState previous = gpu_enter(((GpuStage *)stage)->gpu);
  gpu_targets_free((GpuStage *)stage, targets);
  gpu_leave(previous);
}

static void give_up(Stage *stage) {
  gpu_fail(((GpuStage *)stage)->gpu, gpu_stalled);
}

const GpuModule *pinfold_gpu_module(void) {
  static const GpuModule module = {.version = GPU_MODULE_VERSION,
                                   .list_devices = device_list,
                                   .device_state = context_state,
                                   .release_device = context_release,
                                   .executor = {.stage_new = stage_new,
                                                .stage_free = stage_free,
                                                .spectra_new = spectra_new,
                                                .spectra_free = spectra_free,
                                                .targets_new = targets_new,
                                                .targets_free = targets_free,
                                                .give_up = give_up}};
  return &module;
}
