// SPDX-License-Identifier: ISC
#ifndef PINFOLD_PLAN_DEVICES_H
#define PINFOLD_PLAN_DEVICES_H

#include "lane/gpu_module.h"

/// Loads the GPU module and describes one of its devices. [not audio]
PinfoldStatus device_find(uint32_t index, const GpuModule **module, PinfoldDevice *device,
                          PinfoldError *why);

/// Whether Pinfold can use the device at all; else its reason says why not. [any thread]
bool device_is_supported(const PinfoldDevice *device);

#endif
