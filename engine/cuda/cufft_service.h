// SPDX-License-Identifier: ISC
// The thread that launches the batches and the lanes' own graphs of a device. For any thread but
// audio.
#ifndef PINFOLD_CUDA_CUFFT_SERVICE_H
#define PINFOLD_CUDA_CUFFT_SERVICE_H

#include "cuda/batcher.h"
#include "cuda/context.h"
#include "cuda/graph_queue.h"

typedef struct CufftService CufftService;

extern const GpuService cufft_service;

/// Starts to serve a lane, and fills in how `face` rings for it.
PinfoldStatus cufft_add_lane(CufftService *service, BatchLane *lane, int64_t period_ns,
                             int64_t slack_ns, Lane *face, PinfoldError *why);

/// None of its jobs is out, or the device has a fault.
void cufft_remove_lane(CufftService *service, const BatchLane *lane);

/// The same for a lane that has its own graph. Removing one waits for the runs that were queued
/// ahead to end.
void cufft_add_queue(CufftService *service, GraphQueue *queue, Lane *face);
void cufft_remove_queue(CufftService *service, GraphQueue *queue);

/// Returns once the runs that are queued now have ended. Later ones then touch only memory that
/// existed at their launch, as compute-sanitizer demands. False if the device has a fault.
bool cufft_outlast_queue(CufftService *service, GraphQueue *queue);

/// Whether a lane with so little slack may have a graph of its own. Queued ahead, that needs no
/// thread to wake in each period. Only a few may, as each costs a launch. Give back what is
/// granted.
bool cufft_take_solo(CufftService *service, int64_t slack_ns);
void cufft_return_solo(CufftService *service);

#endif
