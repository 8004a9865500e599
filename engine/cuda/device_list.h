// SPDX-License-Identifier: ISC
// What the driver says of the GPUs, without making a context.
#ifndef PINFOLD_CUDA_DEVICE_LIST_H
#define PINFOLD_CUDA_DEVICE_LIST_H

#include <pinfold/devices.h>

/// As GpuModule.list_devices. [not audio]
PinfoldStatus device_list(PinfoldDevice devices[PINFOLD_MAX_DEVICES], uint32_t *count,
                          PinfoldError *why);

/// The largest partition whose transform fits in a thread block's shared memory. [not audio]
uint32_t device_largest_partition(uint32_t device);

/// The card's own 16 bytes of name. The device has been listed. [not audio]
const char *device_uuid(uint32_t device);

/// The bytes a second that the link may be given to carry for good. The device has been listed.
/// [not audio]
double device_link_rate(uint32_t device);

/// The most bytes a second that the card's memory gives. [not audio]
double device_memory_rate(uint32_t device);

/// 0 where the driver does not answer. `attribute` is a cudaDeviceAttr. [not audio]
uint32_t device_attribute(uint32_t device, int attribute);

#endif
