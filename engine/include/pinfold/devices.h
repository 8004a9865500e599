// SPDX-License-Identifier: ISC
// The GPUs of this machine, and what Pinfold would do with each.
#ifndef PINFOLD_DEVICES_H
#define PINFOLD_DEVICES_H

#include <pinfold/settings.h>

#define PINFOLD_MAX_DEVICES 16u

typedef struct {
  char name[256];
  uint32_t capability; ///< 90 for compute capability 9.0.
  uint32_t multiprocessors;
  uint64_t memory_bytes;
  bool maps_host_memory;
  bool integrated;
  bool unified_addressing;
  bool watchdog;            ///< The driver ends kernels that run for long.
  bool display;             ///< The card drives a display.
  bool has_cufft;           ///< The cuFFT library was found.
  bool lacks_memory_pools;  ///< As on a share of a virtual GPU.
  uint32_t pcie_generation; ///< The most that card and slot allow; 0 if unknown.
  uint32_t pcie_lanes;      ///< 0 if unknown.
  PinfoldBackend choice;    ///< What auto picks here where latency matters most.
  char reason[256];         ///< Why, as one line for the user.
  uint64_t reserved[4];
} PinfoldDevice;

/// Describes up to PINFOLD_MAX_DEVICES GPUs. With none, it returns PINFOLD_UNAVAILABLE and says
/// what is missing. [not audio]
PINFOLD_API PinfoldStatus pinfold_devices(PinfoldDevice devices[PINFOLD_MAX_DEVICES],
                                          uint32_t *count, PinfoldError *why);

/// The instruction set that the cpu back end uses, such as "avx2". [not audio]
PINFOLD_API const char *pinfold_cpu_instructions(void);

#endif
