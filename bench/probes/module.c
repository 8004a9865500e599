// SPDX-License-Identifier: ISC
#include "probes/parts.h"

static PinfoldStatus occupy(uint32_t device, uint64_t ns, PinfoldError *why) {
  uint32_t multiprocessors = 0;
  cudaError_t error = probe_select(device, &multiprocessors);
  if (!error)
    error = probe_launch_occupy(ns, multiprocessors, NULL);
  if (!error)
    error = cudaStreamSynchronize(NULL);
  return probe_status(error, "keeping the GPU busy", why);
}

const struct GpuProbes pinfold_gpu_probes = {
    .echo_open = probe_echo_open,
    .echo = probe_echo,
    .echo_tend = probe_echo_tend,
    .echo_close = probe_echo_close,
    .transfer = probe_transfer,
    .scattered_reads = probe_scattered_reads,
    .read_bandwidth = probe_read_bandwidth,
    .occupy = occupy,
    .table_init = spectra_table_init,
    .table_free = spectra_table_free,
};
