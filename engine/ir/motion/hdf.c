// SPDX-License-Identifier: ISC
#include "ir/motion/hdf.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/motion/hdf_heap.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/// Neighbouring measurements share their chunks, which are slow to inflate.
#define CHUNK_CACHE_BYTES (128u << 20)

/// Deflate packs 1032 bytes into one at best.
#define BEST_COMPRESSION 1100.0

/// An entry of a dimension's list of the variables that have it.
typedef struct {
  hobj_ref_t variable;
  int axis;
} Use;

static const char dimension_names[] = "MRENCI";

struct HdfFile {
  const HdfLibrary *h5;
  char *path;
  PinfoldStatus status;
  PinfoldError cause;
  hid_t root, access;
  hsize_t bytes;
  hid_t *ids; ///< All that is open, oldest first.
  size_t id_count;
  Use *uses[sizeof dimension_names];
  size_t use_counts[sizeof dimension_names];
};

void hdf_fail(HdfFile *file, PinfoldStatus status, const char *format, ...) {
  if (file->status)
    return;
  file->status = status;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(file->cause.message, sizeof file->cause.message, format, arguments);
  va_end(arguments);
}

PinfoldStatus hdf_status(const HdfFile *file, PinfoldError *why) {
  return file->status ? FAIL(why, file->status, "%s: %s", file->path, file->cause.message)
                      : PINFOLD_OK;
}

static herr_t note_cause(unsigned depth, const H5E_error2_t *error, void *file) {
  (void)depth;
  hdf_fail(file, PINFOLD_BAD_FILE, "truncated or damaged (HDF5: %.120s)",
           error->desc ? error->desc : "");
  return 0;
}

/// For the result of each call, since the next one forgets the cause.
static int64_t check(HdfFile *file, int64_t result) {
  if (result < 0) {
    file->h5->H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, file);
    hdf_fail(file, PINFOLD_BAD_FILE, "truncated or damaged");
  }
  return result;
}

/// Checks an id, and notes it for release.
static hid_t hold(HdfFile *file, hid_t id) {
  if (check(file, id) < 0)
    return id;
  hid_t *ids = list_grow(file->ids, file->id_count, sizeof *ids);
  if (!ids) {
    file->h5->H5Idec_ref(id);
    hdf_fail(file, PINFOLD_NO_MEMORY, "out of memory");
    return H5I_INVALID_HID;
  }
  file->ids = ids;
  return ids[file->id_count++] = id;
}

/// Closes all but the first `count` ids, and leaves the library.
static void leave(HdfFile *file, size_t count) {
  while (file->id_count > count)
    file->h5->H5Idec_ref(file->ids[--file->id_count]);
  hdf_leave();
}

static void *allocate(HdfFile *file, size_t count, size_t size) {
  void *memory = file->status ? NULL : calloc(MAX(count, 1), size);
  if (!memory)
    hdf_fail(file, PINFOLD_NO_MEMORY, "out of memory");
  return memory;
}

static herr_t refuse_link(const char *parent, const char *group, const char *other,
                          const char *object, unsigned *flags, hid_t access, void *file) {
  (void)parent, (void)group, (void)other, (void)object, (void)flags, (void)access;
  hdf_fail(file, PINFOLD_BAD_FILE, "keeps its data in other files, which are not read");
  return -1;
}

/// Negative if it is absent.
static hid_t open_dataset(HdfFile *file, const char *name) {
  if (file->status || check(file, file->h5->H5Lexists(file->root, name, file->access)) <= 0)
    return H5I_INVALID_HID;
  return hold(file, file->h5->H5Dopen2(file->root, name, file->access));
}

/// Gives the number of its values, each of which takes a byte of the file at least; 0 if absent.
static size_t open_attribute(HdfFile *file, hid_t owner, const char *name, hid_t *attribute) {
  const HdfLibrary *h5 = file->h5;
  if (file->status || owner < 0 || check(file, h5->H5Aexists(owner, name)) <= 0)
    return 0;
  *attribute = hold(file, h5->H5Aopen(owner, name, H5P_DEFAULT));
  const hid_t space = hold(file, h5->H5Aget_space(*attribute));
  const int64_t count = check(file, h5->H5Sget_simple_extent_npoints(space));
  return file->status || (hsize_t)count > file->bytes ? 0 : (size_t)count;
}

