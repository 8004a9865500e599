// SPDX-License-Identifier: ISC
#include "sound/container.h"

#include "base/numbers.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  uint8_t first, id_bytes, size_bytes, alignment;
} ChunkForm;

static const ChunkForm chunk_forms[CONTAINER_MPEG + 1] = {
    [CONTAINER_WAV] = {12, 4, 4, 2},  [CONTAINER_W64] = {40, 16, 8, 8},
    [CONTAINER_AIFF] = {12, 4, 4, 2}, [CONTAINER_CAF] = {8, 4, 8, 1},
    [CONTAINER_FLAC] = {4, 1, 3, 1},
};

bool container_next(Bytes *bytes, const Container *container, FileChunk *chunk) {
  const ChunkForm form = chunk_forms[container->kind];
  const bool flac = container->kind == CONTAINER_FLAC;
  const uint64_t at = chunk->next ? chunk->next : container->start + form.first;
  const uint64_t header = form.id_bytes + form.size_bytes;
  if (!header || at > INT64_MAX || !bytes_reach(bytes, at + header))
    return false;
  *chunk = (FileChunk){.at = at + header};
  bytes_read(bytes, at, chunk->id, MIN(form.id_bytes, 4));
  chunk->size = bytes_number(bytes, at + form.id_bytes, form.size_bytes, container->big_endian);
  if (container->kind == CONTAINER_W64)
    chunk->size -= MIN(chunk->size, header);
  const bool last = chunk->size > INT64_MAX || (flac && chunk->id[0] & FLAC_LAST_BLOCK);
  chunk->next = last ? UNKNOWN_SIZE : chunk->at + round_up(chunk->size, form.alignment);
  if (chunk->at == container->samples_at &&
      container->samples_end >= chunk->at) // RF64 states its size apart.
    chunk->next = round_up(MIN(container->samples_end, INT64_MAX) - at, form.alignment) + at;
  if (flac)
    chunk->id[0] &= FLAC_LAST_BLOCK - 1;
  return flac || chunk->id[0];
}

static uint64_t number_at(Bytes *bytes, const Container *container, uint64_t offset, size_t size) {
  return bytes_number(bytes, offset, size, container->big_endian);
}

/// Whether a size is only what a program states when it writes to a pipe: the largest of 31, 32
/// or 63 bits, give or take a header and a rounding to whole blocks.
static bool is_placeholder(uint64_t size) {
  return (size >= 0x7eff0000 && size <= 0x80000100) || (size >= 0xffff0000 && size <= UINT32_MAX) ||
         size >= INT64_MAX - 0xffff;
}

static uint64_t end_of(uint64_t at, uint64_t size) {
  return is_placeholder(size) ? UNKNOWN_SIZE : at + size;
}

static void patch(Container *container, uint64_t at, const void *bytes, size_t size) {
  container->patch.at = at;
  container->patch.size = size;
  memcpy(container->patch.bytes, bytes, size);
}

static void read_wave_format(Bytes *bytes, Container *container, const FileChunk *chunk) {
  enum {
    EXTENSIBLE = 0xfffe,
    MASK_AT = 20,
    GUID_AT = 24,
    SIZE = 40,
    B_FORMAT = 0x0721,
    MP3 = 0x55
  };
  container->holds_mpeg = number_at(bytes, container, chunk->at, 2) == MP3;
  if (chunk->size < SIZE || number_at(bytes, container, chunk->at, 2) != EXTENSIBLE)
    return;
  container->speakers.mask = (uint32_t)number_at(bytes, container, chunk->at + MASK_AT, 4);
  container->ambisonic = number_at(bytes, container, chunk->at + GUID_AT + 4, 2) == B_FORMAT;
  // In W64, libsndfile takes every extensible format for integers. The GUID starts with the true
  // tag.
  unsigned char tag[2];
  bytes_read(bytes, chunk->at + GUID_AT, tag, sizeof tag);
  if (container->kind == CONTAINER_W64)
    patch(container, chunk->at, tag, sizeof tag);
}

