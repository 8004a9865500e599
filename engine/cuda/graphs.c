// SPDX-License-Identifier: ISC
#include "cuda/graphs.h"

#include "base/numbers.h"

#include <stdlib.h>

// The reserve is enough for the batches, and some hundreds of heads.
enum { CAPTURE_ATTEMPTS = 5, RESERVED_GRAPHS = 512, RESERVED_NODES = 6 };

static cudaError_t capture(Gpu *gpu, GraphRecipe recipe, void *context, cudaGraph_t *graph) {
  pthread_mutex_lock(&gpu->capture_lock);
  // Another library spoils a capture by synchronising the whole device meanwhile.
  cudaError_t error = cudaErrorStreamCaptureInvalidated;
  for (int attempt = 0; error == cudaErrorStreamCaptureInvalidated && attempt < CAPTURE_ATTEMPTS;
       attempt++) {
    (void)cudaGetLastError();
    // Thread-local, so that other threads of the host may go on calling CUDA.
    error = cudaStreamBeginCapture(gpu->capture, cudaStreamCaptureModeThreadLocal);
    if (!error) {
      const cudaError_t queued = recipe(context, gpu->capture);
      error = cudaStreamEndCapture(gpu->capture, graph);
      error = error ? error : queued;
    }
  }
  pthread_mutex_unlock(&gpu->capture_lock);
  return error;
}

static cudaError_t instantiate(Gpu *gpu, GraphRecipe recipe, void *context, cudaGraphExec_t *graphs,
                               size_t count) {
  cudaGraph_t captured = NULL;
  cudaError_t error = capture(gpu, recipe, context, &captured);
  for (size_t g = 0; !error && g < count; g++) {
    error = cudaGraphInstantiateWithFlags(&graphs[g], captured, 0);
    if (!error)
      error = cudaGraphUpload(graphs[g], gpu->setup);
  }
  if (captured)
    (void)gpu_status(cudaGraphDestroy(captured), "", NULL);
  return error;
}

cudaError_t graph_make(Gpu *gpu, GraphRecipe recipe, void *context, cudaGraphExec_t *graph) {
  return instantiate(gpu, recipe, context, graph, 1);
}

void graph_free(cudaGraphExec_t graph) {
  if (graph)
    (void)gpu_status(cudaGraphExecDestroy(graph), "", NULL);
}

static cudaError_t queue_placeholders(void *context, cudaStream_t stream) {
  (void)context;
  const SpectraRun nowhere = {.shift = log2_of(SMALLEST_PARTITION)};
  cudaError_t error = cudaSuccess;
  for (int node = 0; !error && node < RESERVED_NODES; node++)
    error = launch_store_filter(NULL, 0, nowhere, stream);
  return error;
}

PinfoldStatus graphs_prepare(Gpu *gpu, PinfoldError *why) {
  if (gpu->capture)
    return PINFOLD_OK;
  cudaGraphExec_t *reserve = calloc(RESERVED_GRAPHS, sizeof(cudaGraphExec_t));
  if (!reserve)
    return FAIL_NO_MEMORY(why);
  cudaError_t error = cudaStreamCreateWithFlags(&gpu->capture, cudaStreamNonBlocking);
  if (!error)
    error = instantiate(gpu, queue_placeholders, NULL, reserve, RESERVED_GRAPHS);
  if (!error)
    error = gpu_await_stream(gpu, gpu->setup);
  // The driver keeps the memory.
  for (size_t g = 0; g < RESERVED_GRAPHS && reserve[g]; g++)
    graph_free(reserve[g]);
  free((void *)reserve);
  return gpu_status(error, "cannot make graphs", why);
}