/// The library trusts a type's parts to lie within it, which in a damaged file they may not.
static bool is_sound_number(const HdfLibrary *h5, hid_t type) {
  const H5T_class_t kind = h5->H5Tget_class(type);
  const size_t bits = 8 * h5->H5Tget_size(type);
  size_t sign = 0, exponent = 0, exponent_bits = 0, mantissa = 0, mantissa_bits = 0;
  if (kind == H5T_FLOAT)
    h5->H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits);
  const size_t precision = h5->H5Tget_precision(type);
  return (kind == H5T_FLOAT || kind == H5T_INTEGER) && bits <= 128 && precision &&
         (size_t)h5->H5Tget_offset(type) + precision <= bits && sign < bits &&
         exponent + exponent_bits <= bits && mantissa + mantissa_bits <= bits;
}

static bool is_sound_use(HdfFile *file, hid_t type) {
  const HdfLibrary *h5 = file->h5;
  const size_t size = h5->H5Tget_size(type);
  bool sound = h5->H5Tget_nmembers(type) == 2 && size <= 2 * sizeof(Use);
  for (unsigned m = 0; sound && m < 2; m++) {
    const hid_t member = hold(file, h5->H5Tget_member_type(type, m));
    sound = h5->H5Tget_member_offset(type, m) + h5->H5Tget_size(member) <= size &&
            (m ? is_sound_number(h5, member) : h5->H5Tget_class(member) == H5T_REFERENCE);
  }
  return sound;
}

static void read_uses(HdfFile *file, size_t dimension) {
  const HdfLibrary *h5 = file->h5;
  const hid_t scale = open_dataset(file, (char[]){dimension_names[dimension], 0});
  hid_t attribute;
  const size_t count = open_attribute(file, scale, "REFERENCE_LIST", &attribute);
  if (!count)
    return;
  if (!is_sound_use(file, hold(file, h5->H5Aget_type(attribute))))
    hdf_fail(file, PINFOLD_BAD_FILE, "damaged: its dimensions cannot be read");
  const hid_t type = hold(file, h5->H5Tcreate(H5T_COMPOUND, sizeof(Use)));
  check(file, h5->H5Tinsert(type, "dataset", offsetof(Use, variable), *h5->H5T_STD_REF_OBJ_g));
  check(file, h5->H5Tinsert(type, "dimension", offsetof(Use, axis), *h5->H5T_NATIVE_INT_g));
  file->uses[dimension] = allocate(file, count, sizeof(Use));
  if (!file->status && check(file, h5->H5Aread(attribute, type, file->uses[dimension])) >= 0)
    file->use_counts[dimension] = count;
}

HdfFile *hdf_open(const char *path) {
  HdfFile *file = calloc(1, sizeof *file);
  if (!file || !(file->path = strdup(path))) {
    free(file);
    return NULL;
  }
  const HdfLibrary *h5 = file->h5 = hdf_enter();
  if (!h5) {
    hdf_fail(file, PINFOLD_UNAVAILABLE, "SOFA files need %s, which is not installed", HDF5_SONAME);
    return file;
  }
  const hid_t opening = hold(file, h5->H5Pcreate(*h5->H5P_CLS_FILE_ACCESS_ID_g));
  // A lock fails on some network drives, and would fail a program that saves the file.
  check(file, h5->H5Pset_file_locking(opening, false, true));
  const unsigned read_only = 0; // H5F_ACC_RDONLY, whose macro calls the library by name.
  file->root = hold(file, h5->H5Fopen(path, read_only, opening));
  check(file, h5->H5Fget_filesize(file->root, &file->bytes));
  file->access = hold(file, h5->H5Pcreate(*h5->H5P_CLS_DATASET_ACCESS_ID_g));
  check(file, h5->H5Pset_chunk_cache(file->access, 1021, CHUNK_CACHE_BYTES, 0));
  check(file, h5->H5Pset_elink_cb(file->access, refuse_link, file));
  const size_t kept = file->id_count;
  for (size_t d = 0; dimension_names[d]; d++)
    read_uses(file, d);
  leave(file, kept);
  return file;
}

