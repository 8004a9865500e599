// SPDX-License-Identifier: ISC
// The one resident kernel of a device: its doorbells, and the thread that renews its lease. For any
// thread but audio, unless it says otherwise.
#ifndef PINFOLD_CUDA_RESIDENT_SERVICE_H
#define PINFOLD_CUDA_RESIDENT_SERVICE_H

#include "cuda/gpu.h"

typedef struct ResidentService ResidentService;

typedef struct {
  BellTableKind table;
  uint32_t index; ///< 0 for none.
} Bell;

/// As GpuService.open and close.
PinfoldStatus resident_open(Gpu *gpu, void **made, PinfoldError *why);
bool resident_close(void *context);

/// Takes the lowest free bell of a table.
PinfoldStatus resident_take_bell(ResidentService *service, BellTableKind table, Bell *bell,
                                 PinfoldError *why);

/// Every job that it was rung for is complete.
void resident_return_bell(ResidentService *service, Bell bell);

_Atomic uint32_t *resident_bell(ResidentService *service, Bell bell);

/// Where the kernel keeps what the bell stands for, on the device.
ResidentLane *resident_lane(ResidentService *service, Bell bell);

/// Returns once the lease that runs is one launched after this call. A lease remembers the lane
/// that it last served, so this must come before a bell's first ring for a new one. A lease then
/// also touches only memory that existed at its launch, as compute-sanitizer demands.
PinfoldStatus resident_refresh(ResidentService *service, PinfoldError *why);

/// Lane.notify, for a lane whose context is the service. [audio thread]
void resident_notify(void *context, int64_t look_by);

#endif
