// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/streams.h"

#include "base/thread.h"
#include "cuda/driver.h"
#include "engine/fake_gpu/blocks.h"
#include "support/require.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENT_BYTES = 160, MOST_NODES = 32 };

typedef struct Node {
  _Alignas(16) char arguments[MOST_ARGUMENT_BYTES];
  FakeWork *work;
  struct Node *next;
} Node;

struct CUgraph_st {
  size_t count;
  Node *nodes;
};

struct CUstream_st {
  int device;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  Node *first, *last; ///< The first is the one that runs.
  uint64_t queued, done;
  bool is_ending;
  pthread_t thread;
  cudaGraph_t capture;
};

struct CUevent_st {
  cudaStream_t stream;
  uint64_t queued;
};

static void *run_stream(void *context) {
  cudaStream_t stream = context;
  fake_device = stream->device;
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
  pthread_mutex_lock(&stream->lock);
  while (!stream->is_ending) {
    Node *node = stream->first;
    if (!node) {
      pthread_cond_wait(&stream->changed, &stream->lock);
      continue;
    }
    pthread_mutex_unlock(&stream->lock);
    if (fake_may_work())
      node->work(node->arguments);
    pthread_mutex_lock(&stream->lock);
    stream->first = node->next;
    stream->done++;
    free(node);
  }
  pthread_mutex_unlock(&stream->lock);
  return NULL;
}

static void append(cudaStream_t stream, const Node *nodes, size_t count) {
  pthread_mutex_lock(&stream->lock);
  for (size_t n = 0; n < count; n++) {
    Node *node = test_zeros(1, sizeof *node);
    *node = nodes[n];
    *(stream->first ? &stream->last->next : &stream->first) = node;
    stream->last = node;
    stream->queued++;
  }
  pthread_mutex_unlock(&stream->lock);
  pthread_cond_signal(&stream->changed);
}

void fake_queue(cudaStream_t stream, FakeWork *work, const void *arguments, size_t bytes) {
  cudaGraph_t capture = stream->capture;
  if (bytes > MOST_ARGUMENT_BYTES || stream->device != fake_device ||
      (capture && capture->count == MOST_NODES))
    test_die("the fake cannot queue that");
  Node node = {.work = work};
  memcpy(node.arguments, arguments, bytes);
  if (capture)
    capture->nodes[capture->count++] = node;
  else
    append(stream, &node, 1);
}

cudaError_t fake_launch(cudaStream_t stream, FakeWork *work, const void *arguments, size_t bytes) {
  FAIL_IF_ORDERED(cudaError_t);
  fake_queue(stream, work, arguments, bytes);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
  *leastPriority = 0;
  *greatestPriority = -5;
  return fake_call();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority) {
  (void)flags, (void)priority;
  FAIL_IF_ORDERED(cudaError_t);
  cudaStream_t stream = *pStream = test_zeros(1, sizeof *stream);
  stream->device = fake_device;
  pthread_mutex_init(&stream->lock, NULL);
  pthread_cond_init(&stream->changed, NULL);
  if (!thread_start(&stream->thread, "fake-stream", run_stream, stream))
    test_die("cannot start a thread");
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
  return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  pthread_mutex_lock(&stream->lock);
  stream->is_ending = true;
  pthread_mutex_unlock(&stream->lock);
  pthread_cond_signal(&stream->changed);
  pthread_join(stream->thread, NULL);
  free(stream);
  return fake_call();
}

static cudaError_t query(cudaStream_t stream, const uint64_t *queued) {
  pthread_mutex_lock(&stream->lock);
  const bool is_done = stream->done >= *queued;
  pthread_mutex_unlock(&stream->lock);
  // Work that is dropped must have ended before the memory is given back.
  if (!is_done && pinfold_fake_gpu.condition == FAKE_CRASHED)
    return cudaErrorNotReady;
  FAIL_IF_ORDERED(cudaError_t);
  return is_done ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return query(stream, &stream->queued);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  cudaError_t error = cudaSuccess;
  while ((error = cudaStreamQuery(stream)) == cudaErrorNotReady)
    sched_yield();
  return error;
}

typedef struct {
  const uint32_t *word;
  uint32_t value;
} Waiting;

static void wait_for_value(const void *arguments) {
  const Waiting *waiting = arguments;
  const _Atomic uint32_t *word = fake_reach(waiting->word, sizeof *word);
  for (uint32_t look = 0; (int32_t)(*word - waiting->value) < 0 && fake_may_work(); look++)
    fake_pause(look);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                unsigned flags) {
  (void)flags;
  const Waiting waiting = {(const uint32_t *)addr, value}; // NOLINT(performance-no-int-to-ptr)
  return (CUresult)fake_launch(stream, wait_for_value, &waiting, sizeof waiting);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  (void)flags;
  FAIL_IF_ORDERED(cudaError_t);
  *event = test_zeros(1, sizeof **event);
  pinfold_fake_gpu.objects++;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  FAIL_IF_ORDERED(cudaError_t);
  pthread_mutex_lock(&stream->lock);
  *event = (struct CUevent_st){stream, stream->queued};
  pthread_mutex_unlock(&stream->lock);
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return event->stream ? query(event->stream, &event->queued) : fake_call();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const cudaError_t error = cudaEventQuery(event);
  if (error == cudaErrorNotReady)
    test_die("a wait for an event has no bound");
  return error;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  free(event);
  pinfold_fake_gpu.objects--;
  return fake_call();
}

static cudaGraph_t graph_new(size_t room) {
  cudaGraph_t graph = test_zeros(1, sizeof *graph);
  graph->nodes = test_zeros(room, sizeof(Node));
  pinfold_fake_gpu.objects++;
  return graph;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  free(graph->nodes);
  free(graph);
  pinfold_fake_gpu.objects--;
  return fake_call();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  (void)mode;
  FAIL_IF_ORDERED(cudaError_t);
  stream->capture = graph_new(MOST_NODES);
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
  const cudaError_t error = fake_call();
  if (error)
    cudaGraphDestroy(stream->capture);
  *pGraph = error ? NULL : stream->capture;
  stream->capture = NULL;
  return error;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
  (void)flags;
  FAIL_IF_ORDERED(cudaError_t);
  cudaGraph_t copy = graph_new(graph->count);
  copy->count = graph->count;
  memcpy(copy->nodes, graph->nodes, graph->count * sizeof(Node));
  *pGraphExec = (cudaGraphExec_t)copy;
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream) {
  (void)graphExec, (void)stream;
  return fake_call();
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  FAIL_IF_ORDERED(cudaError_t);
  pinfold_fake_gpu.launches++;
  append(stream, ((cudaGraph_t)graphExec)->nodes, ((cudaGraph_t)graphExec)->count);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return cudaGraphDestroy((cudaGraph_t)graphExec);
}
