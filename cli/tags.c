// SPDX-License-Identifier: ISC
// Between files of one kind, chunks and blocks are copied as they are. Between kinds, what
// libsndfile knows as strings is translated, and so is the time reference.
#include "tags.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "common/console.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TIME_TAG "TIME_REFERENCE="

enum { BEXT_BYTES = 602, BEXT_TIME_AT = 338, MOST_FLAC_BLOCK = 0xffffff };

/// The chunks that stay true when the samples change. Peaks and checksums do not.
static const char wav_chunks[] =
    "LIST,bext,iXML,axml,chna,cue ,plst,smpl,inst,acid,cart,id3 ,ID3 ,_PMX";
static const char aiff_chunks[] = "NAME,AUTH,(c) ,ANNO,COMT,MARK,INST,APPL,basc,id3 ,ID3 ";

static const struct {
  int string;
  const char *flac, *wav, *aiff;
} strings[] = {
    {SF_STR_TITLE, "TITLE", "INAM", "NAME"},
    {SF_STR_ARTIST, "ARTIST", "IART", "AUTH"},
    {SF_STR_COPYRIGHT, "COPYRIGHT", "ICOP", "(c) "},
    {SF_STR_COMMENT, "COMMENT", "ICMT", "ANNO"},
    {SF_STR_ALBUM, "ALBUM", "IPRD", NULL},
    {SF_STR_DATE, "DATE", "ICRD", NULL},
    {SF_STR_TRACKNUMBER, "TRACKNUMBER", "ITRK", NULL},
    {SF_STR_GENRE, "GENRE", "IGNR", NULL},
    {SF_STR_LICENSE, "LICENSE", NULL, NULL},
};

typedef struct {
  Tags *tags;
  Sound *from;
  ContainerKind to;
  bool same_kind;
  FILE *out;
  FILE *list; ///< Gathers WAV's strings or FLAC's comments, which share one chunk.
  uint32_t listed;
} Copy;

static void note_lost(const Copy *copy, const char *name, size_t length) {
  char *lost = copy->tags->lost;
  const size_t used = strlen(lost);
  if (!memmem(lost, used, name, length))
    (void)snprintf(lost + used, sizeof copy->tags->lost - used, " %.*s", (int)length, name);
}

static void put_number(FILE *out, uint64_t number, size_t size, bool big_endian) {
  for (size_t i = 0; i < size; i++)
    (void)fputc((int)(number >> 8 * (big_endian ? size - 1 - i : i) & 0xff), out);
}

static void put_chunk(FILE *out, ContainerKind kind, const char *id, const void *content,
                      size_t size) {
  const bool flac = kind == CONTAINER_FLAC;
  (void)fwrite(id, 1, flac ? 1 : 4, out);
  put_number(out, size, flac ? 3 : 4, kind != CONTAINER_WAV);
  (void)fwrite(content, 1, size, out);
  if (!flac && size % 2)
    (void)fputc(0, out);
}

static void put_comment(Copy *copy, const char *name, const char *joint, const char *value,
                        size_t length) {
  put_number(copy->list, strlen(name) + strlen(joint) + length, 4, false);
  (void)fprintf(copy->list, "%s%s", name, joint);
  (void)fwrite(value, 1, length, copy->list);
  copy->listed++;
}

static void translate_strings(Copy *copy) {
  for (size_t i = 0; i < COUNT_OF(strings); i++) {
    const char *value = sf_get_string(copy->from->header, strings[i].string);
    if (!value || !value[0])
      continue;
    if (copy->to == CONTAINER_FLAC)
      put_comment(copy, strings[i].flac, "=", value, strlen(value));
    else if (copy->to == CONTAINER_WAV && strings[i].wav)
      put_chunk(copy->list, copy->to, strings[i].wav, value, strlen(value) + 1);
    else if (copy->to == CONTAINER_AIFF && strings[i].aiff)
      put_chunk(copy->out, copy->to, strings[i].aiff, value, strlen(value));
    else
      note_lost(copy, strings[i].flac, strlen(strings[i].flac));
  }
}

static bool is_translated(const char *comment) {
  for (size_t i = 0; i < COUNT_OF(strings); i++)
    if (ascii_starts(comment, strings[i].flac) && comment[strlen(strings[i].flac)] == '=')
      return true;
  return ascii_starts(comment, "ENCODER=") || ascii_starts(comment, "SOFTWARE=");
}

static void take_comment(Copy *copy, const char *comment, size_t length) {
  char start[64];
  (void)snprintf(start, sizeof start, "%.*s", (int)length, comment);
  if (ascii_starts(start, FLAC_SPEAKERS_TAG))
    return;
  if (copy->same_kind) {
    put_comment(copy, "", "", comment, length);
  } else if (copy->to == CONTAINER_WAV && ascii_starts(start, TIME_TAG)) {
    unsigned char bext[BEXT_BYTES] = {0};
    const uint64_t time = htole64(strtoull(start + strlen(TIME_TAG), NULL, 10));
    memcpy(bext + BEXT_TIME_AT, &time, sizeof time);
    put_chunk(copy->out, copy->to, "bext", bext, sizeof bext);
  } else if (!is_translated(start)) {
    note_lost(copy, start, strcspn(start, "="));
  }
}

/// The block holds the encoder's name, a count and the comments, each text after its length.
static void take_comments(Copy *copy, const FileChunk *chunk, const char *content) {
  Bytes *bytes = &copy->from->bytes;
  for (uint64_t at = 8 + bytes_number(bytes, chunk->at, 4, false); at + 4 <= chunk->size;) {
    const uint64_t length = bytes_number(bytes, chunk->at + at, 4, false);
    if (length && at + 4 + length <= chunk->size)
      take_comment(copy, content + at + 4, length);
    at += 4 + length;
  }
}

