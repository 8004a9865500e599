// SPDX-License-Identifier: ISC
// The boundary to the CUDA module, which is loaded when a GPU is first wanted and never unloaded.
#ifndef PINFOLD_LANE_GPU_MODULE_H
#define PINFOLD_LANE_GPU_MODULE_H

#include "lane/executor.h"

#include <pinfold/devices.h>

#define GPU_MODULE_ENTRY "pinfold_gpu_module"
/// The module shares this folder's structs with the library. The last number counts their changes.
#define GPU_MODULE_VERSION PINFOLD_VERSION "/6"

/// A batch has a row for each channel that a filter may have, and a bank takes two for an output.
enum { CUFFT_MOST_BANK_OUTPUTS = PINFOLD_MAX_CHANNELS / 2 };

/// What the planner needs to know of a device.
typedef struct {
  uint32_t largest_partition;
  uint32_t multiprocessors;
  double memory_rate;          ///< The most bytes a second that its memory gives.
  PinfoldBackend running;      ///< The executor that has stages on it now; auto if there is none.
  uint32_t stages;             ///< How many.
  bool has_resident_elsewhere; ///< Another process keeps a kernel on it.
} GpuState;

/// All of it is for any thread but audio.
typedef struct {
  const char *version; ///< GPU_MODULE_VERSION.
  /// Fills all but `choice` and `reason`, and makes no context.
  PinfoldStatus (*list_devices)(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                                PinfoldError *why);
  void (*device_state)(uint32_t device, GpuState *state);
  /// Gives the card back to the system, if it has no stage and nothing else in the process uses it.
  void (*release_device)(uint32_t device);
  /// Its stages are on the back end and the device that their settings name.
  Executor executor;
} GpuModule;

/// The module's one exported symbol.
PINFOLD_API const GpuModule *pinfold_gpu_module(void);

/// Loads the module that PINFOLD_GPU_MODULE names, else the one beside the binary that holds
/// `neighbour`. Returns NULL, with a reason, where there is none. [not audio]
const GpuModule *gpu_module_open(const char *(*neighbour)(void), PinfoldError *why);

#endif
