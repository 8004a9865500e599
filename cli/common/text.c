// SPDX-License-Identifier: ISC
#include "text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

// The bytes of the character that `text` starts with, or 0 if it is not UTF-8. Jansson decides.
static size_t character_length(const char *text) {
  if ((unsigned char)*text < 0x80)
    return 1;
  for (size_t length = 2; length <= strnlen(text, 4); length++) {
    json_t *character = json_stringn(text, length);
    if (character) {
      json_decref(character);
      return length;
    }
  }
  return 0;
}

json_t *text_json(const char *text) {
  char *clean = malloc(strlen(text) * strlen(REPLACEMENT) + 1);
  if (!clean)
    return NULL;
  char *end = clean;
  while (*text) {
    const size_t length = character_length(text);
    end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT);
    text += length ? length : 1;
  }
  json_t *string = json_stringn(clean, (size_t)(end - clean));
  free(clean);
  return string;
}

static bool xml_forbids(const char *text) {
  return ((unsigned char)*text < ' ' && !strchr("\t\n\r", *text)) ||
         strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0;
}

void text_put_markup(FILE *file, const char *text) {
  while (*text) {
    const size_t length = character_length(text);
    if (!length || xml_forbids(text))
      fputs(REPLACEMENT, file);
    else if (strchr("<>&\"'", *text))
      fprintf(file, "&#%d;", *text);
    else
      fwrite(text, 1, length, file);
    text += length ? length : 1;
  }
}
