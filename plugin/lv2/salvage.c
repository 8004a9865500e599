// SPDX-License-Identifier: ISC
#include "salvage.h"

#include "common/protocol.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BYTES = 64 << 20 };

static int is_state(const struct dirent *entry) {
  const char *extension = strrchr(entry->d_name, '.');
  return extension && strcmp(extension, ".ttl") == 0 && strcmp(entry->d_name, "manifest.ttl") != 0;
}

static char *read_text(const char *folder, const char *name) {
  char path[PATH_MAX];
  struct stat about;
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX || stat(path, &about) != 0 ||
      !S_ISREG(about.st_mode) || about.st_size > MOST_BYTES)
    return NULL;
  FILE *file = fopen(path, "re");
  char *text = file ? malloc((size_t)about.st_size + 1) : NULL;
  if (text)
    text[fread(text, 1, (size_t)about.st_size, file)] = '\0';
  if (file)
    (void)fclose(file);
  return text;
}

char *salvage_read(const char *folder) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, is_state, NULL);
  char *text = count == 1 ? read_text(folder, entries[0]->d_name) : NULL;
  for (int i = 0; i < count; i++)
    free(entries[i]);
  free(entries);
  char *version = text ? salvage_value(text, STATE_KEY_VERSION) : NULL;
  const bool is_first = version && strcmp(version, "1") == 0;
  free(version);
  if (is_first)
    return text;
  free(text);
  return NULL;
}

/// Takes that many hexadecimal digits, or gives -1.
static int take_hexadecimal(const char **at, size_t digits) {
  char number[8] = "";
  for (size_t i = 0; i < digits; i++)
    if (!isxdigit((unsigned char)(number[i] = (*at)[i])))
      return -1;
  *at += digits;
  return (int)strtol(number, NULL, 16);
}

/// lilv doubles a per cent sign, and escapes other bytes as URIs do.
static char take_from_uri(const char **at) {
  if (*(*at)++ != '%')
    return (*at)[-1];
  const int byte = take_hexadecimal(at, 2);
  *at += byte < 0 && **at == '%';
  return (char)(byte < 0 ? '%' : byte);
}

/// lilv escapes only quotes, backslashes and control characters.
static char take_from_string(const char **at) {
  static const char letters[] = "tbnrf", controls[] = "\t\b\n\r\f";
  if (*(*at)++ != '\\' || !**at)
    return (*at)[-1];
  const char escaped = *(*at)++, *letter = strchr(letters, escaped);
  return (char)(escaped == 'u' ? take_hexadecimal(at, 4)
                : letter       ? controls[letter - letters]
                               : escaped);
}

char *salvage_value(const char *text, const char *key) {
  char pattern[96], value[PATH_MAX];
  const int length = snprintf(pattern, sizeof pattern, "\t<%s> ", key);
  const char *at = strstr(text, pattern);
  if (!at || (*(at += length) != '<' && *at != '"'))
    return NULL;
  const bool is_uri = *at == '<';
  const char *end = is_uri ? ">" : strncmp(at, "\"\"\"", 3) == 0 ? "\"\"\"" : "\"";
  at += strlen(end);
  if (is_uri && strncmp(at, "file:///", 8) == 0)
    at += strlen("file://");
  size_t used = 0;
  while (*at && strncmp(at, end, strlen(end)) != 0 && used < sizeof value - 1)
    value[used++] = (char)(is_uri ? take_from_uri(&at) : take_from_string(&at));
  return used ? strndup(value, used) : NULL;
}
