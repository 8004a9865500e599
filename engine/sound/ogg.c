// SPDX-License-Identifier: ISC
#include "sound/ogg.h"

enum { FLAGS_AT = 5, SERIAL_AT = 14, SEGMENTS_AT = 26, HEADER_BYTES = 27 };
enum { FIRST_PAGE = 2, LAST_PAGE = 4 };

OggPages ogg_pages_start(Bytes *bytes, uint64_t start) {
  enum { OPUS_FAMILY_AT = 18, SURROUND_FAMILY = 1 };
  const uint64_t packet = start + HEADER_BYTES + bytes_number(bytes, start + SEGMENTS_AT, 1, false);
  const bool vorbis = bytes_match(bytes, packet, "\1vorbis");
  const bool opus = bytes_match(bytes, packet, "OpusHead");
  return (OggPages){.next = start,
                    .serial = (uint32_t)bytes_number(bytes, start + SERIAL_AT, 4, false),
                    .known_codec = vorbis || opus,
                    .vorbis_order = vorbis || (opus && bytes_number(bytes, packet + OPUS_FAMILY_AT,
                                                                    1, false) == SURROUND_FAMILY)};
}

/// UNKNOWN_SIZE if no whole page starts there.
static uint64_t page_end(Bytes *bytes, uint64_t at) {
  if (!bytes_match(bytes, at, "OggS"))
    return UNKNOWN_SIZE;
  unsigned char sizes[UINT8_MAX];
  const size_t segments = bytes_number(bytes, at + SEGMENTS_AT, 1, false);
  bytes_read(bytes, at + HEADER_BYTES, sizes, segments);
  uint64_t end = at + HEADER_BYTES + segments;
  for (size_t i = 0; i < segments; i++)
    end += sizes[i];
  return bytes_reach(bytes, end) ? end : UNKNOWN_SIZE;
}

void ogg_pages_follow(OggPages *pages, Bytes *bytes, uint64_t offset) {
  while (pages->next < offset) {
    const uint64_t at = pages->next, flags = bytes_number(bytes, at + FLAGS_AT, 1, false);
    pages->next = page_end(bytes, at);
    if (pages->next == UNKNOWN_SIZE)
      return;
    if (pages->ended && flags & FIRST_PAGE) {
      pages->chained = true;
      pages->next = UNKNOWN_SIZE;
    }
    if (flags & LAST_PAGE && bytes_number(bytes, at + SERIAL_AT, 4, false) == pages->serial)
      pages->ended = true;
  }
}
