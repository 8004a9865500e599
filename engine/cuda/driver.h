// SPDX-License-Identifier: ISC
// The driver's own API, for the few things that the runtime lacks.
#ifndef PINFOLD_CUDA_DRIVER_H
#define PINFOLD_CUDA_DRIVER_H

#include <cuda.h>

/// Later headers give its name to a version that older drivers lack.
CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev);

/// Every driver that the runtime accepts has all of these.
#define DRIVER_FUNCTIONS(X)                                                                        \
  X(cuDeviceGet)                                                                                   \
  X(cuDevicePrimaryCtxGetState)                                                                    \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuCtxCreate_v2)                                                                                \
  X(cuCtxDestroy_v2)                                                                               \
  X(cuThreadExchangeStreamCaptureMode)                                                             \
  X(cuCtxGetCurrent)                                                                               \
  X(cuCtxSetCurrent)                                                                               \
  X(cuStreamWaitValue32_v2)                                                                        \
  X(cuMemCreate)                                                                                   \
  X(cuMemRelease)                                                                                  \
  X(cuMemAddressReserve)                                                                           \
  X(cuMemAddressFree)                                                                              \
  X(cuMemMap)                                                                                      \
  X(cuMemUnmap)                                                                                    \
  X(cuMemSetAccess)

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
  DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} Driver;

/// Only once the runtime has listed a device. [not audio]
const Driver *driver(void);

#endif
