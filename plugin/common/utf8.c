// SPDX-License-Identifier: ISC
#include "common/utf8.h"

#include <utf8proc.h>

#include <string.h>

uint32_t utf8_next(const char **text) {
  utf8proc_int32_t character;
  const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)*text,
                                                 (utf8proc_ssize_t)strnlen(*text, 4), &character);
  *text += size > 0 ? size : 1;
  return size > 0 ? (uint32_t)character : UTF8_REPLACEMENT;
}

char *utf8_put(char to[UTF8_CHARACTER_SIZE], uint32_t character) {
  char *end = to + utf8proc_encode_char((utf8proc_int32_t)character, (utf8proc_uint8_t *)to);
  *end = '\0';
  return end;
}

bool utf8_is_printable(uint32_t character) {
  const bool control = character < 0x20 || (character >= 0x7F && character < 0xA0);
  const bool reserved =
      (character >= 0xFDD0 && character <= 0xFDEF) || (character & 0xFFFE) == 0xFFFE;
  return !control && !reserved && utf8proc_codepoint_valid((utf8proc_int32_t)character);
}

void utf8_printable(char *to, size_t size, const char *from) {
  const char *const end = to + size;
  for (*to = '\0'; *from;) {
    const uint32_t character = utf8_next(&from);
    char bytes[UTF8_CHARACTER_SIZE];
    if (utf8_put(bytes, utf8_is_printable(character) ? character : ' ') - bytes >= end - to)
      break;
    to = stpcpy(to, bytes);
  }
}
