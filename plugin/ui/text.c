// SPDX-License-Identifier: ISC
#include "text.h"

#include "base/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MINUS "−"

Words words(const char *format, ...) {
  Words made;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(made.text, sizeof made.text, format, arguments);
  va_end(arguments);
  return made;
}

Words text_from_quantity(double value, const char *unit) {
  double size = fabs(value);
  if (size >= 999.5 && (!strcmp(unit, "ms") || !strcmp(unit, "Hz"))) {
    size /= 1000;
    unit = *unit == 'm' ? "s" : "kHz";
  }
  int decimals = size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
  if (!strcmp(unit, "dB"))
    decimals = 1;
  else if (size == 0 || !*unit || *unit == '%')
    decimals = fabs(size - round(size)) >= 0.05;
  const bool negative = value < 0 && size * pow(10, decimals) >= 0.5;
  return words("%s%.*f%s%s", negative ? MINUS : "", decimals, size, *unit ? " " : "", unit);
}

bool text_to_quantity(const char *text, const char *unit, double *value) {
  char plain[sizeof(Words)];
  size_t length = 0;
  for (; *text && length < sizeof plain - 1; text++) {
    if (!strncmp(text, MINUS, strlen(MINUS))) {
      plain[length++] = '-';
      text += strlen(MINUS) - 1;
    } else if (!strcmp(unit, "deg") && !strncmp(text, "°", strlen("°"))) {
      text += strlen("°") - 1;
    } else if (*text != ' ') {
      plain[length++] = (char)(*text == ',' ? '.' : *text);
    }
  }
  plain[length] = '\0';
  return !*text && quantity_parse(plain, unit, value);
}

static bool continues(char byte) {
  return (byte & 0xC0) == 0x80;
}

size_t text_previous(const char *text, size_t at) {
  while (at > 0 && continues(text[--at]))
    continue;
  return at;
}

size_t text_next(const char *text, size_t at) {
  while (text[at] && continues(text[++at]))
    continue;
  return at;
}

const char *text_file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

void text_folder(char *to, size_t size, const char *path) {
  const int length = (int)(text_file_name(path) - path) - 1;
  snprintf(to, size, "%.*s", length > 0 ? length : 1, length > 0 ? path : "/");
}

const char *text_home(void) {
  const char *folder = getenv("HOME");
  return folder && *folder ? folder : "/";
}

bool text_expand_home(char *to, size_t size, const char *path) {
  const bool at_home = *path == '~';
  return (size_t)snprintf(to, size, "%s%s", at_home ? text_home() : "", path + at_home) < size;
}

bool text_join(char *to, size_t size, const char *folder, const char *name) {
  return (size_t)snprintf(to, size, "%s/%s", strcmp(folder, "/") ? folder : "", name) < size;
}

/// Copies from `from` up to `end`. False if that does not fit.
static bool copy_path(char *path, size_t size, const char *from, const char *end, bool escaped) {
  size_t length = 0;
  for (; from < end && length + 1 < size; length++) {
    if (escaped && *from == '%' && isxdigit((unsigned char)from[1]) &&
        isxdigit((unsigned char)from[2])) {
      path[length] = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
      from += 3;
    } else {
      path[length] = *from++;
    }
  }
  path[length] = '\0';
  return from == end;
}

bool text_next_path(const char **list, char *path, size_t size) {
  while (**list) {
    const char *line = *list;
    const char *end = line + strcspn(line, "\r\n");
    *list = end + strspn(end, "\r\n");
    const bool is_uri = ascii_starts(line, "file:");
    if (is_uri)
      line += 5;
    if (is_uri && !strncmp(line, "//", 2))
      line = strchrnul(line + 2, '/');
    if (line < end && *line == '/' && copy_path(path, size, line, end, is_uri))
      return true;
  }
  return false;
}
