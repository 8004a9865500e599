// SPDX-License-Identifier: ISC
// Launchers of the benchmark's kernels, none of which convolves.
#ifndef PINFOLD_BENCH_PROBES_KERNELS_H
#define PINFOLD_BENCH_PROBES_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// In mapped host memory, each word on a cache line of its own.
typedef struct {
  uint32_t rung __attribute__((aligned(128)));     ///< The host counts requests here,
  uint32_t answered __attribute__((aligned(128))); ///< and the kernel its answers.
  uint32_t leases_ended __attribute__((aligned(128)));
} RelayBell;

/// In device memory, zeroed.
typedef struct {
  unsigned long long order; ///< The last lease that ended, above the last request.
  uint32_t finished;        ///< Thread blocks that are done with this request.
  uint32_t answered;
} RelayRelay;

/// For each request the relay reads the whole source and fills the target from it, starting over
/// where the target is longer. Lengths that differ are multiples of four words.
typedef struct {
  RelayBell *bell;
  RelayRelay *relay;
  const uint32_t *source;
  uint32_t *target;
  uint32_t source_words, target_words;
} RelayRoute;

/// Serves requests for `lease_ns` and ends. Leases count from 1.
cudaError_t probe_launch_relay(const RelayRoute *route, uint32_t lease, uint64_t lease_ns,
                               uint32_t multiprocessors, cudaStream_t stream);

/// Reads `pieces` pieces of `piece_bytes` from all over `memory`. Both sizes are powers of two.
cudaError_t probe_launch_scatter(const void *memory, size_t bytes, uint32_t piece_bytes,
                                 uint32_t pieces, uint32_t *sink, cudaStream_t stream);

/// Reads `memory`, a multiple of 64 KiB, once.
cudaError_t probe_launch_read(const void *memory, size_t bytes, uint32_t *sink,
                              cudaStream_t stream);

/// Keeps every multiprocessor busy for `ns` of the GPU's time.
cudaError_t probe_launch_occupy(uint64_t ns, uint32_t multiprocessors, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
