// SPDX-License-Identifier: ISC
#include "probes/ferry.h"

#include "base/clock.h"

#include <string.h>

#define LEASES_QUEUED 2u
#define PATIENCE_NS (3 * NS_PER_S)
#define SPINS_PER_LOOK 4096u

cudaError_t probe_select(uint32_t device, uint32_t *multiprocessors) {
  int count = 0;
  cudaError_t error = cudaSetDevice((int)device);
  if (!error)
    error = cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, (int)device);
  *multiprocessors = (uint32_t)count;
  return error;
}

cudaError_t probe_map(size_t bytes, void **host, void **device) {
  const cudaError_t error = cudaHostAlloc(host, bytes, cudaHostAllocMapped);
  if (error) {
    *host = NULL;
    return error;
  }
  memset(*host, 0, bytes);
  return cudaHostGetDevicePointer(device, *host, 0);
}

cudaError_t ferry_open(Ferry *ferry, uint32_t device, FerryRoute route, int64_t lease_ns) {
  *ferry = (Ferry){.route = route, .lease_ns = (uint64_t)lease_ns};
  cudaError_t error = probe_select(device, &ferry->multiprocessors);
  if (!error)
    error = cudaStreamCreateWithFlags(&ferry->stream, cudaStreamNonBlocking);
  if (!error)
    error = probe_map(sizeof(FerryBell), (void **)&ferry->bell, (void **)&ferry->route.bell);
  if (!error)
    error = cudaMalloc((void **)&ferry->route.relay, sizeof(FerryRelay));
  if (!error)
    error = cudaMemsetAsync(ferry->route.relay, 0, sizeof(FerryRelay), ferry->stream);
  ferry->error = error;
  ferry_renew(ferry);
  ferry_cross(ferry);
  return ferry->error;
}

void ferry_renew(Ferry *ferry) {
  while (!ferry->error &&
         ferry->leases - __atomic_load_n(&ferry->bell->leases_ended, __ATOMIC_RELAXED) <
             LEASES_QUEUED)
    ferry->error = probe_launch_ferry(&ferry->route, ++ferry->leases, ferry->lease_ns,
                                      ferry->multiprocessors, ferry->stream);
}

bool ferry_cross(Ferry *ferry) {
  if (ferry->error)
    return false;
  const uint32_t request = ++ferry->requests;
  __atomic_store_n(&ferry->bell->rung, request, __ATOMIC_RELEASE);
  int64_t give_up = 0;
  for (uint32_t spins = 1; __atomic_load_n(&ferry->bell->answered, __ATOMIC_ACQUIRE) != request;
       spins++) {
    if (spins % SPINS_PER_LOOK)
      continue;
    ferry_renew(ferry);
    if (!give_up)
      give_up = clock_now() + PATIENCE_NS;
    if (!ferry->error && clock_now() > give_up)
      ferry->error = cudaErrorTimeout;
    if (ferry->error)
      return false;
  }
  return true;
}

void ferry_close(Ferry *ferry) {
  if (ferry->stream) {
    cudaStreamSynchronize(ferry->stream);
    cudaStreamDestroy(ferry->stream);
  }
  cudaFree(ferry->route.relay);
  cudaFreeHost(ferry->bell);
}
