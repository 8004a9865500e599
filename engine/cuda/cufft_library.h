// SPDX-License-Identifier: ISC
// The cuFFT library, which is loaded on demand.
#ifndef PINFOLD_CUDA_CUFFT_LIBRARY_H
#define PINFOLD_CUDA_CUFFT_LIBRARY_H

#include <cufft.h>

#define CUFFT_FUNCTIONS(X)                                                                         \
  X(cufftCreate)                                                                                   \
  X(cufftDestroy)                                                                                  \
  X(cufftSetAutoAllocation)                                                                        \
  X(cufftMakePlanMany)                                                                             \
  X(cufftSetStream)                                                                                \
  X(cufftSetWorkArea)                                                                              \
  X(cufftExecR2C)                                                                                  \
  X(cufftExecC2R)

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
  CUFFT_FUNCTIONS(DECLARE)
#undef DECLARE
} CufftLibrary;

/// NULL if it is not installed. [not audio]
const CufftLibrary *cufft_library(void);

#endif
