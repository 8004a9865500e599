// SPDX-License-Identifier: ISC
// A GPU module that runs on CPU threads, and has whatever trouble a test orders.
#ifndef PINFOLD_TESTS_FAKE_GPU_H
#define PINFOLD_TESTS_FAKE_GPU_H

#include <pinfold/devices.h>

#include <stdatomic.h>

/// The module exports one, as `pinfold_fake_gpu`. Atomic members may be changed at any time.
typedef struct {
  PinfoldDevice device;       ///< What is listed.
  const char *_Atomic absent; ///< Why there is no device, if there is none.
  /// While `refusal` is not PINFOLD_OK, no stage is made, for this reason.
  const char *_Atomic refusal_reason;
  _Atomic PinfoldStatus refusal;
  atomic_bool refuses_late;     ///< The refusal comes when a stage is started, not when it is made.
  _Atomic uint64_t most_stages; ///< Memory runs out past this many.
  atomic_bool stalled;          ///< Jobs stop halfway, with their output spoilt, until it is false.
  atomic_bool slow_to_start;    ///< Starting a stage takes 100 ms.
  atomic_bool hollow;           ///< New stages answer with silence, and so take any load.
  /// Fails every stage that exists now. `reason` must last.
  void (*fail_stages)(const char *reason);

  atomic_uint stages;   ///< Those that exist.
  atomic_uint requests; ///< For a stage, whether it was made or not.
  atomic_uint starts;   ///< Of a stage, counted as they begin.
  atomic_uint wraps;    ///< How often a lane's counter went past 2^32.
} FakeGpu;

extern FakeGpu pinfold_fake_gpu;

#endif
