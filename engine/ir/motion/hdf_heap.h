// SPDX-License-Identifier: ISC
// Text of variable length, as h5py and netCDF's `string` write it. It lies in the file's global
// heap, which has no checksum, and libhdf5 crashes or spins on a damaged one. So it is read here.
#ifndef PINFOLD_IR_MOTION_HDF_HEAP_H
#define PINFOLD_IR_MOTION_HDF_HEAP_H

#include "ir/motion/hdf_library.h"

#include <stdbool.h>

/// Reads the start of the one string of `attribute`, whose type is `type`, into a zeroed `text`.
/// False if the file at `path` is damaged. Call it between hdf_enter and hdf_leave. [not audio]
bool hdf_heap_read(const HdfLibrary *h5, const char *path, hid_t attribute, hid_t type, char *text,
                   size_t size);

#endif
