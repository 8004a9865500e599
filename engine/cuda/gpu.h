// SPDX-License-Identifier: ISC
// What a process keeps for one device, for as long as it lives: streams and memory pools. All of it
// is for any thread but audio, between gpu_enter and gpu_leave.
#ifndef PINFOLD_CUDA_GPU_H
#define PINFOLD_CUDA_GPU_H

#include "base/error.h"
#include "kernels/launch.h"

#include <pinfold/settings.h>

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>

// A context has eight hardware queues by default. Streams beyond them share one, and a stream that
// waits for a doorbell holds up whatever shares its queue.
enum { EXPRESS_STREAMS = 4, PLAIN_STREAMS = 3 };

typedef struct PinnedBlock PinnedBlock;

typedef struct {
  uint32_t index;
  bool integrated;
  uint32_t largest_partition;
  GridSize resident_grid;
  GridSize spare_grid; ///< What the resident kernel leaves free.

  cudaStream_t chores;                   ///< For preparing stages.
  cudaStream_t express[EXPRESS_STREAMS]; ///< For work that is queued ahead.
  cudaStream_t plain[PLAIN_STREAMS];     ///< The most urgent first.
  cudaStream_t capture; ///< Runs nothing. NULL until the device is prepared for graphs.
  cudaMemPool_t pool;

  pthread_mutex_t pinned_lock;
  PinnedBlock *spare_pinned;

  /// NULL, or why everything on the device has failed. The text is never freed.
  const char *_Atomic fault;
} Gpu;

/// What a thread had set for CUDA before it entered.
typedef struct {
  CUcontext context;
  enum cudaStreamCaptureMode capture_mode;
} ThreadState;

/// Makes the device the calling thread's, until it gets its own state back.
ThreadState gpu_enter(uint32_t device);
void gpu_leave(ThreadState previous);

/// Makes the streams and the pool, and loads the kernels, which would stall audio later.
PinfoldStatus gpu_init(Gpu *gpu, uint32_t device, PinfoldError *why);

/// Turns a CUDA error into a status and a message that begins with `doing`.
PinfoldStatus gpu_status(cudaError_t error, const char *doing, PinfoldError *why);

/// Notes the first fault.
void gpu_fail(Gpu *gpu, const char *fault);

/// Notes an error, if it is one, as the fault. Returns whether all is well.
bool gpu_check(Gpu *gpu, cudaError_t error);

/// Waits, without spinning and not for ever, for the work queued on a stream so far.
cudaError_t gpu_await_stream(cudaStream_t stream);
cudaError_t gpu_await_event(cudaEvent_t event);

/// Whether a stream comes to rest, or dies. After a fault it is given little time.
bool gpu_falls_idle(const Gpu *gpu, cudaStream_t stream);

/// A function of the driver's own API; NULL if it lacks it.
void *gpu_driver_function(const char *name);

/// Raises a service thread above ordinary work, where that is allowed.
void gpu_serve_promptly(void);

#endif
