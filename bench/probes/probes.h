// SPDX-License-Identifier: ISC
// What the benchmark measures of a GPU apart from any convolution.
#ifndef PINFOLD_BENCH_PROBES_H
#define PINFOLD_BENCH_PROBES_H

#include "lane/spectra_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct GpuEcho GpuEcho;

typedef enum {
  LINK_PAGEABLE,  ///< cudaMemcpy with ordinary memory.
  LINK_PINNED,    ///< cudaMemcpy with pinned memory.
  LINK_ZERO_COPY, ///< A resident kernel, told by a doorbell, works on mapped memory.
  LINK_METHODS,
} LinkMethod;

/// All of it is for a process in which no engine uses the GPU. [not audio]
struct GpuProbes {
  /// Starts a resident kernel that returns input `o % inputs` as output `o`.
  PinfoldStatus (*echo_open)(uint32_t device, uint32_t inputs, uint32_t outputs, uint32_t frames,
                             GpuEcho **echo, PinfoldError *why);
  /// One block there and back. After a failure it does nothing.
  void (*echo)(GpuEcho *echo, const float *const *in, float *const *out);
  /// Call it between blocks: it renews the kernel's lease, and reports a failure.
  PinfoldStatus (*echo_tend)(GpuEcho *echo, PinfoldError *why);
  void (*echo_close)(GpuEcho *echo);

  /// The median time until `bytes`, a multiple of 4, have crossed the link and the host knows it.
  PinfoldStatus (*transfer)(uint32_t device, LinkMethod method, bool to_device, size_t bytes,
                            double *seconds, PinfoldError *why);
  /// How fast a kernel reads scattered pieces, 4 to 1024 bytes each, of mapped host memory.
  PinfoldStatus (*scattered_reads)(uint32_t device, uint32_t piece_bytes, double *bytes_per_second,
                                   PinfoldError *why);
  /// How fast a kernel reads device memory.
  PinfoldStatus (*read_bandwidth)(uint32_t device, double *bytes_per_second, PinfoldError *why);
  /// Keeps the whole GPU busy for `ns` of its time, and returns after that.
  PinfoldStatus (*occupy)(uint32_t device, uint64_t ns, PinfoldError *why);

  /// spectra_table_init and spectra_table_free, so that the benchmark can make a stage of one
  /// level.
  PinfoldStatus (*table_init)(SpectraTable *table, const PinfoldFilter *filter,
                              const PinfoldLevel *level, uint32_t latency, PinfoldError *why);
  void (*table_free)(SpectraTable *table);
};

/// The one exported symbol of the probes' module.
extern __attribute__((visibility("default"))) const struct GpuProbes pinfold_gpu_probes;

#endif
