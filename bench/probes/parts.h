// SPDX-License-Identifier: ISC
// The members of pinfold_gpu_probes, which probes.h describes.
#ifndef PINFOLD_BENCH_PROBES_PARTS_H
#define PINFOLD_BENCH_PROBES_PARTS_H

#include "base/error.h"
#include "probes/probes.h"
#include "probes/relay.h"

/// Words a CUDA error for the user; cudaSuccess gives PINFOLD_OK. [not audio]
static inline PinfoldStatus probe_status(cudaError_t error, const char *probe, PinfoldError *why) {
  if (!error)
    return PINFOLD_OK;
  return FAIL(why, error == cudaErrorMemoryAllocation ? PINFOLD_NO_MEMORY : PINFOLD_DEVICE_FAILED,
              "%s failed: %s", probe, cudaGetErrorString(error));
}

PinfoldStatus probe_echo_open(uint32_t device, uint32_t inputs, uint32_t outputs, uint32_t frames,
                              GpuEcho **echo, PinfoldError *why);
void probe_echo(GpuEcho *echo, const float *const *in, float *const *out);
PinfoldStatus probe_echo_tend(GpuEcho *echo, PinfoldError *why);
void probe_echo_close(GpuEcho *echo);

PinfoldStatus probe_transfer(uint32_t device, LinkMethod method, bool to_device, size_t bytes,
                             double *seconds, PinfoldError *why);
PinfoldStatus probe_scattered_reads(uint32_t device, uint32_t piece_bytes, double *bytes_per_second,
                                    PinfoldError *why);
PinfoldStatus probe_read_bandwidth(uint32_t device, double *bytes_per_second, PinfoldError *why);

#endif
