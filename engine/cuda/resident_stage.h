// SPDX-License-Identifier: ISC
// A stage on the resident kernel.
#ifndef PINFOLD_CUDA_RESIDENT_STAGE_H
#define PINFOLD_CUDA_RESIDENT_STAGE_H

#include "cuda/stage.h"

extern const GpuExecutor resident_executor;

#endif