void hdf_close(HdfFile *file) {
  if (!file)
    return;
  if (file->h5 && hdf_enter())
    leave(file, 0);
  for (size_t d = 0; dimension_names[d]; d++)
    free(file->uses[d]);
  free(file->ids);
  free(file->path);
  free(file);
}

static void read_shape(HdfFile *file, HdfVariable *variable) {
  const HdfLibrary *h5 = file->h5;
  const hid_t space = hold(file, h5->H5Dget_space(variable->id));
  const int64_t rank = check(file, h5->H5Sget_simple_extent_ndims(space));
  if (rank > (int64_t)HDF_MAX_RANK)
    hdf_fail(file, PINFOLD_BAD_FILE, "%s has %d dimensions", variable->name, (int)rank);
  hobj_ref_t self;
  check(file, h5->H5Rcreate(&self, variable->id, ".", H5R_OBJECT, H5I_INVALID_HID));
  hsize_t sizes[HDF_MAX_RANK];
  if (file->status || check(file, h5->H5Sget_simple_extent_dims(space, sizes, NULL)) < 0)
    return;
  variable->rank = (uint32_t)rank;
  for (uint32_t a = 0; a < variable->rank; a++) {
    variable->sizes[a] = sizes[a];
    variable->axes[a] = '?';
  }
  for (size_t d = 0; dimension_names[d]; d++)
    for (size_t u = 0; u < file->use_counts[d]; u++)
      if (file->uses[d][u].variable == self && (unsigned)file->uses[d][u].axis < variable->rank)
        variable->axes[file->uses[d][u].axis] = dimension_names[d];
}

static void check_filters(HdfFile *file, const char *name, hid_t storage) {
  const HdfLibrary *h5 = file->h5;
  const int64_t count = check(file, h5->H5Pget_nfilters(storage));
  for (unsigned f = 0; f < count; f++) {
    unsigned flags;
    size_t values = 0;
    const H5Z_filter_t filter =
        h5->H5Pget_filter2(storage, f, &flags, &values, NULL, 0, NULL, NULL);
    if (check(file, filter) >= 0 && h5->H5Zfilter_avail(filter) <= 0)
      hdf_fail(file, PINFOLD_UNAVAILABLE,
               "%s is packed with HDF5's filter %d, which is not installed", name, filter);
  }
}

/// The library allocates for each chunk that is read, and for all its values, written or not.
static void count_values(HdfFile *file, HdfVariable *variable) {
  const HdfLibrary *h5 = file->h5;
  const hid_t type = hold(file, h5->H5Dget_type(variable->id));
  if (!is_sound_number(h5, type))
    hdf_fail(file, PINFOLD_BAD_FILE, "%s does not hold numbers", variable->name);
  if (file->status)
    return;
  const hid_t storage = hold(file, h5->H5Dget_create_plist(variable->id));
  const int64_t layout = check(file, h5->H5Pget_layout(storage));
  if (layout == H5D_VIRTUAL || h5->H5Pget_external_count(storage) > 0)
    hdf_fail(file, PINFOLD_BAD_FILE, "keeps its data in other files, which are not read");
  check_filters(file, variable->name, storage);
  hsize_t chunk[HDF_MAX_RANK] = {0};
  if (layout == H5D_CHUNKED)
    check(file, h5->H5Pget_chunk(storage, HDF_MAX_RANK, chunk));
  if (file->status)
    return;
  double count = 1, chunks = 1, chunk_values = 1;
  for (uint32_t a = 0; a < variable->rank; a++) {
    const double size = (double)variable->sizes[a], step = chunk[a] ? (double)chunk[a] : size;
    count *= size;
    chunks *= step < size ? size / step : 1;
    chunk_values *= step;
  }
  const hsize_t claimed = h5->H5Dget_storage_size(variable->id);
  const double stored = (double)MIN(claimed, file->bytes);
  const double bytes = MAX(count, chunk_values) * (double)h5->H5Tget_size(type);
  if (stored > 0 && (bytes > stored * BEST_COMPRESSION + 65536 || chunks > stored + 1024))
    hdf_fail(file, PINFOLD_BAD_FILE,
             "damaged or not written to its end: %s has %.0f values, but only %.0f bytes",
             variable->name, count, stored);
  variable->count = file->status || !claimed ? 0 : (uint64_t)count;
}