/// Core Audio's: a tag, a bitmap that is WAV's mask, or a label for each channel that counts its
/// bits. libsndfile knows only tags, and overruns its map where this chunk comes before the format.
static void read_channel_layout(Bytes *bytes, Container *container, const FileChunk *chunk) {
  enum { USES_LABELS = 0, USES_BITMAP = 0x10000, B_FORMAT = 107 << 16 | 4 };
  enum { BITMAP_AT = 4, COUNT_AT = 8, LABELS_AT = 12, LABEL_BYTES = 20, LAST_LABEL = 18 };
  const uint32_t tag = (uint32_t)number_at(bytes, container, chunk->at, 4);
  const uint64_t count = number_at(bytes, container, chunk->at + COUNT_AT, 4);
  container->ambisonic = tag == B_FORMAT;
  if (tag == USES_BITMAP) {
    container->speakers.mask = (uint32_t)number_at(bytes, container, chunk->at + BITMAP_AT, 4);
  } else if (tag == USES_LABELS && count <= MAX_ORDERED_CHANNELS) {
    uint32_t each[MAX_ORDERED_CHANNELS];
    for (uint32_t c = 0; c < count; c++) {
      const uint64_t label =
          number_at(bytes, container, chunk->at + LABELS_AT + c * LABEL_BYTES, 4);
      each[c] = label >= 1 && label <= LAST_LABEL ? 1u << (label - 1) : 0;
    }
    container->speakers = speakers_of(each, (uint32_t)count);
  } else {
    container->speakers = speakers_of_core_audio(tag);
  }
}

static void read_flac_mask(Bytes *bytes, Container *container, const FileChunk *chunk) {
  char comments[16384] = "";
  const size_t size = bytes_read(bytes, chunk->at, comments, MIN(chunk->size, sizeof comments - 1));
  const size_t length = strlen(FLAC_SPEAKERS_TAG);
  const char *tag = memmem(comments, size, FLAC_SPEAKERS_TAG, length);
  if (!tag || tag < comments + 4)
    return;
  // A comment has its length before it, and no end mark.
  comments[MIN((size_t)(tag - comments) + (unsigned char)tag[-4], size)] = '\0';
  container->speakers.mask = (uint32_t)strtoul(tag + length, NULL, 16);
}

/// `whole_end` is where the header says that the file ends.
static void find_samples(Bytes *bytes, Container *container, const FileChunk *chunk, uint64_t size,
                         uint64_t whole_end) {
  container->samples_at = chunk->at;
  if (strcmp(chunk->id, "SSND") == 0)
    container->samples_at += 8 + number_at(bytes, container, chunk->at, 4);
  if (container->kind == CONTAINER_CAF)
    container->samples_at += 4;
  container->samples_end = end_of(chunk->at, size);
  // A writer that broke off, or could not go back, leaves zeros for both sizes.
  if (container->samples_end <= container->samples_at && whole_end <= container->samples_at)
    container->samples_end = UNKNOWN_SIZE;
  // One that went past 4 GiB leaves the low 32 bits.
  if (!bytes->is_pipe && container->samples_end < bytes->size && size == chunk->size &&
      size <= UINT32_MAX)
    container->samples_end += (bytes->size - container->samples_end) >> 32 << 32;
  // CAF allows -1 for "to the end", but libsndfile does not.
  if (container->kind == CONTAINER_CAF && container->samples_end == UNKNOWN_SIZE) {
    const uint64_t rest = htobe64(MIN(bytes->size - chunk->at, INT32_MAX / 2));
    patch(container, chunk->at - sizeof rest, &rest, sizeof rest);
  }
}

static void read_chunks(Bytes *bytes, Container *container) {
  const uint64_t start = container->start;
  uint64_t whole_end = UNKNOWN_SIZE, wide_size = UNKNOWN_SIZE;
  if (container->kind == CONTAINER_WAV || container->kind == CONTAINER_AIFF)
    whole_end = end_of(start + 8, number_at(bytes, container, start + 4, 4));
  for (FileChunk chunk = {0}; container_next(bytes, container, &chunk);) {
    if (strcmp(chunk.id, "ds64") == 0) {
      whole_end = start + 8 + number_at(bytes, container, chunk.at, 8);
      wide_size = number_at(bytes, container, chunk.at + 8, 8);
    } else if (strcmp(chunk.id, "fmt ") == 0) {
      read_wave_format(bytes, container, &chunk);
    } else if (strcmp(chunk.id, "chan") == 0 || strcmp(chunk.id, "CHAN") == 0) {
      read_channel_layout(bytes, container, &chunk);
    } else if (container->kind == CONTAINER_FLAC && chunk.id[0] == FLAC_COMMENTS) {
      read_flac_mask(bytes, container, &chunk);
    } else if (!container->samples_at && chunk.id[3] && strstr("data,SSND,BODY", chunk.id)) {
      find_samples(bytes, container, &chunk, chunk.size == UINT32_MAX ? wide_size : chunk.size,
                   whole_end);
      if (bytes->is_pipe || container->kind != CONTAINER_AIFF ||
          container->samples_end == UNKNOWN_SIZE)
        return;
    }
  }
  // Writers often get the whole size wrong, so it counts only where there is no other.
  if (!container->samples_at)
    container->samples_end = whole_end;
}

