// SPDX-License-Identifier: ISC
// Making CUDA graphs beside live audio. For any thread but audio.
#ifndef PINFOLD_CUDA_GRAPHS_H
#define PINFOLD_CUDA_GRAPHS_H

#include "cuda/gpu.h"

/// Has the driver set memory aside for graphs, unless it has. When it runs out later, it waits for
/// all queued work and blocks every launch meanwhile. Call it while the device has no stage.
PinfoldStatus graphs_prepare(Gpu *gpu, PinfoldError *why);

typedef cudaError_t (*GraphRecipe)(void *context, cudaStream_t stream);

/// Turns what `recipe` queues on a stream into a graph.
cudaError_t graph_make(Gpu *gpu, GraphRecipe recipe, void *context, cudaGraphExec_t *graph);

/// NULL is ignored.
void graph_free(cudaGraphExec_t graph);

#endif
