// SPDX-License-Identifier: ISC
// libhdf5, loaded on demand: it brings some thirty other libraries into a host. [not audio]
#ifndef PINFOLD_IR_MOTION_HDF_LIBRARY_H
#define PINFOLD_IR_MOTION_HDF_LIBRARY_H

#include <hdf5.h>

// clang-format off
#define HDF_FUNCTIONS(X) \
  X(H5dont_atexit) X(H5open) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Ewalk2) X(H5Idec_ref) \
  X(H5Fopen) X(H5Fget_filesize) X(H5Lexists) X(H5Rcreate) X(H5Zfilter_avail) X(H5Pcreate) \
  X(H5Pset_file_locking) X(H5Pset_chunk_cache) X(H5Pset_elink_cb) X(H5Pget_layout) \
  X(H5Pget_chunk) X(H5Pget_external_count) X(H5Pget_nfilters) X(H5Pget_filter2) X(H5Dopen2) \
  X(H5Dget_space) X(H5Dget_type) X(H5Dget_create_plist) X(H5Dget_storage_size) X(H5Dread) \
  X(H5Aexists) X(H5Aopen) X(H5Aget_type) X(H5Aget_space) X(H5Aread) X(H5Screate_simple) \
  X(H5Sselect_hyperslab) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_ndims) \
  X(H5Sget_simple_extent_npoints) X(H5Tcreate) X(H5Tinsert) X(H5Tget_class) X(H5Tget_size) \
  X(H5Tis_variable_str) X(H5Tregister) X(H5Tunregister) X(H5Tget_offset) X(H5Tget_precision) \
  X(H5Tget_fields) X(H5Tget_nmembers) X(H5Tget_member_offset) X(H5Tget_member_type)

#define HDF_IDS(X) \
  X(H5T_NATIVE_FLOAT_g) X(H5T_NATIVE_DOUBLE_g) X(H5T_NATIVE_INT_g) X(H5T_STD_REF_OBJ_g) \
  X(H5P_CLS_FILE_ACCESS_ID_g) X(H5P_CLS_DATASET_ACCESS_ID_g)
// clang-format on

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
  HDF_FUNCTIONS(DECLARE)
  HDF_IDS(DECLARE)
#undef DECLARE
} HdfLibrary;

/// Takes the library for this thread, since not every build of it is safe for several, and keeps it
/// from printing. NULL if it is not installed, and then there is nothing to leave.
const HdfLibrary *hdf_enter(void);

void hdf_leave(void);

#endif
