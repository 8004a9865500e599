// SPDX-License-Identifier: ISC
// Text as editors save it. Nothing here depends on the host's locale.
#ifndef PINFOLD_IR_COMMON_TEXT_H
#define PINFOLD_IR_COMMON_TEXT_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>

#define BLANKS " \t\v\f"

typedef enum { LOOKS_BINARY, LOOKS_LIKE_COMMANDS, LOOKS_LIKE_NUMBERS, LOOKS_LIKE_WORDS } TextLook;

/// Judges the start of a file, by its first line that is no comment.
TextLook text_look(const char *bytes, size_t size);

/// Whether the bytes are printable ASCII, with a line end.
bool text_is_ascii_lines(const char *bytes, size_t size);

/// Turns `size` bytes from malloc, with room for one more, into a string with no BOM, whose lines
/// end in '\n'. The caller frees `*text`, also on failure. `name` is for errors.
PinfoldStatus text_decode(const char *name, char **text, size_t size, PinfoldError *why);

/// Ends the line at `*rest`, moves on, and returns it without blanks around it. NULL at the end.
char *text_next_line(char **rest);

/// As strtod in the C locale.
double text_number(const char *text, const char **end);

/// Whether they are equal but for the case of ASCII letters.
bool text_equal(const char *a, const char *b);

/// Whether `text` starts with `start`, in any case.
bool text_starts(const char *text, const char *start);

/// Whether `text` holds `part`, in any case.
bool text_holds(const char *text, const char *part);

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline int to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

#endif
