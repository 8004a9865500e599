// SPDX-License-Identifier: ISC
// The one resident kernel of a device: its doorbells, and the thread that renews its lease. For any
// thread but audio, unless it says otherwise.
#ifndef PINFOLD_CUDA_RESIDENT_SERVICE_H
#define PINFOLD_CUDA_RESIDENT_SERVICE_H

#include "cuda/gpu.h"
#include "lane/executor.h"

typedef struct ResidentService ResidentService;

typedef struct {
  BellTableKind table;
  uint32_t index; ///< 0 for none.
} Slot;

/// As GpuExecutor.open and close.
PinfoldStatus resident_open(Gpu *gpu, void **made, PinfoldError *why);
bool resident_close(void *context);

/// Takes the lowest free slot of a table.
PinfoldStatus resident_take_slot(ResidentService *service, BellTableKind table, Slot *slot,
                                 PinfoldError *why);

/// Every job that its bell was rung for is complete, or the device has failed.
void resident_return_slot(ResidentService *service, Slot slot);

_Atomic uint32_t *resident_bell(ResidentService *service, Slot slot);

/// Tells the kernel, running or not, what the slot's bell stands for.
PinfoldStatus resident_describe(ResidentService *service, Slot slot, const ResidentLane *lane,
                                PinfoldError *why);

/// Returns once the lease that runs is one launched after this call. A lease then touches only
/// memory that existed at its launch, which is all that compute-sanitizer can vouch for.
PinfoldStatus resident_refresh(ResidentService *service, int64_t timeout_ns, PinfoldError *why);

/// Lane.notify, for a lane whose context is the service. [audio thread]
void resident_notify(Lane *lane);

#endif
