// SPDX-License-Identifier: ISC
// The thread that launches the graphs of every cufft lane on a device.
//
// The most pressed lanes each get an express stream, where their graphs are queued ahead behind
// waits for the doorbell. The others are launched as their jobs come in, on streams that never
// wait.
#ifndef PINFOLD_CUDA_CUFFT_SERVICE_H
#define PINFOLD_CUDA_CUFFT_SERVICE_H

#include "cuda/express.h"
#include "lane/executor.h"

typedef struct CufftService CufftService;

typedef struct GraphLane GraphLane;
struct GraphLane {
  _Atomic uint32_t wake_at; ///< The bell at which the service has to be woken.
  CufftService *service;
  Doorbell *doorbell;
  const _Atomic uint32_t *completed;
  cudaGraphExec_t *graphs; ///< One for each slot of the rings.
  uint32_t graph_count;    ///< A power of two.
  uint32_t most_ahead;     ///< 0 for a lane that is never queued ahead.
  int64_t period_ns;       ///< From one job to the next.
  int64_t slack_ns;

  // The service's own.
  GraphLane *next;
  uint32_t launched, submitted, bias;
  int64_t rung_at;
  int express; ///< Its stream, or NO_STREAM.
  bool is_leaving;
};

/// As GpuExecutor.open and close. [not audio]
PinfoldStatus cufft_open(Gpu *gpu, void **made, PinfoldError *why);
bool cufft_close(void *context);

/// The jobs that may be queued ahead for a lane with this period. [any thread]
uint32_t cufft_most_ahead(int64_t period_ns);

/// Starts to serve a lane whose bell and counter hold its first job. [not audio]
void cufft_add_lane(GraphLane *lane);

/// Launches no more for the lane, and says whether all that was launched has run. [not audio]
bool cufft_lane_is_done(GraphLane *lane);

/// [not audio]
void cufft_remove_lane(GraphLane *lane);

/// Lane.notify, for a lane whose context is a GraphLane. [audio thread]
void cufft_notify(Lane *lane);

#endif
