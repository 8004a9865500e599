// SPDX-License-Identifier: ISC
// The driver's own API, for the few things that the runtime lacks.
#ifndef PINFOLD_CUDA_DRIVER_H
#define PINFOLD_CUDA_DRIVER_H

#include <cuda.h>

/// Every driver that the runtime accepts has all of these.
#define DRIVER_FUNCTIONS(X)                                                                        \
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