/// Only a Xing header in the first frame states a length.
static void read_mpeg_length(Bytes *bytes, Container *container, uint64_t frame_at) {
  enum { HAS_FRAMES = 1, HAS_BYTES = 2, LAST_MARK_AT = 38 };
  char frame[LAST_MARK_AT + 4];
  bytes_read(bytes, frame_at, frame, sizeof frame);
  const char *mark = memmem(frame, sizeof frame, "Xing", 4);
  mark = mark ? mark : memmem(frame, sizeof frame, "Info", 4);
  if (!mark)
    return;
  const uint64_t at = frame_at + (uint64_t)(mark - frame), both = HAS_FRAMES | HAS_BYTES;
  const uint64_t size = bytes_number(bytes, at + 12, 4, true);
  if ((bytes_number(bytes, at + 4, 4, true) & both) == both && size)
    container->samples_end = frame_at + size;
}

static uint64_t id3_tag_size(Bytes *bytes, uint64_t at) {
  enum { VERSION_AT = 3, SIZE_AT = 6, HEADER_SIZE = 10 };
  unsigned char head[HEADER_SIZE];
  bytes_read(bytes, at, head, sizeof head);
  if (memcmp(head, "ID3", 3) != 0 || head[VERSION_AT] < 2 || head[VERSION_AT] > 4)
    return 0;
  uint64_t size = 0;
  for (size_t i = SIZE_AT; i < HEADER_SIZE; i++)
    size = size << 7 | (head[i] & 0x7f);
  return HEADER_SIZE + size;
}

Container container_read(Bytes *bytes) {
  static const struct {
    const char *mark;
    ContainerKind kind;
    bool big_endian;
  } known[] = {{"RIFF", CONTAINER_WAV, false}, {"RIFX", CONTAINER_WAV, true},
               {"RF64", CONTAINER_WAV, false}, {"riff", CONTAINER_W64, false},
               {"FORM", CONTAINER_AIFF, true}, {"caff", CONTAINER_CAF, true},
               {".snd", CONTAINER_AU, true},   {"dns.", CONTAINER_AU, false},
               {"fLaC", CONTAINER_FLAC, true}, {"OggS", CONTAINER_OGG, false}};
  enum { MPEG_SYNC = 0xffe0, SHORTEST_SKIPPED_TAG = 12 };
  uint64_t start = 0, after_empty_tags = 0;
  for (uint64_t tag; (tag = id3_tag_size(bytes, start));) {
    start += tag;
    after_empty_tags = tag < SHORTEST_SKIPPED_TAG ? start : after_empty_tags;
  }
  Container container = {.samples_end = UNKNOWN_SIZE};
  for (size_t i = 0; i < COUNT_OF(known) && !container.kind; i++)
    if (bytes_match(bytes, start, known[i].mark))
      container =
          (Container){known[i].kind, known[i].big_endian, start, .samples_end = UNKNOWN_SIZE};
  if (container.kind == CONTAINER_AU) {
    container.samples_at = start + number_at(bytes, &container, start + 4, 4);
    container.samples_end =
        end_of(container.samples_at, number_at(bytes, &container, start + 8, 4));
  } else if (container.kind) {
    read_chunks(bytes, &container);
  } else if (bytes_number(bytes, start, 2, true) >= MPEG_SYNC) {
    // libsndfile must find the same frame, since its other parsers never end on the zeros that
    // MPEG gets. It loses its place behind an empty tag.
    container.start = after_empty_tags;
    container.kind = CONTAINER_MPEG;
    container.holds_mpeg = true;
    read_mpeg_length(bytes, &container, start);
  }
  return container;
}
