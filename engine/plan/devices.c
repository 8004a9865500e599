// SPDX-License-Identifier: ISC
#include "plan/devices.h"

#include "base/error.h"
#include "base/fork.h"

#include <stdio.h>

enum { OLDEST_CAPABILITY = 75 };

/// Its address lies in this library, as that of an exported function need not.
static const char *landmark(void) {
  return "libpinfold";
}

static const char *unsupported_because(const PinfoldDevice *device) {
  if (device->capability < OLDEST_CAPABILITY)
    return "the card is older than compute capability 7.5";
  if (!device->maps_host_memory)
    return "the card cannot map host memory";
  if (!device->unified_addressing)
    return "the card has no unified addressing";
  if (device->lacks_memory_pools)
    return "the driver offers no memory pools on this card";
  return NULL;
}

bool device_is_supported(const PinfoldDevice *device) {
  return !unsupported_because(device);
}

static void advise(PinfoldDevice *device) {
  const char *reason = unsupported_because(device);
  const char *sharing = device->watchdog     ? "a watchdog ends kernels that run for long"
                        : device->display    ? "the card drives a display"
                        : device->integrated ? "the card is integrated"
                                             : NULL;
  const char *more = "";
  if (reason) {
    device->choice = PINFOLD_BACKEND_CPU;
  } else if (!sharing) {
    device->choice = PINFOLD_BACKEND_RESIDENT;
    reason = "the card has no display and no watchdog, so a kernel may stay on it where the timing "
             "needs that";
  } else {
    device->choice = device->has_cufft ? PINFOLD_BACKEND_CUFFT : PINFOLD_BACKEND_CPU;
    reason = sharing;
    more =
        device->has_cufft ? ", so work is queued block by block" : ", and cuFFT is not installed";
  }
  (void)snprintf(device->reason, sizeof device->reason, "%s%s", reason, more);
}

/// The driver, once it has found a card, is of no use in any child. [holding the lock of `list`]
static PinfoldStatus ask_driver(const GpuModule **module,
                                PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                                PinfoldError *why) {
  static bool has_started;
  static uint32_t started_in;
  if (has_started && started_in != fork_generation())
    return FAIL(why, PINFOLD_UNAVAILABLE,
                "no GPU: this process was forked from one that had started CUDA");
  *module = gpu_module_open(landmark, why);
  if (!*module)
    return PINFOLD_UNAVAILABLE;
  const PinfoldStatus status = (*module)->list_devices(devices, count, why);
  has_started = has_started || !status;
  started_in = fork_generation();
  return status;
}

static PinfoldStatus list(const GpuModule **module, PinfoldDevice devices[PINFOLD_MAX_DEVICES],
                          uint32_t *count, PinfoldError *why) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  *count = 0;
  fork_safe_lock(&lock);
  const PinfoldStatus status = ask_driver(module, devices, count, why);
  fork_safe_unlock(&lock);
  for (uint32_t d = 0; !status && d < *count; d++)
    advise(&devices[d]);
  return status;
}

PinfoldStatus pinfold_devices(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                              PinfoldError *why) {
  const GpuModule *module = NULL;
  return list(&module, devices, count, why);
}

PinfoldStatus device_find(uint32_t index, const GpuModule **module, PinfoldDevice *device,
                          PinfoldError *why) {
  PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  const PinfoldStatus status = list(module, devices, &count, why);
  if (status)
    return status;
  if (index >= count)
    return FAIL(why, PINFOLD_UNAVAILABLE, "no GPU %u: this machine has %u, counted from 0", index,
                count);
  *device = devices[index];
  return PINFOLD_OK;
}
