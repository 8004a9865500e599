// SPDX-License-Identifier: ISC
#include "slots.h"

#include <pinfold/devices.h>

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 1 << 20 };

typedef struct {
  const char *path;
  Slot *slot;
  PinfoldError fault;
} Parser;

__attribute__((format(printf, 3, 4))) static PinfoldStatus
fail(PinfoldError *why, PinfoldStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(why->message, sizeof why->message, format, arguments);
  va_end(arguments);
  return status;
}

static char *trimmed(char *text) {
  while (isspace((unsigned char)*text))
    text++;
  for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
    *--end = '\0';
  return text;
}

/// Takes the quotes off a value, or else the comment after it.
static char *bare(char *value) {
  char *quote = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
  if (quote) {
    *quote = '\0';
    return value + 1;
  }
  // "Hall #2.wav" is a name, so a comment has a space on each side of its mark.
  for (char *mark = value; (mark = strpbrk(mark, "#;")); mark++)
    if (mark > value && isspace((unsigned char)mark[-1]) &&
        (!mark[1] || isspace((unsigned char)mark[1]))) {
      *mark = '\0';
      break;
    }
  return trimmed(value);
}

static PinfoldStatus add_file(Parser *parser, const char *name) {
  size_t *count = &parser->slot->options.file_count;
  if (!*name || *count == PINFOLD_PLAYER_FILES)
    return fail(&parser->fault, PINFOLD_BAD_FILE, "a slot takes 1 to %u file names",
                PINFOLD_PLAYER_FILES);
  const char *folder = parser->path;
  int folder_length = *name == '/' ? 0 : (int)(basename(folder) - folder);
  const char *home = secure_getenv("HOME");
  if (home && strncmp(name, "~/", 2) == 0) {
    folder = home;
    folder_length = (int)strlen(home);
    name++;
  }
  if (snprintf(parser->slot->files[*count], PATH_MAX, "%.*s%s", folder_length, folder, name) >=
      PATH_MAX)
    return fail(&parser->fault, PINFOLD_BAD_FILE, "the file name is too long");
  ++*count;
  return PINFOLD_OK;
}

static PinfoldStatus parse_whole(const char *text, uint32_t most, uint32_t *number,
                                 PinfoldError *why) {
  char *end;
  const unsigned long value = strtoul(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || value > most)
    return fail(why, PINFOLD_BAD_FILE, "'%s' is not a whole number from 0 to %u", text, most);
  *number = (uint32_t)value;
  return PINFOLD_OK;
}

static PinfoldStatus set_key(Parser *parser, char *key, const char *value) {
  PinfoldIrOptions *options = &parser->slot->options;
  PinfoldSettings *settings = &parser->slot->settings;
  PinfoldError *why = &parser->fault;
  for (char *underscore = key; (underscore = strchr(underscore, '_'));)
    *underscore = '-';
  if (strcasecmp(key, "ir") == 0)
    return add_file(parser, value);
  if (strcasecmp(key, "layout") == 0)
    return pinfold_layout_parse(value, &options->layout, why);
  if (strcasecmp(key, "ir-format") == 0)
    return pinfold_raw_format_parse(value, &options->ir_format, why);
  if (strcasecmp(key, "ir-rate") == 0)
    return parse_whole(value, PINFOLD_MAX_RATE, &options->ir_rate, why);
  if (strcasecmp(key, "backend") == 0)
    return pinfold_backend_parse(value, &settings->backend, why);
  if (strcasecmp(key, "timing") == 0)
    return pinfold_timing_parse(value, &settings->timing, why);
  if (strcasecmp(key, "device") == 0)
    return parse_whole(value, PINFOLD_MAX_DEVICES - 1, &settings->device, why);
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (strcasecmp(key, pinfold_shaping_parameter(id)->name) == 0)
      return pinfold_shaping_parse(&options->shaping, id, value, why);
  return fail(why, PINFOLD_BAD_FILE, "there is no setting '%s'", key);
}

static PinfoldStatus parse_setting(Parser *parser, char *line) {
  char *equals = strchr(line, '=');
  if (!equals)
    return fail(&parser->fault, PINFOLD_BAD_FILE, "expected NAME = VALUE");
  *equals = '\0';
  return set_key(parser, trimmed(line), bare(trimmed(equals + 1)));
}

/// The number of a line such as "[3] Any title"; 0 if it has none.
static uint32_t heading_number(char *line, PinfoldError *why) {
  char *bracket = strchr(line, ']');
  uint32_t number = 0;
  if (bracket)
    *bracket = '\0';
  return bracket && !parse_whole(trimmed(line + 1), SLOT_LAST, &number, why) ? number : 0;
}

PinfoldStatus slots_parse(FILE *file, const char *path, uint32_t number, Slot *slot,
                          PinfoldError *why) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  memset(slot, 0, sizeof *slot);
  Parser parser = {.path = path, .slot = slot};
  PinfoldStatus status = PINFOLD_OK;
  char *buffer = NULL;
  size_t capacity = 0;
  size_t line_number = 0;
  bool inside = false;
  bool found = false;
  while (!status && getline(&buffer, &capacity, file) >= 0) {
    const bool marked = ++line_number == 1 && strncmp(buffer, byte_order_mark, 3) == 0;
    char *line = trimmed(buffer + (marked ? 3 : 0));
    if (*line == '[') {
      inside = heading_number(line, &parser.fault) == number;
      if (inside && found)
        status = fail(&parser.fault, PINFOLD_BAD_FILE, "slot %u is there twice", number);
      found |= inside;
    } else if (inside && *line && *line != '#' && *line != ';') {
      status = parse_setting(&parser, line);
    }
  }
  free(buffer);
  if (status)
    return fail(why, status, "%s:%zu: %s", path, line_number, parser.fault.message);
  if (!feof(file))
    return fail(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
  if (!found)
    return fail(why, PINFOLD_BAD_FILE, "%s: there is no slot [%u]", path, number);
  if (slot->options.file_count == 0)
    return fail(why, PINFOLD_BAD_FILE, "%s: slot [%u] has no line 'ir = FILE'", path, number);
  return PINFOLD_OK;
}

PinfoldStatus slots_read(const char *path, uint32_t number, Slot *slot, PinfoldError *why) {
  struct stat about;
  if (stat(path, &about) == 0 && (!S_ISREG(about.st_mode) || about.st_size > MAX_FILE_BYTES))
    return fail(why, PINFOLD_BAD_FILE, "%s: not a text file of at most 1 MB", path);
  FILE *file = fopen(path, "re");
  if (!file)
    return fail(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
  const PinfoldStatus status = slots_parse(file, path, number, slot, why);
  (void)fclose(file);
  return status;
}

bool slots_path(char path[PATH_MAX]) {
  const char *config = secure_getenv("XDG_CONFIG_HOME");
  const bool named = config && *config == '/';
  const char *folder = named ? config : secure_getenv("HOME");
  return folder && snprintf(path, PATH_MAX, "%s%s/pinfold/slots.ini", folder,
                            named ? "" : "/.config") < PATH_MAX;
}
