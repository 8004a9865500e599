// SPDX-License-Identifier: ISC
// Launching a graph that belongs to one lane. While one of the wait streams is free, runs are
// queued ahead there, behind waits for the doorbell. Else each is launched as its job comes in.
#ifndef PINFOLD_CUDA_GRAPH_QUEUE_H
#define PINFOLD_CUDA_GRAPH_QUEUE_H

#include "cuda/wait_streams.h"

typedef struct GraphQueue GraphQueue;
struct GraphQueue {
  _Atomic uint32_t wake_at; ///< The bell at which the service has to be woken.
  Wakeup *wakeup;
  Doorbell *doorbell;
  const _Atomic uint32_t *completed;
  cudaGraphExec_t graph;
  int64_t period_ns; ///< From one job to the next.

  // Under the service's lock.
  GraphQueue *next;
  uint32_t launched, submitted, bias;
  int64_t rung_at;
  int stream; ///< Its wait stream, or NO_STREAM.
  bool is_leaving;
};

/// What the queues of a device share.
typedef struct {
  Gpu *gpu;
  WaitStreams waits;
  bool can_wait; ///< Else every graph is launched when its job comes in.
} QueueStreams;

/// Launches what is due, and returns how long the queue can be left alone, unless it wakes the
/// service. [a thread that holds the service's lock]
int64_t graph_queue_serve(GraphQueue *queue, QueueStreams *streams, int64_t now);

/// Lane.notify, for a lane whose context is a GraphQueue. [audio thread]
void graph_queue_notify(void *context, int64_t look_by);

#endif
