// SPDX-License-Identifier: ISC
// What a process keeps for one device: its streams, its fault, and waiting for it. All of it is for
// any thread but audio, between gpu_enter and gpu_leave.
#ifndef PINFOLD_CUDA_GPU_H
#define PINFOLD_CUDA_GPU_H

#include "base/error.h"
#include "cuda/driver.h"
#include "kernels/launch.h"
#include "lane/executor.h"

#include <pthread.h>

// A context has eight hardware queues by default. Streams beyond them share one, and a stream that
// waits for a doorbell holds up whatever shares its queue.
enum { WAIT_STREAMS = 4, PLAIN_STREAMS = 3 };

typedef struct Slab Slab;
typedef struct Orphan Orphan;

typedef struct {
  /// NULL, or why everything on the device has failed. The text is never freed.
  const char *_Atomic fault;
  Lateness lateness;

  uint32_t index;
  CUcontext context;
  bool owns_context; ///< Else it is the primary one, which the process shares.
  bool integrated;
  bool has_spare_queues; ///< Streams that wait hold up no others.
  uint32_t largest_partition;
  GridSize resident_grid;
  GridSize spare_grid;        ///< What the resident kernel leaves free.
  _Atomic int64_t timeout_ns; ///< For any one step of preparing.

  cudaStream_t setup;                 ///< For preparing filters and stages.
  cudaStream_t waiting[WAIT_STREAMS]; ///< For work that is queued ahead.
  cudaStream_t plain[PLAIN_STREAMS];  ///< The most urgent first.
  cudaStream_t capture; ///< Runs nothing. NULL until the device is prepared for graphs.
  cudaMemPool_t pool;
  /// A cuFFT plan holds its stream and work area, so one thread uses plans or captures at a time.
  pthread_mutex_t plan_lock, capture_lock;

  pthread_mutex_t memory_lock; ///< For the rest.
  Slab *slabs;
  Orphan *orphans;
  bool pins_by_runtime; ///< The driver cannot map host memory by itself.
  double link_rate; ///< What live streams read of their spectra across the bus, in bytes a second.
} Gpu;

/// What a thread had set for CUDA before it entered.
typedef struct {
  CUcontext context;
  CUstreamCaptureMode capture_mode;
} ThreadState;

/// Makes the device the calling thread's, until it gets its own state back. NULL only saves that.
ThreadState gpu_enter(const Gpu *gpu);
void gpu_leave(ThreadState previous);

/// Gets a context, unless it has one, and makes that the calling thread's.
PinfoldStatus gpu_open_context(Gpu *gpu, PinfoldError *why);

/// Makes the streams and the pool, and loads the kernels, which would stall audio later. After a
/// failure it may be called again.
PinfoldStatus gpu_init(Gpu *gpu, PinfoldError *why);

/// Undoes both, for a context that it owns. All streams are at rest.
void gpu_close_context(Gpu *gpu);

/// Turns a CUDA error into a status and a message that begins with `doing`.
PinfoldStatus gpu_status(cudaError_t error, const char *doing, PinfoldError *why);

/// Notes the first fault.
void gpu_fail(Gpu *gpu, const char *fault);

/// The fault of a device that has stood still for too long.
extern const char gpu_stalled[];

/// Notes an error, if it is one, as the fault. Returns whether all is well.
bool gpu_check(Gpu *gpu, cudaError_t error);

/// Waits, without spinning, for the work queued on a stream so far. If that fails the work may
/// still be under way, so the device has a fault.
cudaError_t gpu_await_stream(Gpu *gpu, cudaStream_t stream);
cudaError_t gpu_await_event(Gpu *gpu, cudaEvent_t event);

/// Waits as long for a condition. False if the device has a fault first, or gets one by the wait.
bool gpu_await(Gpu *gpu, bool (*has_come)(void *context), void *context);

/// Whether a stream comes to rest, or dies. After a fault it is given little time.
bool gpu_falls_idle(Gpu *gpu, cudaStream_t stream);

/// Makes the calling thread a service of the device: above ordinary work, where that is allowed.
void gpu_serve(const Gpu *gpu);

#endif
