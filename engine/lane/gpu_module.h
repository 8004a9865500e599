// SPDX-License-Identifier: ISC
// The boundary to the CUDA module, which is loaded when a GPU is first wanted and never unloaded.
#ifndef PINFOLD_LANE_GPU_MODULE_H
#define PINFOLD_LANE_GPU_MODULE_H

#include "lane/executor.h"

#include <pinfold/devices.h>

#define GPU_MODULE_ENTRY "pinfold_gpu_module"

/// What the planner needs to know of a device.
typedef struct {
  uint32_t largest_partition;
  PinfoldBackend running; ///< The executor that has stages on it now; auto if there is none.
  uint32_t stages;        ///< How many.
} GpuState;

/// All of it is for any thread but audio.
typedef struct {
  /// PINFOLD_VERSION. The module shares internal structs with the library, so the two must be
  /// alike.
  const char *version;
  /// Fills all but `choice` and `reason`, and makes no context.
  PinfoldStatus (*list_devices)(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                                PinfoldError *why);
  void (*device_state)(uint32_t device, GpuState *state);
  /// Prepares the tables' levels on the executor that they name, on request->settings->device.
  /// PINFOLD_BUSY: the other executor runs there. PINFOLD_NO_MEMORY: device or pinned memory is
  /// short. PINFOLD_DEVICE_FAILED: an error that may pass. PINFOLD_UNAVAILABLE: one that will not,
  /// in this process.
  PinfoldStatus (*create_stage)(const StageRequest *request, Stage **stage, PinfoldError *why);
} GpuModule;

/// The module's one exported symbol.
PINFOLD_API const GpuModule *pinfold_gpu_module(void);

/// Loads the module that PINFOLD_GPU_MODULE names, else the one beside the binary that holds
/// `neighbour`. Returns NULL, with a reason, where there is none. [not audio]
const GpuModule *gpu_module_open(const char *(*neighbour)(void), PinfoldError *why);

#endif
