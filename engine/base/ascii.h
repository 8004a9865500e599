// SPDX-License-Identifier: ISC
// Names in any letter case. The C library's functions follow the host's locale, and in a Turkish
// one 'I' is not 'i'. [any thread]
#ifndef PINFOLD_BASE_ASCII_H
#define PINFOLD_BASE_ASCII_H

#include <stdbool.h>
#include <string.h>

static inline char ascii_lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char ascii_upper(char c) {
  return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline bool ascii_starts(const char *text, const char *start) {
  for (; *start; text++, start++)
    if (ascii_lower(*text) != ascii_lower(*start))
      return false;
  return true;
}

static inline bool ascii_equal(const char *a, const char *b) {
  return strlen(a) == strlen(b) && ascii_starts(a, b);
}

static inline bool ascii_holds(const char *text, const char *part) {
  while (*text && !ascii_starts(text, part))
    text++;
  return ascii_starts(text, part);
}

#endif
