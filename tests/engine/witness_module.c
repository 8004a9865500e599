// SPDX-License-Identifier: ISC
#include "engine/witness.h"

#include "support/wait.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cupti_callbacks.h>
#include <cupti_result.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

static CUpti_SubscriberHandle subscriber;
static _Atomic uint64_t calls, copies, graph_copies;
static _Atomic int64_t pinned_blocks, device_blocks;
static const char *_Atomic last_copy;
static _Thread_local uint64_t own_calls;
static _Thread_local bool capturing;

static void count_blocks(const char *name) {
  if (strstr(name, "cuMemHostAlloc") || strstr(name, "cuMemAllocHost") ||
      strstr(name, "cuMemHostRegister") || strstr(name, "cuMemMap")) {
    pinned_blocks++;
  } else if (strstr(name, "cuMemFreeHost") || strstr(name, "cuMemHostUnregister") ||
             strstr(name, "cuMemUnmap")) {
    pinned_blocks--;
  } else if (strstr(name, "cuMemAlloc") || strstr(name, "cuGraphInstantiate")) {
    device_blocks++;
  } else if (strstr(name, "cuMemFree") || strstr(name, "cuGraphExecDestroy")) {
    device_blocks--;
  }
}

static void CUPTIAPI see_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void *data) {
  (void)context, (void)id;
  const CUpti_CallbackData *call = data;
  const char *name = call->functionName;
  if (call->callbackSite == CUPTI_API_EXIT) {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && *(const int *)call->functionReturnValue == 0) {
      count_blocks(name);
    }
    return;
  }
  calls++;
  own_calls++;
  capturing = strstr(name, "BeginCapture") || (capturing && !strstr(name, "EndCapture"));
  if (strstr(name, "Memcpy") || strstr(name, "MemPrefetch")) {
    copies++;
    graph_copies += capturing || strstr(name, "Node");
    last_copy = name;
  }
}

static const char *watch(void) {
  calls = copies = graph_copies = 0;
  pinned_blocks = 0;
  device_blocks = 0;
  CUptiResult result = cuptiSubscribe(&subscriber, see_call, NULL);
  result = result ? result : cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  result = result ? result : cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  const char *text = "CUPTI failed";
  cuptiGetResultString(result, &text);
  return result ? text : NULL;
}

static void stop_watching(void) {
  cuptiUnsubscribe(subscriber);
}

static WitnessCounts counts(void) {
  return (WitnessCounts){calls,         copies,        graph_copies, own_calls,
                         pinned_blocks, device_blocks, last_copy};
}

static const char *free_device_bytes(uint64_t *bytes) {
  size_t available = 0;
  size_t total = 0;
  const cudaError_t error = cudaMemGetInfo(&available, &total);
  *bytes = available;
  return error ? cudaGetErrorString(error) : NULL;
}

static const char *time_free(double *seconds) {
  void *memory = NULL;
  cudaError_t error = cudaMalloc(&memory, 8u << 20);
  const double start = test_now();
  error = error ? error : cudaFree(memory);
  *seconds = test_now() - start;
  return error ? cudaGetErrorString(error) : NULL;
}

static void *filling;

static const char *fill_device(uint64_t left_bytes) {
  size_t available = 0;
  size_t total = 0;
  cudaError_t error = cudaMemGetInfo(&available, &total);
  error = error ? error : cudaMalloc(&filling, available - total / 20 - left_bytes);
  return error ? cudaGetErrorString(error) : NULL;
}

static void empty_device(void) {
  cudaFree(filling);
}

// As text, so that the module needs no CUDA compiler.
static const char spin[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                           ".visible .entry spin() {\n"
                           "  .reg .u64 now, end;\n"
                           "  .reg .pred early;\n"
                           "  mov.u64 end, %globaltimer;\n"
                           "  add.u64 end, end, 20000000;\n"
                           "again:\n"
                           "  mov.u64 now, %globaltimer;\n"
                           "  setp.lt.u64 early, now, end;\n"
                           "  @early bra again;\n"
                           "  ret;\n"
                           "}\n";

static const char *keep_busy(double seconds) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
#define DRIVER(name) ((__typeof__(name) *)dlsym(driver, #name))
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  bool works = driver && !cudaFree(NULL) && !DRIVER(cuModuleLoadData)(&module, spin) &&
               !DRIVER(cuModuleGetFunction)(&kernel, module, "spin");
  for (const double end = test_now() + seconds; works && test_now() < end;) {
    works = !DRIVER(cuLaunchKernel)(kernel, 64, 1, 1, 64, 1, 1, 0, NULL, NULL, NULL) &&
            !cudaDeviceSynchronize();
  }
#undef DRIVER
  return works ? NULL : "the busy kernel does not run";
}

__attribute__((visibility("default")))
const Witness pinfold_test_witness = {watch,     stop_watching, counts,       free_device_bytes,
                                      time_free, fill_device,   empty_device, keep_busy};
