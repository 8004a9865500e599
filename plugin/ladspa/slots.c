// SPDX-License-Identifier: ISC
#include "slots.h"

#include "base/ascii.h"
#include "base/error.h"
#include "common/shared_flags.h"

#include <ini.h>

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 1 << 20 };

#define BLANKS " \t\v\f"

typedef struct {
  FILE *file;
  char *buffer, *rest; ///< What getline gave, and the lines of it that are still to come.
  size_t capacity;
  char *line; ///< The one that inih is at.
  size_t line_number;
  size_t heading_line; ///< Of the last heading.
  size_t slot_line;    ///< Where the wanted slot's lines begin; 0 until then.

  const char *path;
  uint32_t number;
  Slot *slot;
  PinfoldStatus status;
  PinfoldError fault;
} Parser;

/// Takes the quotes off a value, or else the comment after it.
static char *bare(char *value) {
  value += strspn(value, BLANKS);
  char *quote = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
  if (quote) {
    *quote = '\0';
    return value + 1;
  }
  // "Hall #2.wav" is a name, so a comment has a space on each side of its mark.
  char *end = value;
  while (*end && !(end > value && strchr("#;", *end) && isspace((unsigned char)end[-1]) &&
                   (!end[1] || isspace((unsigned char)end[1]))))
    end++;
  while (end > value && isspace((unsigned char)end[-1]))
    end--;
  *end = '\0';
  return value;
}

/// Keeps the path that `name` stands for in the slot.
static PinfoldStatus resolve(Parser *parser, const char *name, const char **path) {
  if (!*name)
    return FAIL(&parser->fault, PINFOLD_BAD_FILE, "the file name is empty");
  const char *folder = parser->path;
  int folder_length = *name == '/' ? 0 : (int)(basename(folder) - folder);
  const char *home = secure_getenv("HOME");
  if (home && strncmp(name, "~/", 2) == 0) {
    folder = home;
    folder_length = (int)strlen(home);
    name++;
  }
  char *kept = parser->slot->paths[parser->slot->path_count++];
  if (snprintf(kept, PATH_MAX, "%.*s%s", folder_length, folder, name) >= PATH_MAX)
    return FAIL(&parser->fault, PINFOLD_BAD_FILE, "the file name is too long");
  *path = kept;
  return PINFOLD_OK;
}

static PinfoldStatus add_file(Parser *parser, const char *name) {
  Slot *slot = parser->slot;
  if (slot->options.file_count == PINFOLD_PLAYER_FILES)
    return FAIL(&parser->fault, PINFOLD_BAD_FILE, "a slot takes 1 to %u file names",
                PINFOLD_PLAYER_FILES);
  return resolve(parser, name, &slot->files[slot->options.file_count++]);
}

static PinfoldStatus add_stage(Parser *parser, const char *name) {
  Slot *slot = parser->slot;
  if (slot->options.then_count == SLOT_STAGES)
    return FAIL(&parser->fault, PINFOLD_BAD_FILE, "a slot takes at most %u further stages",
                SLOT_STAGES);
  return resolve(parser, name, &slot->stages[slot->options.then_count++]);
}

static PinfoldStatus add_layer(Parser *parser, const char *name) {
  const char *path = NULL;
  const PinfoldStatus status = resolve(parser, name, &path);
  return status || blend_add(&parser->slot->blend, path, &parser->fault) ? status
                                                                         : PINFOLD_BAD_FILE;
}

/// The keys that name no file, by number. Past the last, it has no name.
static Flag key_flag(Slot *slot, unsigned index) {
  if (index < READING_FLAG_COUNT)
    return reading_flag((ReadingFlagId)index, &slot->options);
  index -= READING_FLAG_COUNT;
  if (index < PINFOLD_MOTION_COUNT)
    return motion_flag((PinfoldMotionId)index, &slot->motion);
  index -= PINFOLD_MOTION_COUNT;
  if (index < PINFOLD_SHAPE_COUNT)
    return shaping_flag((PinfoldShapeId)index, &slot->options.shaping);
  index -= PINFOLD_SHAPE_COUNT;
  if (index < PINFOLD_SETTING_COUNT)
    return setting_flag((PinfoldSettingId)index, &slot->settings);
  index -= PINFOLD_SETTING_COUNT;
  if (index <= PINFOLD_LAYER_CHANNEL)
    return layer_flag((PinfoldLayerControl)index, &slot->blend);
  index -= PINFOLD_LAYER_CHANNEL + 1;
  return index == 0 ? strict_flag(&slot->blend) : live_flag(index - 1, &slot->blend);
}

