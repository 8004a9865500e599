// SPDX-License-Identifier: ISC
// Names and messages may hold any bytes. Here they are read as UTF-8, and as nothing else.
// [any thread]
#ifndef PINFOLD_COMMON_UTF8_H
#define PINFOLD_COMMON_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xFFFD, UTF8_CHARACTER_SIZE = 5 };

/// Takes the character at `*text`, which is not at its end. A stray byte is U+FFFD.
uint32_t utf8_next(const char **text);

/// Writes a character and a terminator, and gives the address of that.
char *utf8_put(char to[UTF8_CHARACTER_SIZE], uint32_t character);

/// False for controls, which a terminal would obey, and for what is no character.
bool utf8_is_printable(uint32_t character);

/// Copies as many whole characters as fit, with a space for each that is not printable.
void utf8_printable(char *to, size_t size, const char *from);

#endif
