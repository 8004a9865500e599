// SPDX-License-Identifier: ISC
// The variables and attributes of a netCDF-4 file, through libhdf5, which is loaded when the first
// file is opened. After a failure every call does nothing, and hdf_status tells of it.
// Each file is for one thread at a time. [not audio]
#ifndef PINFOLD_IR_MOTION_HDF_H
#define PINFOLD_IR_MOTION_HDF_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stdint.h>

#define HDF_MAX_RANK 4u

typedef struct HdfFile HdfFile;

typedef struct {
  const char *name;
  int64_t id;
  uint32_t rank;
  char axes[HDF_MAX_RANK + 1]; ///< The letter that names each dimension, or '?'.
  uint64_t sizes[HDF_MAX_RANK];
  uint64_t count; ///< Of its values; 0 if it is absent, or was never written.
} HdfVariable;

typedef struct {
  char text[64]; ///< Printable ASCII.
} HdfText;

/// NULL for want of memory; any other failure is for hdf_status.
HdfFile *hdf_open(const char *path);

/// Closes its variables too. NULL is ignored.
void hdf_close(HdfFile *file);

/// The first failure, with the file's name before it.
PinfoldStatus hdf_status(const HdfFile *file, PinfoldError *why);

/// Records a failure of the caller's own, unless there is one already.
__attribute__((format(printf, 3, 4))) void hdf_fail(HdfFile *file, PinfoldStatus status,
                                                    const char *format, ...);

/// Refuses one that declares more values than the file can hold. `name` must last.
HdfVariable hdf_variable(HdfFile *file, const char *name);

/// An attribute of a variable, or with NULL of the file; "" if it is absent or no text.
HdfText hdf_text(HdfFile *file, const HdfVariable *variable, const char *name);

/// Reads a block of values, of whichever type they are stored as.
void hdf_read_floats(HdfFile *file, const HdfVariable *variable, const uint64_t *starts,
                     const uint64_t *counts, float *values);

/// All the values. The caller frees them. NULL after a failure.
double *hdf_read_doubles(HdfFile *file, const HdfVariable *variable);

#endif
