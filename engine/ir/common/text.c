// SPDX-License-Identifier: ISC
#include "ir/common/text.h"

#include "base/error.h"
#include "base/numbers.h"

#include <errno.h>
#include <iconv.h>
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

/// Converts as far as it can, and tells whether that was all. `*out` moves to the end.
static bool from_utf16(const char *in, size_t size, char **out, size_t room) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return false;
  const bool done = iconv(converter, (char **)&in, &size, out, &room) != (size_t)-1;
  iconv_close(converter);
  return done;
}

TextLook text_look(const char *bytes, size_t size) {
  char text[TEXT_LOOK_BYTES + 1], *end = text;
  if (is_utf16(bytes, size))
    (void)from_utf16(bytes, size, &end, TEXT_LOOK_BYTES);
  else
    end = mempcpy(text, bytes, MIN(size, TEXT_LOOK_BYTES));
  *end = '\0';
  for (const char *c = text; c < end; c++)
    if (is_control((unsigned char)*c))
      return LOOKS_BINARY;
  const char *first = text + (ascii_starts(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
  while (*(first += strspn(first, BLANKS "\r\n")) == '#')
    first += strcspn(first, "\r\n");
  static const char *const commands[] = {"/impulse/", "/convolver/", "/input/",
                                         "/output/",  "/jack/",      "/cd"};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    if (ascii_starts(first, commands[i]) && (commands[i][3] || !is_letter(first[3])))
      return LOOKS_LIKE_COMMANDS;
  // Two slashes start a comment among coefficients.
  return *first == '-' || is_digit(*first) || ascii_starts(first, "//") ? LOOKS_LIKE_NUMBERS
                                                                        : LOOKS_LIKE_WORDS;
}

bool text_is_ascii_lines(const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    if ((unsigned char)bytes[i] > '~' || is_control((unsigned char)bytes[i]))
      return false;
  return memchr(bytes, '\n', size) != NULL;
}

PinfoldStatus text_decode(const char *name, char **text, size_t size, PinfoldError *why) {
  if (is_utf16(*text, size)) {
    char *converted = malloc(size / 2 * 3 + 1), *end = converted;
    if (!converted)
      return FAIL_NO_MEMORY(why);
    const bool done = from_utf16(*text, size, &end, size / 2 * 3);
    free(*text);
    *text = converted;
    size = (size_t)(end - converted);
    if (!done)
      return errno == ENOMEM ? FAIL_NO_MEMORY(why)
                             : FAIL(why, PINFOLD_BAD_FILE, "%s: its UTF-16 text is damaged", name);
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

const char *text_line_after(const char *line) {
  const char *end = strchr(line, '\n');
  return end ? end + 1 : NULL;
}

int text_word_index(const char *words, const char *word, bool any_case) {
  for (int index = 0; *words; index++) {
    const size_t length = strcspn(words, " ");
    if (strlen(word) == length &&
        (any_case ? ascii_starts(words, word) : !memcmp(words, word, length)))
      return index;
    words += length + (words[length] == ' ');
  }
  return -1;
}

bool text_holds(const char *text, const char *part) {
  for (; *text; text++)
    if (ascii_starts(text, part))
      return true;
  return false;
}