static void take_block(Copy *copy, const FileChunk *chunk, const char *content) {
  const char *name = chunk->id[0] == FLAC_PICTURE ? "picture" : "cuesheet";
  if (chunk->id[0] == FLAC_COMMENTS)
    take_comments(copy, chunk, content);
  else if (copy->same_kind)
    put_chunk(copy->out, copy->to, chunk->id, content, chunk->size);
  else
    note_lost(copy, name, strlen(name));
}

static void take_chunk(Copy *copy, const FileChunk *chunk, const char *content) {
  const bool bext = strcmp(chunk->id, "bext") == 0 && chunk->size >= BEXT_BYTES;
  const bool id3 = ascii_equal(chunk->id, "id3 ");
  const bool holds_strings = strstr("NAME,AUTH,(c) ,ANNO,APPL", chunk->id) ||
                             (strcmp(chunk->id, "LIST") == 0 && strncmp(content, "INFO", 4) == 0);
  if (copy->same_kind || (bext && copy->to == CONTAINER_WAV) ||
      (id3 && copy->to != CONTAINER_FLAC)) {
    put_chunk(copy->out, copy->to, chunk->id, content, chunk->size);
  } else if (bext && copy->to == CONTAINER_FLAC) {
    char time[24];
    (void)snprintf(time, sizeof time, "%" PRIu64,
                   bytes_number(&copy->from->bytes, chunk->at + BEXT_TIME_AT, 8, false));
    put_comment(copy, TIME_TAG, "", time, strlen(time));
  } else if (!holds_strings) {
    note_lost(copy, chunk->id, strcspn(chunk->id, " "));
  }
}

static bool is_wanted(ContainerKind kind, const FileChunk *chunk) {
  if (kind == CONTAINER_FLAC)
    return chunk->id[0] >= FLAC_COMMENTS && chunk->id[0] <= FLAC_PICTURE;
  return strlen(chunk->id) == 4 && !strchr(chunk->id, ',') && chunk->size <= INT32_MAX &&
         strstr(kind == CONTAINER_AIFF ? aiff_chunks : wav_chunks, chunk->id);
}

static bool take_chunks(Copy *copy) {
  Bytes *bytes = &copy->from->bytes;
  const Container *container = &copy->from->container;
  for (FileChunk chunk = {0}; container_next(bytes, container, &chunk);) {
    if (is_wanted(container->kind, &chunk) && bytes_reach(bytes, chunk.at + chunk.size)) {
      char *content = calloc(chunk.size + 1, 1);
      if (!content)
        return false;
      bytes_read(bytes, chunk.at, content, chunk.size);
      (container->kind == CONTAINER_FLAC ? take_block : take_chunk)(copy, &chunk, content);
      free(content);
    }
    // What follows the samples in a pipe comes too late for a header.
    if (bytes->is_pipe && container->samples_at && chunk.next >= container->samples_at)
      break;
  }
  return true;
}

/// WAV has its mask in the format chunk.
static void put_speakers(Copy *copy, uint32_t speakers) {
  enum { USES_BITMAP = 0x10000 };
  char mask[16];
  (void)snprintf(mask, sizeof mask, "0x%04X", speakers);
  const uint32_t layout[] = {htobe32(USES_BITMAP), htobe32(speakers), 0};
  if (copy->to == CONTAINER_FLAC)
    put_comment(copy, FLAC_SPEAKERS_TAG, "", mask, strlen(mask));
  else if (copy->to == CONTAINER_AIFF)
    put_chunk(copy->out, copy->to, "CHAN", layout, sizeof layout);
}

static void put_list(const Copy *copy, const char *list, size_t size) {
  static const char vendor[] = "Pinfold";
  const size_t comments_size = strlen(vendor) + 8 + size;
  if (copy->to == CONTAINER_FLAC) {
    const bool fits = comments_size <= MOST_FLAC_BLOCK;
    if (!fits)
      note_lost(copy, "comments", strlen("comments"));
    (void)fputc(FLAC_COMMENTS | FLAC_LAST_BLOCK, copy->out);
    put_number(copy->out, fits ? comments_size : comments_size - size, 3, true);
    put_number(copy->out, strlen(vendor), 4, false);
    (void)fputs(vendor, copy->out);
    put_number(copy->out, fits ? copy->listed : 0, 4, false);
    (void)fwrite(list, 1, fits ? size : 0, copy->out);
  } else if (size) {
    (void)fputs("LIST", copy->out);
    put_number(copy->out, size + 4, 4, false);
    (void)fputs("INFO", copy->out);
    (void)fwrite(list, 1, size, copy->out);
  }
}

static bool close_memory(FILE *file) {
  const bool good = file && !ferror(file);
  return file && fclose(file) == 0 && good;
}

bool tags_collect(Tags *tags, Sound *from, ContainerKind to, uint32_t speakers) {
  *tags = (Tags){0};
  if (to == CONTAINER_OTHER)
    return true;
  char *list = NULL;
  size_t list_size = 0;
  const Container *container = &from->container;
  Copy copy = {tags,
               from,
               to,
               .same_kind = to == container->kind && container->big_endian == (to != CONTAINER_WAV),
               .out = open_memstream(&tags->bytes, &tags->size),
               .list = open_memstream(&list, &list_size)};
  bool good = copy.out && copy.list && take_chunks(&copy);
  if (good && !copy.same_kind && from->header)
    translate_strings(&copy);
  if (good && speakers)
    put_speakers(&copy, speakers);
  good = close_memory(copy.list) && good;
  if (good)
    put_list(&copy, list, list_size);
  free(list);
  return (close_memory(copy.out) && good) || FAILED("%s: out of memory for its tags", from->name);
}
