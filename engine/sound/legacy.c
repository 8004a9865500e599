// SPDX-License-Identifier: ISC
#include "sound/legacy.h"

#include <stdlib.h>
#include <string.h>

static uint64_t nist_frames(Bytes *bytes) {
  static const char field[] = "\nsample_count -i";
  char header[1024] = "";
  bytes_read(bytes, 0, header, sizeof header - 1);
  const char *at = strstr(header, field);
  return at ? strtoull(at + strlen(field), NULL, 10) : 0;
}

/// A matrix of one double holds the rate. The next has a column for each frame.
static uint64_t mat4_frames(Bytes *bytes, bool big_endian) {
  enum { COLUMNS_AT = 8, NAME_SIZE_AT = 16, HEADER_BYTES = 20 };
  const uint64_t second =
      HEADER_BYTES + bytes_number(bytes, NAME_SIZE_AT, 4, big_endian) + sizeof(double);
  return bytes_number(bytes, second + COLUMNS_AT, 4, big_endian);
}

/// The same, but the rate may be left out.
static uint64_t mat5_frames(Bytes *bytes, bool big_endian) {
  enum { FIRST_AT = 128, SIZE_AT = 4, TAG_BYTES = 8, COLUMNS_AT = 36 };
  const uint64_t columns = bytes_number(bytes, FIRST_AT + COLUMNS_AT, 4, big_endian);
  const uint64_t second =
      FIRST_AT + TAG_BYTES + bytes_number(bytes, FIRST_AT + SIZE_AT, 4, big_endian);
  return columns == 1 ? bytes_number(bytes, second + COLUMNS_AT, 4, big_endian) : columns;
}

uint64_t legacy_stated_frames(Bytes *bytes, const SF_INFO *info) {
  enum { AVR_FRAMES_AT = 26, MPC2K_FRAMES_AT = 30, WVE_FRAMES_AT = 18, MAT5_ORDER_AT = 126 };
  switch (info->format & SF_FORMAT_TYPEMASK) {
  case SF_FORMAT_AVR:
    return bytes_number(bytes, AVR_FRAMES_AT, 4, true);
  case SF_FORMAT_MPC2K:
    return bytes_number(bytes, MPC2K_FRAMES_AT, 4, false);
  case SF_FORMAT_WVE:
    return bytes_number(bytes, WVE_FRAMES_AT, 4, true);
  case SF_FORMAT_NIST:
    return nist_frames(bytes);
  case SF_FORMAT_MAT4:
    return mat4_frames(bytes, bytes_number(bytes, 0, 4, false) != 0);
  case SF_FORMAT_MAT5:
    return mat5_frames(bytes, bytes_match(bytes, MAT5_ORDER_AT, "MI"));
  default:
    return 0;
  }
}

bool legacy_dump_is_whole(Bytes *bytes, const SF_INFO *info) {
  enum { BITS_AT = 6, HEADER_BYTES = 21, PACKET_BYTES = 127, SAMPLE_BYTES = 120 };
  const uint64_t bits = bytes_number(bytes, BITS_AT, 1, false);
  const sf_count_t in_packet = SAMPLE_BYTES / (bits < 14 ? 2 : bits < 21 ? 3 : 4);
  uint64_t at = HEADER_BYTES;
  for (sf_count_t done = 0; done < info->frames; done += in_packet, at += PACKET_BYTES)
    if (!bytes_match(bytes, at, "\xf0\x7e") || !bytes_reach(bytes, at + PACKET_BYTES))
      return false;
  return true;
}

uint64_t legacy_voc_block_end(Bytes *bytes) {
  enum { FIRST_BLOCK_AT = 20, TERMINATOR = 0, SAMPLES = 1, NEW_SAMPLES = 9 };
  for (uint64_t at = bytes_number(bytes, FIRST_BLOCK_AT, 2, false);;) {
    const uint64_t type = bytes_number(bytes, at, 1, false);
    at += 4 + bytes_number(bytes, at + 1, 3, false);
    if (type == TERMINATOR || type == SAMPLES || type == NEW_SAMPLES)
      return at;
  }
}
