// SPDX-License-Identifier: ISC
// Strings: UTF-8, file names, and numbers with units. [any thread]
#ifndef PINFOLD_UI_TEXT_H
#define PINFOLD_UI_TEXT_H

#include "base/ascii.h"
#include "common/utf8.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A short string, returned by value.
typedef struct {
  char text[96];
} Words;

Words words(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Such as "850 ms", "1.25 s", "2.50 kHz" or "−6.0 dB". `unit` is "ms", "Hz", "dB", "%" or "".
Words text_from_quantity(double value, const char *unit);

/// The reverse. It takes a point or a comma, and "s" for 1000 ms or "k" for 1000 Hz.
bool text_to_quantity(const char *text, const char *unit, double *value);

/// The offset of the character before or after the one at `at`, or `at` where there is none.
size_t text_previous(const char *text, size_t at);
size_t text_next(const char *text, size_t at);

/// What follows the last slash.
const char *text_file_name(const char *path);

/// Writes what comes before the last slash, or "/".
void text_folder(char *to, size_t size, const char *path);

/// The user's home folder, or "/".
const char *text_home(void);

/// Copies a path, with the home folder for a "~" at its start. False where it does not fit.
bool text_expand_home(char *to, size_t size, const char *path);

/// Writes the path of `name` in `folder`. False where it does not fit.
bool text_join(char *to, size_t size, const char *folder, const char *name);

/// Takes the next local path from a URI list, or from lines of plain paths, and moves `*list` on.
bool text_next_path(const char **list, char *path, size_t size);

#endif
