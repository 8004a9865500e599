// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/calls.h"

#include "support/require.h"
#include "support/wait.h"

#include <execinfo.h>
#include <pthread.h>

enum { CALLERS = 8, MOST_CHAINS = 4096 };

PINFOLD_API FakeGpu pinfold_fake_gpu = {.device = {.name = "Fake GPU",
                                                   .capability = 90,
                                                   .multiprocessors = 132,
                                                   .memory_bytes = UINT64_C(80) << 30,
                                                   .maps_host_memory = true,
                                                   .unified_addressing = true,
                                                   .has_cufft = true,
                                                   .pcie_generation = 5,
                                                   .pcie_lanes = 16},
                                        .device_count = 1,
                                        .memory_rate = 3.35e12,
                                        .driver_version = CUDART_VERSION,
                                        .room = UINT64_C(70) << 30};

_Thread_local int fake_device = NO_DEVICE;

static bool is_new_chain(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint64_t failed[MOST_CHAINS];
  static size_t count;
  void *callers[CALLERS];
  uint64_t chain = 0;
  for (int depth = backtrace(callers, CALLERS); depth--;)
    chain = chain * 1000003 + (uintptr_t)callers[depth];
  pthread_mutex_lock(&lock);
  size_t at = 0;
  while (at < count && failed[at] != chain)
    at++;
  const bool fails = at == count && atomic_exchange(&pinfold_fake_gpu.fails_new_call, false);
  if (fails && count == MOST_CHAINS)
    test_die("too many chains of callers");
  if (fails)
    failed[count++] = chain;
  pthread_mutex_unlock(&lock);
  return fails;
}

cudaError_t fake_call(void) {
  if (fake_device == NO_DEVICE)
    test_die("a thread that has entered no device called CUDA");
  const FakeCondition condition = fake_device == 0 ? pinfold_fake_gpu.condition : FAKE_WELL;
  if (condition != FAKE_WELL)
    return condition == FAKE_LOST ? FAKE_LOST_ERROR : cudaErrorIllegalAddress;
  return pinfold_fake_gpu.fails_new_call && is_new_chain() ? cudaErrorMemoryAllocation
                                                           : cudaSuccess;
}

bool fake_may_work(void) {
  if (fake_device != 0)
    return true;
  while (pinfold_fake_gpu.condition == FAKE_LOST ||
         (pinfold_fake_gpu.condition == FAKE_WELL && pinfold_fake_gpu.stalled))
    test_sleep(100e-6);
  return pinfold_fake_gpu.condition != FAKE_CRASHED;
}

void fake_pause(uint32_t looks) {
  if (looks < 100)
    sched_yield();
  else
    test_sleep(looks < 200 ? 20e-6 : 200e-6);
}

cudaError_t cudaGetLastError(void) {
  return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
  switch (error) {
  case FAKE_LOST_ERROR:
    return FAKE_LOST_TEXT;
  case cudaErrorIllegalAddress:
    return FAKE_CRASHED_TEXT;
  case cudaErrorMemoryAllocation:
    return "out of memory";
  default:
    return "another error";
  }
}
