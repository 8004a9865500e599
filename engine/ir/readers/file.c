// SPDX-License-Identifier: ISC
#include "ir/readers/file.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/text.h"
#include "sound/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_TEXT_BYTES (512u << 20)
#define MAX_CIRCUIT_BYTES (32u << 20)

static bool replace(Path *path, const char *token, uint32_t value) {
  bool replaced = false;
  for (const char *at; (at = strstr(path->text, token)); replaced = true)
    path_format(path, "%.*s%u%s", (int)(at - path->text), path->text, value, at + strlen(token));
  return replaced;
}

bool file_expand_name(Path *path, const char *name, const PinfoldIrOptions *options) {
  path_format(path, "%s", name);
  if (options->inputs)
    replace(path, "$channels$", options->inputs);
  return replace(path, "$samplerate$", options->rate ? options->rate : file_assumed_rate(options));
}

const char *file_moved_to(const PinfoldIrOptions *options, const char *name) {
  for (size_t i = 0; i < options->moved_count; i++) {
    const PinfoldIrFile *file = &options->moved[i];
    if (file->name && file->path && strcmp(file->name, name) == 0 && path_is_file(file->path))
      return file->path;
  }
  return NULL;
}

#define STAGE_PREFIX "stage "

void file_name_in_stage(Path *name, size_t stage) {
  if (stage)
    path_format(name, STAGE_PREFIX "%zu: %s", stage + 1, name->text);
}

bool file_is_of_further_stage(const PinfoldIrOptions *options, const char *name) {
  for (size_t i = 0; i < options->then_count; i++) {
    Path expanded;
    file_expand_name(&expanded, options->then[i], options);
    if (strcmp(expanded.text, name) == 0 || ascii_starts(name, STAGE_PREFIX))
      return true;
  }
  return false;
}

uint32_t file_assumed_rate(const PinfoldIrOptions *options) {
  return options->ir_rate ? options->ir_rate : options->rate ? options->rate : 48000;
}

typedef struct {
  const char *extension;
  FileKind kind;
  PinfoldRawFormat raw_format;
} Extension;

static const Extension *find_extension(const char *path) {
  static const Extension extensions[] = {
      {".wav", FILE_AUDIO, 0},
      {".wave", FILE_AUDIO, 0},
      {".irs", FILE_AUDIO, 0},
      {".flac", FILE_AUDIO, 0},
      {".aif", FILE_AUDIO, 0},
      {".aiff", FILE_AUDIO, 0},
      {".aifc", FILE_AUDIO, 0},
      {".sdir", FILE_AUDIO, 0},
      {".amb", FILE_AUDIO, 0},
      {".caf", FILE_AUDIO, 0},
      {".w64", FILE_AUDIO, 0},
      {".rf64", FILE_AUDIO, 0},
      {".au", FILE_AUDIO, 0},
      {".ogg", FILE_AUDIO, 0},
      {".opus", FILE_AUDIO, 0},
      {".mp3", FILE_MPEG, 0},
      {".sofa", FILE_SOFA, 0},
      {".conf", FILE_CONF, 0},
      {".yml", FILE_CONF, 0},
      {".yaml", FILE_CONF, 0},
      {".txt", FILE_TEXT, 0},
      {".csv", FILE_TEXT, 0},
      {".tsv", FILE_TEXT, 0},
      {".raw", FILE_RAW, 0},
      {".pcm", FILE_RAW, PINFOLD_RAW_F32},
      {".f32", FILE_RAW, PINFOLD_RAW_F32},
      {".dbl", FILE_RAW, PINFOLD_RAW_F64},
      {".f64", FILE_RAW, PINFOLD_RAW_F64},
  };
  for (size_t i = 0; i < COUNT_OF(extensions); i++)
    if (ascii_equal(path_extension(path), extensions[i].extension))
      return &extensions[i];
  return NULL;
}

bool file_has_ir_extension(const char *path) {
  // BruteFIR's have no one extension, and its own examples end in _config.
  static const char *const ends[] = {".cfg", ".config", "_config"};
  const size_t length = strlen(path);
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    if (length > strlen(ends[i]) && ascii_equal(path + length - strlen(ends[i]), ends[i]))
      return true;
  return find_extension(path) != NULL;
}

PinfoldStatus file_fail(const char *path, PinfoldError *why) {
  const int cause = errno;
  char words[128];
  return FAIL(why, cause == ENOMEM ? PINFOLD_NO_MEMORY : PINFOLD_IO_ERROR, "%s: %s", path,
              strerror_r(cause, words, sizeof words));
}

PinfoldStatus file_read_bytes(const char *path, long offset, char *bytes, size_t *size,
                              PinfoldError *why) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return file_fail(path, why);
  *size = fseek(file, offset, SEEK_SET) == 0 ? fread(bytes, 1, *size, file) : 0;
  const PinfoldStatus status = ferror(file) ? file_fail(path, why) : PINFOLD_OK;
  (void)fclose(file);
  return status;
}

typedef struct {
  char bytes[TEXT_LOOK_BYTES];
  size_t size;
  Container container;
} Head;

static PinfoldStatus read_head(const char *path, Head *head, PinfoldError *why) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return file_fail(path, why);
  Bytes bytes;
  bytes_open(&bytes, descriptor);
  head->size = bytes_read(&bytes, 0, head->bytes, sizeof head->bytes);
  head->container = container_read(&bytes);
  bytes_close(&bytes);
  close(descriptor);
  errno = bytes.error;
  return bytes.error ? file_fail(path, why) : PINFOLD_OK;
}

