// SPDX-License-Identifier: ISC
// What every call to the fake does first.
#ifndef PINFOLD_TESTS_FAKE_CALLS_H
#define PINFOLD_TESTS_FAKE_CALLS_H

#include "engine/fake_gpu/fake_gpu.h"

#include <cuda_runtime_api.h>

#define FAKE_LOST_ERROR cudaErrorDevicesUnavailable
enum { NO_DEVICE = -1 };

/// The calling thread's.
extern _Thread_local int fake_device;

/// The error that the call is to return, if any. The thread must have entered a device.
cudaError_t fake_call(void);

/// Returns that error from the calling function.
#define FAIL_IF_ORDERED(type)                                                                      \
  do {                                                                                             \
    const cudaError_t ordered = fake_call();                                                       \
    if (ordered)                                                                                   \
      return (type)ordered;                                                                        \
  } while (0)

/// Waits while the calling thread's device stands still. False if its work is to be dropped.
bool fake_may_work(void);

/// One turn of polling, which gets lazier with the number of looks in vain.
void fake_pause(uint32_t looks);

#endif
