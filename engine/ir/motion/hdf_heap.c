// SPDX-License-Identifier: ISC
#include "ir/motion/hdf_heap.h"

#include "base/numbers.h"
#include "ir/readers/file.h"

#include <string.h>

/// A string's handle, a heap's header and that of each object in it are all this long.
enum { RECORD = 16 };

static uint64_t little_endian(const char *bytes, size_t count) {
  uint64_t number = 0;
  while (count--)
    number = number << 8 | (unsigned char)bytes[count];
  return number;
}

static herr_t keep_bytes(hid_t from, hid_t to, H5T_cdata_t *state, size_t count, size_t stride,
                         size_t spare_stride, void *bytes, void *spare, hid_t transfer) {
  (void)from, (void)to, (void)state, (void)count, (void)stride, (void)spare_stride, (void)bytes,
      (void)spare, (void)transfer;
  return 0;
}

/// The attribute as it is stored: a length, the address of a heap, and an object's number there.
static bool read_handle(const HdfLibrary *h5, hid_t attribute, hid_t type, char *handle) {
  const hid_t bytes = h5->H5Tcreate(H5T_OPAQUE, RECORD);
  const bool read = h5->H5Tregister(H5T_PERS_SOFT, "pinfold", type, bytes, keep_bytes) >= 0 &&
                    h5->H5Aread(attribute, bytes, handle) >= 0;
  h5->H5Tunregister(H5T_PERS_SOFT, "pinfold", H5I_INVALID_HID, H5I_INVALID_HID, keep_bytes);
  h5->H5Idec_ref(bytes);
  return read;
}

static bool read_at(const char *path, uint64_t at, char *bytes, size_t size) {
  size_t got = size;
  return !file_read_bytes(path, (long)at, bytes, &got, NULL) && got == size;
}

bool hdf_heap_read(const HdfLibrary *h5, const char *path, hid_t attribute, hid_t type, char *text,
                   size_t size) {
  char handle[RECORD], header[RECORD];
  if (!read_handle(h5, attribute, type, handle))
    return false;
  const uint64_t length = little_endian(handle, 4), heap = little_endian(handle + 4, 8);
  if (!length)
    return true;
  if (!read_at(path, heap, header, RECORD) || memcmp(header, "GCOL", 4) != 0)
    return false;
  const uint64_t end = heap + little_endian(header + 8, 4);
  uint64_t at = heap + RECORD;
  for (uint32_t i = 0; i < UINT16_MAX && at < end && read_at(path, at, header, RECORD); i++) {
    const uint64_t bytes = little_endian(header + 8, 4);
    if (little_endian(header, 2) == little_endian(handle + 12, 4))
      return bytes == length && read_at(path, at + RECORD, text, MIN(length, size - 1));
    at += RECORD + round_up(bytes, 8);
  }
  return false;
}