static PinfoldStatus set_key(Parser *parser, const char *name, const char *value) {
  char key[64];
  (void)snprintf(key, sizeof key, "%s", name);
  for (char *underscore = key; (underscore = strchr(underscore, '_'));)
    *underscore = '-';
  if (ascii_equal(key, "ir"))
    return add_file(parser, value);
  if (ascii_equal(key, "then"))
    return add_stage(parser, value);
  if (ascii_equal(key, "blend"))
    return add_layer(parser, value);
  Flag flag;
  for (unsigned index = 0; (flag = key_flag(parser->slot, index)).name; index++) {
    flag.minimum = 0; // Here `ir-rate = 0` stands for the default.
    if (ascii_equal(key, flag.name))
      return flag.read(&flag, value, &parser->fault) ? PINFOLD_OK : PINFOLD_BAD_FILE;
  }
  return FAIL(&parser->fault, PINFOLD_BAD_FILE, "there is no setting '%s'", name);
}

/// A line may also end in CR alone.
static char *next_line(Parser *parser) {
  if (!parser->rest || !*parser->rest) {
    if (getline(&parser->buffer, &parser->capacity, parser->file) < 0)
      return NULL;
    parser->rest = parser->buffer;
  }
  char *line = parser->rest, *end = line + strcspn(line, "\r\n");
  parser->rest = end[strspn(end, "\r")] == '\n' ? NULL : end + (*end != '\0');
  *end = '\0';
  parser->line_number++;
  return line + strspn(line, BLANKS);
}

/// inih would cut a file's name at 200 bytes or at " ;", and its switches for that are the whole
/// process's. So it gets each line as far as the value, which take_line reads from the original.
static char *give_line(char *to, int size, void *context) {
  Parser *parser = context;
  const char *line = parser->line = parser->status ? NULL : next_line(parser);
  if (!line)
    return NULL;
  const int length = (int)MIN(strcspn(line, "=:;"), (size_t)size / 2);
  if (*line == '[')
    parser->heading_line = parser->line_number;
  const bool unclosed = *line == '[' && !memchr(line, ']', (size_t)length);
  (void)snprintf(to, (size_t)size, "%.*s%s", length, line, unclosed ? "?]" : "=");
  return to;
}

static bool is_heading_of(const char *section, uint32_t number) {
  section += strspn(section, BLANKS);
  char *end;
  return isdigit((unsigned char)*section) && strtoul(section, &end, 10) == number &&
         !end[strspn(end, BLANKS)];
}

static int take_line(void *context, const char *section, const char *name, const char *no_value) {
  (void)no_value;
  Parser *parser = context;
  if (!is_heading_of(section, parser->number) || !*parser->line || *parser->line == ';')
    return true;
  char *value = parser->line + strcspn(parser->line, "=:;");
  if (parser->slot_line && parser->slot_line != parser->heading_line + 1) {
    parser->line_number = parser->heading_line;
    parser->status =
        FAIL(&parser->fault, PINFOLD_BAD_FILE, "slot %u is there twice", parser->number);
  } else if (*value == '=' || *value == ':') {
    parser->status = set_key(parser, name, bare(value + 1));
  } else {
    parser->status = FAIL(&parser->fault, PINFOLD_BAD_FILE, "expected NAME = VALUE");
  }
  parser->slot_line = parser->heading_line + 1;
  return true;
}

PinfoldStatus slots_parse(FILE *file, const char *path, uint32_t number, Slot *slot,
                          PinfoldError *why) {
  memset(slot, 0, offsetof(Slot, paths));
  slot->options =
      (PinfoldIrOptions){.files = slot->files, .then = slot->stages, .motion = &slot->motion};
  Parser parser = {.file = file, .path = path, .number = number, .slot = slot};
  (void)ini_parse_stream(give_line, &parser, take_line, &parser);
  free(parser.buffer);
  if (parser.status)
    return FAIL(why, parser.status, "%s:%zu: %s", path, parser.line_number, parser.fault.message);
  if (!feof(file))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
  if (!parser.slot_line)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: there is no slot [%u], or it is empty", path, number);
  if (slot->options.file_count == 0)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: slot [%u] has no line 'ir = FILE'", path, number);
  if (!blend_check(&slot->blend, &slot->options, &parser.fault))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: slot [%u]: %s", path, number, parser.fault.message);
  return PINFOLD_OK;
}

PinfoldStatus slots_read(const char *path, uint32_t number, Slot *slot, PinfoldError *why) {
  struct stat about;
  if (stat(path, &about) == 0 && (!S_ISREG(about.st_mode) || about.st_size > MAX_FILE_BYTES))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: not a text file of at most 1 MB", path);
  FILE *file = fopen(path, "re");
  if (!file)
    return FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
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
