// SPDX-License-Identifier: ISC
// Tables as spreadsheets, scripts and editors save them. [main thread]
#ifndef PINFOLD_CLI_CSV_H
#define PINFOLD_CLI_CSV_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef struct {
  const char *name;
  char *text, *rest;
  size_t line; ///< Of the row that was given last, from 1.
} Csv;

/// Reads all of `file`. Free `text`, also after a failure.
bool csv_read(Csv *csv, FILE *file, const char *name, PinfoldError *why);

/// The same by name; "-" is standard input.
bool csv_open(Csv *csv, const char *path, PinfoldError *why);

/// The next line that is neither empty nor a comment; NULL at the end.
char *csv_next_row(Csv *csv);

/// A tab, a semicolon or a comma: the first that cuts the row into `fields` fields, or else the one
/// that makes the most. With none of them, a space, which stands for any blanks.
char csv_separator(const char *row, size_t fields);

/// Cuts a row into its fields, without their quotes and the blanks around them. Gives their count,
/// without empty ones at the end, and stores at most `room`; "" fills the rest. With `*whole`, the
/// count with those.
size_t csv_split(char *row, char separator, const char **fields, size_t room, size_t *whole);

#endif
