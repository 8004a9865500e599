// SPDX-License-Identifier: ISC
// The GPU module's own host code, linked to a fake of the CUDA runtime, the driver, cuFFT and the
// kernels. Streams are threads. It has whatever trouble a test orders, and ends the process if work
// touches memory that is not there, or the host reads the device's.
#ifndef PINFOLD_TESTS_FAKE_GPU_H
#define PINFOLD_TESTS_FAKE_GPU_H

#include <pinfold/devices.h>

#include <stdatomic.h>

typedef enum {
  FAKE_WELL,
  FAKE_LOST,    ///< Every call fails with FAKE_LOST_TEXT, and queued work stands still.
  FAKE_CRASHED, ///< Every call fails as after a crashed kernel, and queued work is dropped.
} FakeCondition;

#define FAKE_LOST_TEXT "the context was lost"
#define FAKE_CRASHED_TEXT "an illegal memory access was encountered"

/// The module exports one, as `pinfold_fake_gpu`. Trouble is the first device's.
typedef struct {
  // These are read once, when the devices are first listed.
  PinfoldDevice device;
  uint32_t device_count;
  int driver_version; ///< As CUDA counts it.
  _Atomic uint64_t
      identity;        ///< Processes with the same one share the card. It starts as the process id.
  double memory_rate;  ///< In bytes a second.
  bool maps_host_only; ///< As before CUDA 12.2, the driver's virtual memory is not the host's.

  atomic_bool host_uses_cuda; ///< The primary context is active.
  _Atomic FakeCondition condition;
  atomic_bool stalled;       ///< Work stops, also halfway with its output spoilt.
  atomic_bool jobs_stall;    ///< The resident kernel takes no job, but filters still load.
  atomic_bool hollow;        ///< Jobs answer with silence, and so take any load.
  atomic_bool out_of_memory; ///< No more device memory is given.
  _Atomic uint64_t room; ///< The device memory in use at which only a reserve is said to be free.
  atomic_uint setup_delay_ms; ///< What each copy to the device takes.
  /// If set, it is cleared by the next call from a chain of callers that has not failed before,
  /// which then fails.
  atomic_bool fails_new_call;

  _Atomic uint64_t device_bytes, pinned_bytes; ///< In use.
  atomic_int objects;                          ///< Events, graphs and their instances.
  atomic_int contexts;                         ///< Other than the primary one.
  atomic_uint launches;                        ///< Of graphs.
  atomic_uint copies;                          ///< Between host and device.
  atomic_uint transforms;                      ///< Of a window of input.
  atomic_uint results;        ///< Blocks that were computed, for all of a job's outputs.
  atomic_uint wraps;          ///< How often a lane's counter went past 2^32.
  atomic_uint stalling_calls; ///< Those that would hold up every other thread's launches.

  uint32_t (*stages)(void); ///< On the first device.
} FakeGpu;

extern FakeGpu pinfold_fake_gpu;

#endif
