// SPDX-License-Identifier: ISC
#include "csv.h"

#include "base/error.h"
#include "ir/common/text.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_BYTES = 1 << 30, LOOK_BYTES = 1 << 16 };

bool csv_read(Csv *csv, FILE *file, const char *name, PinfoldError *why) {
  *csv = (Csv){.name = name};
  size_t size = 0;
  for (size_t room = LOOK_BYTES;; room *= 2) {
    char *more = realloc(csv->text, room + 1);
    if (!more)
      return !FAIL(why, PINFOLD_NO_MEMORY, "%s: out of memory", name);
    csv->text = more;
    size += fread(more + size, 1, room - size, file);
    if (ferror(file))
      return !FAIL(why, PINFOLD_BAD_FILE, "%s: %s", name, strerror(errno));
    // text_decode refuses audio, and need not see all of it.
    if (size < room || (text_look(more, size) == LOOKS_BINARY && memchr(more, '\0', size)))
      break;
    if (room == MOST_BYTES)
      return !FAIL(why, PINFOLD_BAD_FILE, "%s: a table must be under 1 GiB", name);
  }
  const bool good = !text_decode(name, &csv->text, size, why);
  csv->rest = csv->text;
  return good;
}

bool csv_open(Csv *csv, const char *path, PinfoldError *why) {
  if (strcmp(path, "-") == 0)
    return csv_read(csv, stdin, "standard input", why);
  *csv = (Csv){0};
  FILE *file = fopen(path, "re");
  if (!file)
    return !FAIL(why, PINFOLD_BAD_FILE, "%s: %s", path, strerror(errno));
  const bool good = csv_read(csv, file, path, why);
  (void)fclose(file);
  return good;
}

/// A spreadsheet's #N/A or #DIV/0! is a cell.
static bool is_comment(const char *row) {
  const size_t length = strspn(row, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
  return *row == '#' && row[length] != '!' && row[length] != '?' && !ascii_starts(row, "#N/A");
}

char *csv_next_row(Csv *csv) {
  for (char *row; (row = strsep(&csv->rest, "\n"));) {
    csv->line++;
    const char *first = row + strspn(row, BLANKS);
    const bool is_hint = ascii_starts(first, "sep=") && strlen(first) <= 5; // For Excel.
    if (!is_comment(first) && !is_hint && first[strspn(first, BLANKS ",;\"")])
      return row;
  }
  return NULL;
}

static const char *after_blanks(const char *text, char separator) {
  return text + strspn(text, separator == '\t' ? " " : BLANKS);
}

/// Moves `*row` past a field, or to NULL after the last, and gives its length. Writes it to `to`,
/// unless that is NULL.
static size_t take_field(const char **row, char separator, char *to) {
  const char *at = after_blanks(*row, separator);
  bool is_quoted = *at == '"';
  size_t length = 0, kept = 0;
  for (at += is_quoted; *at && (is_quoted || *at != separator); at++) {
    if (is_quoted && *at == '"' && at[1] != '"') {
      is_quoted = false;
      continue;
    }
    at += is_quoted && *at == '"';
    const char c = *at;
    if (to)
      to[length] = c;
    length++;
    if (is_quoted || !strchr(BLANKS, c))
      kept = length;
  }
  *row = *at ? at + 1 : NULL;
  if (to)
    to[kept] = '\0';
  return kept;
}

static size_t count_fields(const char *row, char separator) {
  size_t count = 0;
  for (size_t seen = 1; row; seen++)
    if (take_field(&row, separator, NULL))
      count = seen;
  return count;
}

char csv_separator(const char *row, size_t fields) {
  char best = ' ';
  size_t most = 1;
  for (const char *separator = "\t;,"; *separator; separator++) {
    const size_t count = count_fields(row, *separator);
    if (count == fields)
      return *separator;
    if (count > most) {
      best = *separator;
      most = count;
    }
  }
  return best;
}

size_t csv_split(char *row, char separator, const char **fields, size_t room, size_t *whole) {
  size_t count = 0, seen = 0;
  for (const char *rest = row; rest; seen++) {
    char *field = row + (rest - row);
    if (take_field(&rest, separator, field))
      count = seen + 1;
    if (seen < room)
      fields[seen] = field;
  }
  for (size_t i = seen; i < room; i++)
    fields[i] = "";
  if (whole)
    *whole = seen;
  return count;
}
