// SPDX-License-Identifier: ISC
// Text as editors save it. It is UTF-8, or UTF-16 if a BOM says so; other bytes pass as they are.
// Nothing here depends on the host's locale.
#ifndef PINFOLD_IR_COMMON_TEXT_H
#define PINFOLD_IR_COMMON_TEXT_H

#include "base/ascii.h"
#include "base/quantity.h"

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>

#define BLANKS " \t\v\f"

typedef enum { LOOKS_BINARY, LOOKS_LIKE_COMMANDS, LOOKS_LIKE_NUMBERS, LOOKS_LIKE_WORDS } TextLook;

#define TEXT_LOOK_BYTES 16384u

/// Judges the start of a file, by its first line that is no comment.
TextLook text_look(const char *bytes, size_t size);

/// Whether the bytes are printable ASCII, with a line end.
bool text_is_ascii_lines(const char *bytes, size_t size);

/// Turns `size` bytes from malloc, with room for one more, into a string with no BOM, whose lines
/// end in '\n'. The caller frees `*text`, also on failure. `name` is for errors.
PinfoldStatus text_decode(const char *name, char **text, size_t size, PinfoldError *why);

/// Ends the line at `*rest`, moves on, and returns it without blanks around it. NULL at the end.
char *text_next_line(char **rest);

/// The start of the next line, or NULL.
const char *text_line_after(const char *line);

/// The place of `word` among `words`, which have a space between them; -1 if it is not there.
int text_word_index(const char *words, const char *word, bool any_case);

/// Whether `text` holds `part`, in any case.
bool text_holds(const char *text, const char *part);

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

#endif