/// Content decides, but raw samples can look like anything: there the name and the option count.
static FileKind kind_of(const Head *start, FileKind named, bool raw_expected) {
  const char *head = start->bytes;
  const size_t size = start->size;
  const Container *container = &start->container;
  // Without a tag before it, MPEG is known only by eleven set bits.
  const bool has_mpeg_sync = container->kind == CONTAINER_MPEG && head[0] == '\xff';
  if ((container->kind && !has_mpeg_sync) || memcmp(head, "NIST", 4) == 0)
    return container->holds_mpeg ? FILE_MPEG : FILE_AUDIO;
  if (memcmp(head, "\x89HDF\r\n", 6) == 0)
    return FILE_SOFA;
  if (named == FILE_MPEG && has_mpeg_sync)
    return FILE_MPEG;
  const bool named_text = named == FILE_TEXT || named == FILE_CONF;
  if (raw_expected && !named_text && !text_is_ascii_lines(head, size))
    return FILE_RAW;
  const TextLook look = text_look(head, size);
  if (look == LOOKS_LIKE_COMMANDS || (named == FILE_CONF && look == LOOKS_LIKE_WORDS))
    return FILE_CONF;
  if (look != LOOKS_BINARY)
    return FILE_TEXT;
  if (raw_expected)
    return FILE_RAW;
  if (named_text)
    return named;
  return named == FILE_MPEG || has_mpeg_sync ? FILE_MPEG : FILE_AUDIO;
}

/// S24LE is three bytes to BruteFIR and ffmpeg, and four to CamillaDSP and ALSA, whose fourth is
/// zero or the sign.
static PinfoldStatus choose_24_bits(const char *path, const char *head, size_t size,
                                    FileFacts *facts, PinfoldError *why) {
  enum {
    ENOUGH_WORDS = 32
  }; // Of as many packed words, a third would end in a sample's lowest byte.
  bool padded = facts->status.st_size % 4 == 0;
  size_t sounding = 0;
  for (const char *word = head; word + 4 <= head + size; word += 4) {
    padded = padded && (!word[3] || (word[3] == '\xff' && word[2] & 0x80));
    sounding += word[0] || word[1] || word[2];
  }
  if (padded && facts->status.st_size % 3 == 0 && sounding < ENOUGH_WORDS)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: S24LE may mean three bytes or four, and the samples do not tell: give "
                "--ir-format s24 (BruteFIR, ffmpeg) or s24in32 (CamillaDSP, ALSA)",
                path);
  facts->raw_format = padded ? PINFOLD_RAW_S24IN32 : PINFOLD_RAW_S24;
  return PINFOLD_OK;
}

PinfoldStatus file_stat(const char *path, struct stat *status, PinfoldError *why) {
  if (stat(path, status) != 0)
    return file_fail(path, why);
  if (S_ISDIR(status->st_mode))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: is a folder, not a file", path);
  if (!S_ISREG(status->st_mode))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: is a pipe or a device, not a file", path);
  return status->st_size ? PINFOLD_OK : FAIL(why, PINFOLD_BAD_FILE, "%s: the file is empty", path);
}

PinfoldStatus file_examine(const char *path, PinfoldRawFormat raw_format, FileFacts *facts,
                           PinfoldError *why) {
  Head head = {0};
  PinfoldStatus status = file_stat(path, &facts->status, why);
  if (!status)
    status = read_head(path, &head, why);
  if (status)
    return status;
  if (memcmp(head.bytes, "wvIR", 4) == 0)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: Waves .wir files are not read: convert it to WAV",
                path);
  const Extension *extension = find_extension(path);
  const FileKind named = extension ? extension->kind : FILE_AUDIO;
  facts->raw_format = raw_format || !extension ? raw_format : extension->raw_format;
  facts->kind = kind_of(&head, named, facts->raw_format || named == FILE_RAW);
  facts->may_be_circuit = (facts->kind == FILE_TEXT || facts->kind == FILE_CONF) &&
                          facts->status.st_size <= MAX_CIRCUIT_BYTES &&
                          text_look(head.bytes, head.size) != LOOKS_LIKE_COMMANDS;
  if (facts->kind == FILE_RAW && !facts->raw_format)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: raw samples do not say their format: give --ir-format f32, f64, s16, s24, "
                "s24in32 or s32",
                path);
  if (facts->kind == FILE_RAW && facts->raw_format == PINFOLD_RAW_S24LE)
    return choose_24_bits(path, head.bytes, head.size, facts, why);
  return PINFOLD_OK;
}

PinfoldStatus file_read_text(const char *path, char **text, PinfoldError *why) {
  *text = NULL;
  struct stat file;
  if (stat(path, &file) != 0)
    return file_fail(path, why);
  if (file.st_size > MAX_TEXT_BYTES)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: %lld MiB of text: the limit is %u MiB", path,
                (long long)file.st_size >> 20, MAX_TEXT_BYTES >> 20);
  size_t size = (size_t)file.st_size;
  *text = malloc(size + 1);
  if (!*text)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = file_read_bytes(path, 0, *text, &size, why);
  if (!status)
    status = text_decode(path, text, size, why);
  if (status) {
    free(*text);
    *text = NULL;
  }
  return status;
}
