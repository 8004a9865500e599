// SPDX-License-Identifier: ISC
// The suites by name, and what each needs.
#ifndef PINFOLD_BENCH_SUITE_LIST_H
#define PINFOLD_BENCH_SUITE_LIST_H

typedef enum { GPU_UNUSED, GPU_OPTIONAL, GPU_NEEDED } GpuUse;

/// Each is a function suite_NAME.
#define SUITES(X)                                                                                  \
  X(latency, GPU_NEEDED)                                                                           \
  X(blocks, GPU_NEEDED)                                                                            \
  X(instances, GPU_NEEDED)                                                                         \
  X(crowds, GPU_OPTIONAL)                                                                          \
  X(large, GPU_NEEDED)                                                                             \
  X(tail, GPU_NEEDED)                                                                              \
  X(bandwidth, GPU_NEEDED)                                                                         \
  X(shared, GPU_NEEDED)                                                                            \
  X(stalls, GPU_NEEDED)                                                                            \
  X(overflow, GPU_NEEDED)                                                                          \
  X(cpu, GPU_UNUSED)                                                                               \
  X(silence, GPU_UNUSED)                                                                           \
  X(fft, GPU_UNUSED)                                                                               \
  X(auto, GPU_OPTIONAL)                                                                            \
  X(plugins, GPU_OPTIONAL)                                                                         \
  X(motion, GPU_OPTIONAL)                                                                          \
  X(load, GPU_UNUSED)                                                                              \
  X(render, GPU_UNUSED)                                                                            \
  X(soak, GPU_OPTIONAL)

/// "|latency|blocks" and so on.
#define SUITE_NAMES SUITES(NAME_SUITE)
#define NAME_SUITE(name, gpu) "|" #name

#endif
