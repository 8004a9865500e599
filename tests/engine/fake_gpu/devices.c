// SPDX-License-Identifier: ISC
// What the fake says of its devices, and the libraries that the module opens by name.
#include "cuda/cufft_library.h"
#include "cuda/driver.h"
#include "engine/fake_gpu/calls.h"
#include "lane/gpu_module.h"
#include "support/require.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const PinfoldDevice *const card = &pinfold_fake_gpu.device;

static uint32_t count_stages(void) {
  GpuState state;
  pinfold_gpu_module()->device_state(0, &state);
  return state.stages;
}

__attribute__((constructor)) static void begin(void) {
  pinfold_fake_gpu.identity = (uint64_t)getpid();
  pinfold_fake_gpu.stages = count_stages;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
  *driverVersion = pinfold_fake_gpu.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = (int)pinfold_fake_gpu.device_count;
  return pinfold_fake_gpu.driver_version < CUDART_VERSION ? cudaErrorInsufficientDriver
                                                          : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
  *prop = (struct cudaDeviceProp){.major = (int)card->capability / 10,
                                  .minor = (int)card->capability % 10,
                                  .multiProcessorCount = (int)card->multiprocessors,
                                  .totalGlobalMem = card->memory_bytes,
                                  .canMapHostMemory = card->maps_host_memory,
                                  .integrated = card->integrated,
                                  .unifiedAddressing = card->unified_addressing,
                                  .memoryPoolsSupported = !card->lacks_memory_pools};
  memcpy(prop->name, card->name, sizeof prop->name);
  memcpy(prop->uuid.bytes, (uint64_t[]){pinfold_fake_gpu.identity, (uint64_t)device},
         sizeof prop->uuid);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
  (void)device;
  *value = attr == cudaDevAttrIntegrated             ? card->integrated
           : attr == cudaDevAttrKernelExecTimeout    ? card->watchdog
           : attr == cudaDevAttrMultiProcessorCount  ? (int)card->multiprocessors
           : attr == cudaDevAttrMemoryClockRate      ? (int)(pinfold_fake_gpu.memory_rate / 64e3)
           : attr == cudaDevAttrGlobalMemoryBusWidth ? 256
           : attr == cudaDevAttrMaxSharedMemoryPerBlockOptin ? 227 << 10
                                                             : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device) {
  snprintf(pciBusId, (size_t)len, "%d", device);
  return cudaSuccess;
}

// A context's handle is the address of its device's byte.
static char contexts[1 + PINFOLD_MAX_DEVICES];

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  *pctx = (CUcontext)&contexts[1 + fake_device];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  fake_device = (int)((char *)ctx - contexts) - 1;
  if (fake_device != NO_DEVICE && !pinfold_fake_gpu.contexts && !pinfold_fake_gpu.host_uses_cuda)
    test_die("a thread is given a context that has been destroyed");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active) {
  (void)dev;
  *flags = 0;
  *active = pinfold_fake_gpu.host_uses_cuda;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  *pctx = (CUcontext)&contexts[1 + dev];
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev) {
  (void)flags;
  fake_device = dev;
  FAIL_IF_ORDERED(CUresult);
  pinfold_fake_gpu.contexts++;
  return cuDevicePrimaryCtxRetain(pctx, dev);
}

CUresult cuCtxDestroy_v2(CUcontext ctx) {
  (void)ctx;
  const CUresult result = (CUresult)fake_call();
  fake_device = NO_DEVICE;
  pinfold_fake_gpu.contexts--;
  return result;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  (void)mode;
  return CUDA_SUCCESS;
}

static int succeed(void) {
  return 0;
}

static int ask_display(void *handle, unsigned *value) {
  (void)handle;
  *value = card->display;
  return 0;
}

static int ask_generation(void *handle, unsigned *value) {
  (void)handle;
  *value = card->pcie_generation;
  return 0;
}

static int ask_lanes(void *handle, unsigned *value) {
  (void)handle;
  *value = card->pcie_lanes;
  return 0;
}

static int find_card(const char *address, void **handle) {
  *handle = (void *)address;
  return 0;
}

static const struct {
  const char *name;
  void *function;
} symbols[] = {
#define ENTRY(name) {#name, (void *)(name)},
    DRIVER_FUNCTIONS(ENTRY) CUFFT_FUNCTIONS(ENTRY)
#undef ENTRY
        {"nvmlInit_v2", (void *)succeed},
    {"nvmlShutdown", (void *)succeed},
    {"nvmlDeviceGetHandleByPciBusId_v2", (void *)find_card},
    {"nvmlDeviceGetDisplayActive", (void *)ask_display},
    {"nvmlDeviceGetMaxPcieLinkGeneration", (void *)ask_generation},
    {"nvmlDeviceGetMaxPcieLinkWidth", (void *)ask_lanes},
};

// The linker's --wrap sends the module's calls here.
void *fake_dlopen(const char *name, int flags) __asm__("__wrap_dlopen");
void *fake_dlsym(void *library, const char *name) __asm__("__wrap_dlsym");
int fake_dlclose(void *library) __asm__("__wrap_dlclose");

void *fake_dlopen(const char *name, int flags) {
  (void)flags;
  return strstr(name, "libcufft") && !card->has_cufft ? NULL : (void *)symbols;
}

void *fake_dlsym(void *library, const char *name) {
  (void)library;
  for (size_t s = 0; s < COUNT_OF(symbols); s++)
    if (strcmp(symbols[s].name, name) == 0)
      return symbols[s].function;
  return NULL;
}

int fake_dlclose(void *library) {
  (void)library;
  return 0;
}
