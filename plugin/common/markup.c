// SPDX-License-Identifier: ISC
#include "common/markup.h"

#include "common/utf8.h"

#include <string.h>

static bool is_one_of(uint32_t character, const char *ascii) {
  return character < 0x80 && strchr(ascii, (int)character);
}

void text_put_markup(FILE *file, const char *text) {
  while (*text) {
    const uint32_t character = utf8_next(&text);
    const bool allowed = utf8_is_printable(character) || is_one_of(character, "\t\n\r");
    char bytes[UTF8_CHARACTER_SIZE];
    utf8_put(bytes, allowed ? character : UTF8_REPLACEMENT);
    if (is_one_of(character, "<>&\"'"))
      fprintf(file, "&#%u;", character);
    else
      fputs(bytes, file);
  }
}
