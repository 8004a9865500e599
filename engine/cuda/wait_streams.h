// SPDX-License-Identifier: ISC
// The streams on which graphs wait for a doorbell, and the thread that lets them go if calls stop.
//
// That thread makes no CUDA call. Some calls wait for all queued work and keep every other thread
// out of the driver meanwhile, so a thread that did could be the one that they wait for.
#ifndef PINFOLD_CUDA_WAIT_STREAMS_H
#define PINFOLD_CUDA_WAIT_STREAMS_H

#include "base/wakeup.h"
#include "cuda/gpu.h"

/// The mapped words of a lane that the host writes.
typedef struct {
  _Atomic uint32_t cancel; ///< Set while graphs that were queued in vain run out.
  _Atomic uint32_t bell;   ///< Jobs submitted, plus MOST_AHEAD for each time that they were let go.
} Doorbell;

enum { MOST_AHEAD = 12, NO_STREAM = -1 };

/// A call that waits for the whole device, such as cudaFree, waits for all that is queued. So
/// graphs are let go when their calls are this overdue, and their lane stands still.
#define OVERDUE_NS (25 * NS_PER_MS)

typedef struct {
  Doorbell *doorbell; ///< NULL while the stream is free.
  const _Atomic uint32_t *completed;
  int64_t period_ns;
  uint32_t steps; ///< The sum of the two counters, as last seen.
  int64_t moved_at;
} WaitStream;

typedef struct {
  pthread_mutex_t lock;
  WaitStream streams[WAIT_STREAMS];
  bool is_closing;
  bool has_thread;
  pthread_t thread;
  Wakeup wakeup;
} WaitStreams;

// All of it is for any thread but audio.

/// False if the thread does not start. Stop it whatever the result.
bool wait_streams_start(WaitStreams *waits);
void wait_streams_stop(WaitStreams *waits);

/// Returns a free stream, or NO_STREAM.
int wait_streams_take(WaitStreams *waits, Doorbell *doorbell, const _Atomic uint32_t *completed,
                      int64_t period_ns);

/// Lets the queued graphs run out. They change nothing that counts, and real jobs among them have
/// to be launched again.
void wait_streams_let_go(WaitStreams *waits, Doorbell *doorbell);

/// Frees a stream whose graphs were let go.
void wait_streams_return(WaitStreams *waits, int stream);

#endif
