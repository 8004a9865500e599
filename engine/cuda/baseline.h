// SPDX-License-Identifier: ISC
// The benchmark's yardstick: the cufft executor, with its head done the conventional way. The
// calling thread copies in, launches, copies out and synchronises.
#ifndef PINFOLD_CUDA_BASELINE_H
#define PINFOLD_CUDA_BASELINE_H

#include "cuda/stage.h"

extern const GpuExecutor baseline_executor;

#endif
