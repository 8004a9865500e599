// SPDX-License-Identifier: ISC
#include "probes/relay.h"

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

cudaError_t relay_open(Relay *relay, uint32_t device, RelayRoute route, int64_t lease_ns) {
  *relay = (Relay){.route = route, .lease_ns = (uint64_t)lease_ns};
  cudaError_t error = probe_select(device, &relay->multiprocessors);
  if (!error)
    error = cudaStreamCreateWithFlags(&relay->stream, cudaStreamNonBlocking);
  if (!error)
    error = probe_map(sizeof(RelayBell), (void **)&relay->bell, (void **)&relay->route.bell);
  if (!error)
    error = cudaMalloc((void **)&relay->route.relay, sizeof(RelayRelay));
  if (!error)
    error = cudaMemsetAsync(relay->route.relay, 0, sizeof(RelayRelay), relay->stream);
  relay->error = error;
  relay_renew(relay);
  relay_ring(relay);
  relay_await(relay);
  return relay->error;
}

void relay_renew(Relay *relay) {
  while (!relay->error &&
         relay->leases - __atomic_load_n(&relay->bell->leases_ended, __ATOMIC_RELAXED) <
             LEASES_QUEUED)
    relay->error = probe_launch_relay(&relay->route, ++relay->leases, relay->lease_ns,
                                      relay->multiprocessors, relay->stream);
}

void relay_ring(Relay *relay) {
  if (!relay->error)
    __atomic_store_n(&relay->bell->rung, ++relay->requests, __ATOMIC_RELEASE);
}

bool relay_await(Relay *relay) {
  if (relay->error)
    return false;
  const uint32_t request = relay->requests;
  int64_t give_up = 0;
  for (uint32_t spins = 1; __atomic_load_n(&relay->bell->answered, __ATOMIC_ACQUIRE) != request;
       spins++) {
    if (spins % SPINS_PER_LOOK)
      continue;
    relay_renew(relay);
    if (!give_up)
      give_up = clock_now() + PATIENCE_NS;
    if (!relay->error && clock_now() > give_up)
      relay->error = cudaErrorTimeout;
    if (relay->error)
      return false;
  }
  return true;
}

void relay_close(Relay *relay) {
  if (relay->stream) {
    cudaStreamSynchronize(relay->stream);
    cudaStreamDestroy(relay->stream);
  }
  cudaFree(relay->route.relay);
  cudaFreeHost(relay->bell);
}
