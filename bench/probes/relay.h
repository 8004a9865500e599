// SPDX-License-Identifier: ISC
// The host's side of a resident kernel that does nothing but copy when a doorbell rings.
#ifndef PINFOLD_BENCH_PROBES_RELAY_H
#define PINFOLD_BENCH_PROBES_RELAY_H

#include "probes/kernels.h"

#include <stdbool.h>

typedef struct {
  RelayRoute route; ///< As the device sees it.
  RelayBell *bell;
  cudaStream_t stream;
  uint32_t multiprocessors;
  uint32_t requests, leases;
  uint64_t lease_ns;
  cudaError_t error; ///< The first one, after which nothing more is asked of the GPU.
} Relay;

/// Makes `device` this thread's, and counts its multiprocessors. [not audio]
cudaError_t probe_select(uint32_t device, uint32_t *multiprocessors);

/// Allocates zeroed mapped memory, which cudaFreeHost frees. [not audio]
cudaError_t probe_map(size_t bytes, void **host, void **device);

/// Starts the kernel on a route whose source and target are set. Close it whatever the result.
/// [not audio]
cudaError_t relay_open(Relay *relay, uint32_t device, RelayRoute route, int64_t lease_ns);

/// Asks for a copy. [owner]
void relay_ring(Relay *relay);

/// Waits a bounded time for the answer. [owner]
bool relay_await(Relay *relay);

/// Keeps the next lease queued behind the one that runs. [owner]
void relay_renew(Relay *relay);

/// Waits for the leases to end. A zeroed relay may be closed. [owner]
void relay_close(Relay *relay);

#endif