HdfVariable hdf_variable(HdfFile *file, const char *name) {
  HdfVariable variable = {name, .id = H5I_INVALID_HID};
  if (file->status || !hdf_enter())
    return variable;
  variable.id = open_dataset(file, name);
  const size_t kept = file->id_count;
  if (variable.id >= 0) {
    read_shape(file, &variable);
    count_values(file, &variable);
  }
  leave(file, kept);
  return variable;
}

static void copy_text(HdfText *text, const char *from) {
  size_t length = 0;
  for (from += strspn(from, " "); from[length] && length < sizeof text->text - 1; length++)
    text->text[length] = (char)(from[length] >= ' ' && from[length] <= '~' ? from[length] : '?');
  while (length && text->text[length - 1] == ' ')
    text->text[--length] = 0;
}

static void read_text(HdfFile *file, hid_t attribute, HdfText *text) {
  const HdfLibrary *h5 = file->h5;
  const hid_t type = hold(file, h5->H5Aget_type(attribute));
  if (check(file, h5->H5Tget_class(type)) != H5T_STRING || h5->H5Tget_size(type) > file->bytes)
    return;
  if (h5->H5Tis_variable_str(type) > 0) {
    HdfText start = {""};
    if (!hdf_heap_read(h5, file->path, attribute, type, start.text, sizeof start.text))
      hdf_fail(file, PINFOLD_BAD_FILE, "damaged: the text of an attribute cannot be read");
    copy_text(text, start.text);
    return;
  }
  char *whole = allocate(file, h5->H5Tget_size(type) + 1, 1);
  if (whole && check(file, h5->H5Aread(attribute, type, whole)) >= 0)
    copy_text(text, whole);
  free(whole);
}

HdfText hdf_text(HdfFile *file, const HdfVariable *variable, const char *name) {
  HdfText text = {""};
  if (file->status || !hdf_enter())
    return text;
  const size_t kept = file->id_count;
  hid_t attribute;
  if (open_attribute(file, variable ? variable->id : file->root, name, &attribute) == 1)
    read_text(file, attribute, &text);
  leave(file, kept);
  return text;
}

void hdf_read_floats(HdfFile *file, const HdfVariable *variable, const uint64_t *starts,
                     const uint64_t *counts, float *values) {
  const HdfLibrary *h5 = file->status ? NULL : hdf_enter();
  if (!h5)
    return;
  hsize_t from[HDF_MAX_RANK], sizes[HDF_MAX_RANK];
  for (uint32_t a = 0; a < variable->rank; a++) {
    from[a] = starts[a];
    sizes[a] = counts[a];
  }
  const size_t kept = file->id_count;
  const hid_t part = hold(file, h5->H5Dget_space(variable->id));
  const hid_t block = hold(file, h5->H5Screate_simple((int)variable->rank, sizes, NULL));
  check(file, h5->H5Sselect_hyperslab(part, H5S_SELECT_SET, from, NULL, sizes, NULL));
  if (!file->status)
    check(file,
          h5->H5Dread(variable->id, *h5->H5T_NATIVE_FLOAT_g, block, part, H5P_DEFAULT, values));
  leave(file, kept);
}

double *hdf_read_doubles(HdfFile *file, const HdfVariable *variable) {
  double *values = allocate(file, variable->count, sizeof *values);
  const HdfLibrary *h5 = values ? hdf_enter() : NULL;
  if (h5) {
    check(file, h5->H5Dread(variable->id, *h5->H5T_NATIVE_DOUBLE_g, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                            values));
    hdf_leave();
  }
  if (!file->status)
    return values;
  free(values);
  return NULL;
}
