// SPDX-License-Identifier: ISC
#include "ir/common/text.h"

#include "base/error.h"

#include <iconv.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_BOM "\xef\xbb\xbf"
#define END_OF_FILE '\x1a' // DOS editors end a file with it.

static bool is_utf16(const char *bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

static bool is_control(unsigned c) {
  return c < ' ' && (c < '\t' || c > '\r') && c != END_OF_FILE;
}

/// The character at `at`. Any that UTF-16 has beyond a byte counts as the first past ASCII.
static unsigned character_at(const char *bytes, size_t at, bool wide) {
  if (!wide)
    return (unsigned char)bytes[at];
  const size_t low = bytes[0] == '\xfe';
  return bytes[at + 1 - low] ? 0x80 : (unsigned char)bytes[at + low];
}

TextLook text_look(const char *bytes, size_t size) {
  const bool wide = is_utf16(bytes, size);
  const size_t step = wide ? 2 : 1;
  size_t at = wide ? 2 : size >= 3 && memcmp(bytes, UTF8_BOM, 3) == 0 ? 3 : 0;
  unsigned first = 0, second = 0;
  for (bool in_comment = false; at + step <= size; at += step) {
    const unsigned c = character_at(bytes, at, wide);
    if (is_control(c))
      return LOOKS_BINARY;
    in_comment = c != '\n' && c != '\r' && (in_comment || c == '#');
    if (first && !second)
      second = c;
    else if (!first && !in_comment && c > ' ')
      first = c;
  }
  if (first == '/') // Two slashes start a comment among coefficients.
    return second == '/' ? LOOKS_LIKE_NUMBERS : LOOKS_LIKE_COMMANDS;
  return first == '-' || (first >= '0' && first <= '9') ? LOOKS_LIKE_NUMBERS : LOOKS_LIKE_WORDS;
}

bool text_is_ascii_lines(const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    if ((unsigned char)bytes[i] > '~' || is_control((unsigned char)bytes[i]))
      return false;
  return memchr(bytes, '\n', size) != NULL;
}

static PinfoldStatus from_utf16(const char *name, char **text, size_t *size, PinfoldError *why) {
  size_t room = *size / 2 * 3;
  char *converted = malloc(room + 1);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  const bool opened = (intptr_t)converter != -1;
  char *in = *text, *out = converted;
  const bool done = converted && opened && iconv(converter, &in, size, &out, &room) != (size_t)-1;
  if (opened)
    iconv_close(converter);
  if (!converted || !opened) {
    free(converted);
    return FAIL(why, PINFOLD_NO_MEMORY, "%s: cannot convert from UTF-16", name);
  }
  free(*text);
  *text = converted;
  *size = (size_t)(out - converted);
  return done ? PINFOLD_OK : FAIL(why, PINFOLD_BAD_FILE, "%s: its UTF-16 text is damaged", name);
}

PinfoldStatus text_decode(const char *name, char **text, size_t size, PinfoldError *why) {
  if (is_utf16(*text, size)) {
    const PinfoldStatus status = from_utf16(name, text, &size, why);
    if (status)
      return status;
  }
  char *out = *text;
  if (memchr(out, '\0', size))
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: holds binary data, not text in UTF-8 or in UTF-16 with a BOM", name);
  out[size > 0 && out[size - 1] == END_OF_FILE ? size - 1 : size] = '\0';
  for (const char *in = out; *in; in++) {
    if (in[0] == UTF8_BOM[0] && strncmp(in, UTF8_BOM, 3) == 0)
      in += 2; // Also in the middle, where files were joined.
    else if (in[0] != '\r')
      *out++ = in[0];
    else if (in[1] != '\n')
      *out++ = '\n';
  }
  *out = '\0';
  return PINFOLD_OK;
}

char *text_next_line(char **rest) {
  char *line = strsep(rest, "\n");
  if (!line)
    return NULL;
  line += strspn(line, BLANKS);
  for (size_t length = strlen(line); length && strchr(BLANKS, line[length - 1]); length--)
    line[length - 1] = '\0';
  return line;
}

double text_number(const char *text, const char **end) {
  // The C locale is a constant of the C library, so this neither allocates nor fails.
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  char *stop;
  const double value = strtod_l(text, &stop, plain);
  freelocale(plain);
  *end = stop;
  return value;
}

bool text_starts(const char *text, const char *start) {
  for (; *start; text++, start++)
    if (to_lower(*text) != to_lower(*start))
      return false;
  return true;
}

bool text_equal(const char *a, const char *b) {
  return text_starts(a, b) && !a[strlen(b)];
}

bool text_holds(const char *text, const char *part) {
  for (; *text; text++)
    if (text_starts(text, part))
      return true;
  return false;
}
