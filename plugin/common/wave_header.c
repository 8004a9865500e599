// SPDX-License-Identifier: ISC
#include "common/wave_header.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

enum { INTEGER_TAG = 1, FLOAT_TAG = 3, EXTENSIBLE_TAG = 0xfffe };
enum { START_BYTES = 12, CHUNK_HEADER_BYTES = 8, DS64_BYTES = 28, FACT_BYTES = 4 };

static void put_bytes(WaveHeader *header, const void *bytes, size_t size) {
  memcpy(header->start + header->start_size, bytes, size);
  header->start_size += size;
}

static void put_number(WaveHeader *header, uint64_t number, size_t size) {
  number = htole64(number);
  put_bytes(header, &number, size);
}

static void put_chunk_header(WaveHeader *header, const char *id, uint64_t size) {
  put_bytes(header, id, 4);
  put_number(header, size, 4);
}

static bool is_extensible(const WaveFormat *format) {
  return format->speakers || format->ambisonic;
}

static uint32_t format_size(const WaveFormat *format) {
  return is_extensible(format) ? 40 : format->integer ? 16 : 18;
}

static void put_format(WaveHeader *header, const WaveFormat *format) {
  // The GUIDs, after their first four bytes, which are the tag.
  static const char plain[] = "\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71";
  static const char b_format[] = "\x21\x07\xd3\x11\x86\x44\xc8\xc1\xca\x00\x00\x00";
  const uint32_t tag = format->integer ? INTEGER_TAG : FLOAT_TAG;
  const uint32_t frame_bytes = format->channels * format->sample_bytes,
                 bits = 8 * format->sample_bytes;
  put_chunk_header(header, "fmt ", format_size(format));
  put_number(header, is_extensible(format) ? EXTENSIBLE_TAG : tag, 2);
  put_number(header, format->channels, 2);
  put_number(header, format->rate, 4);
  put_number(header, format->rate * frame_bytes, 4);
  put_number(header, frame_bytes, 2);
  put_number(header, bits, 2);
  if (format_size(format) >= 18)
    put_number(header, format_size(format) - 18, 2);
  if (is_extensible(format)) {
    put_number(header, bits, 2);
    put_number(header, format->speakers, 4);
    put_number(header, tag, 4);
    put_bytes(header, format->ambisonic ? b_format : plain, sizeof plain - 1);
  }
}

WaveHeader wave_header(const WaveFormat *format, uint64_t frames) {
  const bool known = frames != UINT64_MAX;
  const uint64_t data = known ? frames * format->channels * format->sample_bytes : 0;
  // All that follows the size of the whole.
  uint64_t whole =
      format->tags_size + data + data % 2 + format_size(format) + START_BYTES + CHUNK_HEADER_BYTES;
  if (format->may_grow)
    whole += CHUNK_HEADER_BYTES + DS64_BYTES;
  if (!format->integer)
    whole += CHUNK_HEADER_BYTES + FACT_BYTES;
  const bool rf64 = format->may_grow && (format->always_rf64 || whole >= UINT32_MAX);
  const bool stated = known && !rf64 && whole < UINT32_MAX;
  WaveHeader header = {.data = "data"};
  put_chunk_header(&header, rf64 ? "RF64" : "RIFF", stated ? whole : UINT32_MAX);
  put_bytes(&header, "WAVE", 4);
  if (format->may_grow) {
    put_chunk_header(&header, rf64 ? "ds64" : "JUNK", DS64_BYTES);
    put_number(&header, rf64 ? whole : 0, 8);
    put_number(&header, rf64 ? data : 0, 8);
    put_number(&header, rf64 ? frames : 0, 8);
    put_number(&header, 0, 4);
  }
  put_format(&header, format);
  if (!format->integer) {
    put_chunk_header(&header, "fact", FACT_BYTES);
    put_number(&header, MIN(frames, UINT32_MAX), FACT_BYTES);
  }
  const uint32_t data_size = htole32(stated ? (uint32_t)data : UINT32_MAX);
  memcpy(header.data + 4, &data_size, sizeof data_size);
  return header;
}
