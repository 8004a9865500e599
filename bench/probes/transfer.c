// SPDX-License-Identifier: ISC
#include "probes/transfer.h"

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

cudaError_t transfer_open(Transfer *transfer, uint32_t device, TransferRoute route,
                          int64_t lease_ns) {
  *transfer = (Transfer){.route = route, .lease_ns = (uint64_t)lease_ns};
  cudaError_t error = probe_select(device, &transfer->multiprocessors);
  if (!error)
    error = cudaStreamCreateWithFlags(&transfer->stream, cudaStreamNonBlocking);
  if (!error)
    error =
        probe_map(sizeof(TransferBell), (void **)&transfer->bell, (void **)&transfer->route.bell);
  if (!error)
    error = cudaMalloc((void **)&transfer->route.relay, sizeof(TransferRelay));
  if (!error)
    error = cudaMemsetAsync(transfer->route.relay, 0, sizeof(TransferRelay), transfer->stream);
  transfer->error = error;
  transfer_renew(transfer);
  transfer_cross(transfer);
  return transfer->error;
}

void transfer_renew(Transfer *transfer) {
  while (!transfer->error &&
         transfer->leases - __atomic_load_n(&transfer->bell->leases_ended, __ATOMIC_RELAXED) <
             LEASES_QUEUED)
    transfer->error = probe_launch_ferry(&transfer->route, ++transfer->leases, transfer->lease_ns,
                                         transfer->multiprocessors, transfer->stream);
}

bool transfer_cross(Transfer *transfer) {
  if (transfer->error)
    return false;
  const uint32_t request = ++transfer->requests;
  __atomic_store_n(&transfer->bell->rung, request, __ATOMIC_RELEASE);
  int64_t give_up = 0;
  for (uint32_t spins = 1; __atomic_load_n(&transfer->bell->answered, __ATOMIC_ACQUIRE) != request;
       spins++) {
    if (spins % SPINS_PER_LOOK)
      continue;
    transfer_renew(transfer);
    if (!give_up)
      give_up = clock_now() + PATIENCE_NS;
    if (!transfer->error && clock_now() > give_up)
      transfer->error = cudaErrorTimeout;
    if (transfer->error)
      return false;
  }
  return true;
}

void transfer_close(Transfer *transfer) {
  if (transfer->stream) {
    cudaStreamSynchronize(transfer->stream);
    cudaStreamDestroy(transfer->stream);
  }
  cudaFree(transfer->route.relay);
  cudaFreeHost(transfer->bell);
}
