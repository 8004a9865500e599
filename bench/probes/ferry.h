// SPDX-License-Identifier: ISC
// The host's side of a resident kernel that does nothing but copy when a doorbell rings.
#ifndef PINFOLD_BENCH_PROBES_FERRY_H
#define PINFOLD_BENCH_PROBES_FERRY_H

#include "probes/kernels.h"

#include <stdbool.h>

typedef struct {
  FerryRoute route; ///< As the device sees it.
  FerryBell *bell;
  cudaStream_t stream;
  uint32_t multiprocessors;
  uint32_t requests, leases;
  uint64_t lease_ns;
  cudaError_t error; ///< The first one, after which nothing more is asked of the GPU.
} Ferry;

/// Makes `device` this thread's, and counts its multiprocessors. [not audio]
cudaError_t probe_select(uint32_t device, uint32_t *multiprocessors);

/// Allocates zeroed mapped memory, which cudaFreeHost frees. [not audio]
cudaError_t probe_map(size_t bytes, void **host, void **device);

/// Starts the kernel on a route whose source and target are set. Close it whatever the result.
/// [not audio]
cudaError_t ferry_open(Ferry *ferry, uint32_t device, FerryRoute route, int64_t lease_ns);

/// Rings, and waits a bounded time for the answer. [owner]
bool ferry_cross(Ferry *ferry);

/// Keeps the next lease queued behind the one that runs. [owner]
void ferry_renew(Ferry *ferry);

/// Waits for the leases to end. A zeroed ferry may be closed. [owner]
void ferry_close(Ferry *ferry);

#endif
