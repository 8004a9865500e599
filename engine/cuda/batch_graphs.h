// SPDX-License-Identifier: ISC
// The graphs that run batches, and their memory. They are all made before the first stage, so
// instances come and go without a graph being touched. For any thread but audio.
#ifndef PINFOLD_CUDA_BATCH_GRAPHS_H
#define PINFOLD_CUDA_BATCH_GRAPHS_H

#include "cuda/cufft_plans.h"
#include "cuda/memory.h"

enum { BLOCK_CLASSES = 4 };

/// Those of one partition size.
typedef struct {
  BatchSpace space; ///< With the most rows.
  void *work;
  cudaStream_t stream;
  cudaGraphExec_t graphs[ROW_CLASSES][BLOCK_CLASSES];
} SizeGraphs;

typedef struct {
  Gpu *gpu;
  uint32_t size_count;
  SizeGraphs sizes[PARTITION_SIZES];
  Arena mapped, on_device;
} BatchGraphs;

/// Takes zeroed graphs. Free them whatever the result.
PinfoldStatus batch_graphs_init(BatchGraphs *graphs, Gpu *gpu, PinfoldError *why);

/// Their streams are at rest.
void batch_graphs_free(BatchGraphs *graphs);

/// A batch's work, which may be captured.
typedef struct {
  Gpu *gpu;
  BatchSpace space;
  void *work;
} BatchRecipe;

/// The GraphRecipe for one.
cudaError_t batch_queue(void *context, cudaStream_t stream);

/// Launches the smallest graph that has room for the list, which is the size's next.
cudaError_t batch_launch(const SizeGraphs *size, const BatchList *list);

#endif
