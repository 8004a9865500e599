// SPDX-License-Identifier: ISC
#include "cuda/device_list.h"

#include "base/error.h"
#include "base/numbers.h"
#include "cuda/cufft_library.h"
#include "kernels/layout.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static PinfoldDevice known[PINFOLD_MAX_DEVICES];
static cudaUUID_t uuids[PINFOLD_MAX_DEVICES];

const char *device_uuid(uint32_t device) {
  return uuids[device].bytes;
}

double device_link_rate(uint32_t device) {
  // PCIe carries a gigabyte a second on each lane in its third generation, and twice as much in
  // each later one. Half is left for its overhead, and for bursts.
  const uint32_t generation = known[device].pcie_generation ? known[device].pcie_generation : 3;
  const uint32_t lanes = known[device].pcie_lanes ? known[device].pcie_lanes : 16;
  return 0.5 * ldexp(1e9, (int)generation - 3) * lanes;
}

uint32_t device_attribute(uint32_t device, int attribute) {
  int value = 0;
  const bool is_known =
      !cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)attribute, (int)device);
  return is_known ? (uint32_t)value : 0;
}

double device_memory_rate(uint32_t device) {
  // The clock is in kHz and carries two bits a cycle. A card that does not say counts as a small
  // one.
  const double rate = 2e3 * device_attribute(device, cudaDevAttrMemoryClockRate) *
                      device_attribute(device, cudaDevAttrGlobalMemoryBusWidth) / 8;
  return rate > 0 ? rate : 100e9;
}

uint32_t device_largest_partition(uint32_t device) {
  const uint32_t other_shared_bytes = 16 << 10;
  const uint32_t shared = device_attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return shared >= LARGEST_PARTITION * BIN_BYTES + other_shared_bytes ? LARGEST_PARTITION
                                                                      : LARGEST_PARTITION / 2;
}

/// The display and the link are known only to the driver's management library, which is optional.
static void ask_management_library(uint32_t index, PinfoldDevice *device) {
  typedef int (*Query)(void *card, unsigned *value);
  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library)
    return;
  int (*init)(void) = (int (*)(void))dlsym(library, "nvmlInit_v2");
  int (*shut_down)(void) = (int (*)(void))dlsym(library, "nvmlShutdown");
  int (*find)(const char *, void **) =
      (int (*)(const char *, void **))dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
  const Query display = (Query)dlsym(library, "nvmlDeviceGetDisplayActive");
  const Query generation = (Query)dlsym(library, "nvmlDeviceGetMaxPcieLinkGeneration");
  const Query lanes = (Query)dlsym(library, "nvmlDeviceGetMaxPcieLinkWidth");
  if (init && shut_down && find && display && generation && lanes && init() == 0) {
    char address[32];
    void *card = NULL;
    unsigned value = 0;
    if (!cudaDeviceGetPCIBusId(address, sizeof address, (int)index) && find(address, &card) == 0) {
      device->display = display(card, &value) == 0 && value;
      device->pcie_generation = generation(card, &value) == 0 ? value : 0;
      device->pcie_lanes = lanes(card, &value) == 0 ? value : 0;
    }
    shut_down();
  }
  dlclose(library);
}

static cudaError_t describe(uint32_t index, PinfoldDevice *device) {
  struct cudaDeviceProp properties;
  const cudaError_t error = cudaGetDeviceProperties(&properties, (int)index);
  if (error)
    return error;
  *device = (PinfoldDevice){.capability = (uint32_t)(10 * properties.major + properties.minor),
                            .multiprocessors = (uint32_t)properties.multiProcessorCount,
                            .memory_bytes = properties.totalGlobalMem,
                            .maps_host_memory = properties.canMapHostMemory,
                            .integrated = properties.integrated,
                            .unified_addressing = properties.unifiedAddressing,
                            .watchdog = device_attribute(index, cudaDevAttrKernelExecTimeout),
                            .has_cufft = cufft_library() != NULL};
  device->lacks_memory_pools = !properties.memoryPoolsSupported;
  uuids[index] = properties.uuid;
  (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
  ask_management_library(index, device);
  return cudaSuccess;
}

static PinfoldStatus explain_absence(cudaError_t error, PinfoldError *why) {
  int driver = 0;
  (void)cudaDriverGetVersion(&driver);
  if (driver == 0)
    return FAIL(why, PINFOLD_UNAVAILABLE, "no GPU: no NVIDIA driver is installed");
  if (error == cudaErrorInsufficientDriver)
    return FAIL(why, PINFOLD_UNAVAILABLE,
                "no GPU: the NVIDIA driver is for CUDA %d.%d, and this build needs %d or newer",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  return FAIL(why, PINFOLD_UNAVAILABLE, "no GPU: %s", cudaGetErrorString(error));
}

PinfoldStatus device_list(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                          PinfoldError *why) {
  // Asking takes tens of milliseconds, and each load asks.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint32_t known_count;

  cudaError_t error = cudaSuccess;
  pthread_mutex_lock(&lock);
  if (known_count == 0) {
    int present = 0;
    error = cudaGetDeviceCount(&present);
    const uint32_t listed = MIN((uint32_t)present, PINFOLD_MAX_DEVICES);
    for (uint32_t d = 0; !error && d < listed; d++)
      error = describe(d, &known[d]);
    known_count = error ? 0 : listed;
  }
  *count = known_count;
  memcpy(devices, known, known_count * sizeof *known);
  pthread_mutex_unlock(&lock);
  return *count ? PINFOLD_OK : explain_absence(error ? error : cudaErrorNoDevice, why);
}
