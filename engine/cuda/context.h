// SPDX-License-Identifier: ISC
// Which service runs on each device, from its first stage to its last. Each device has its own
// lock, so one that hangs holds up no other. For any thread but audio.
#ifndef PINFOLD_CUDA_CONTEXT_H
#define PINFOLD_CUDA_CONTEXT_H

#include "cuda/gpu.h"
#include "lane/gpu_module.h"

/// What serves all stages of one kind on a device.
typedef struct {
  PinfoldBackend backend;
  /// Close whatever it leaves in `*service`, also after a failure.
  PinfoldStatus (*open)(Gpu *gpu, void **service, PinfoldError *why);
  /// False if the device still works for it: then try again later.
  bool (*close)(void *service);
} GpuService;

/// Counts a stage in, and starts the service for the first. It enters the device, so save the
/// thread's state before.
PinfoldStatus context_join(const PinfoldSettings *settings, const GpuService *kind, Gpu **gpu,
                           void **service, PinfoldError *why);

/// The last stage ends the service, and gives back the memory. The device is entered.
void context_leave(Gpu *gpu);

/// As GpuModule.release_device.
void context_release(uint32_t device);

/// As GpuModule.device_state.
void context_state(uint32_t device, GpuState *state);

#endif
