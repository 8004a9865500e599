// SPDX-License-Identifier: ISC
#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/// Takes out the middle, which is part of a long path: the file's name and the cause are at the
/// end.
static void shorten(char *message) {
  enum { HEAD = 250, TAIL = 750 };
  char *head_end = message + HEAD;
  const char *tail = message + strlen(message) - TAIL;
  for (int i = 0; i < 3; i++) { // To the edges of UTF-8's characters.
    head_end -= (*head_end & 0xc0) == 0x80;
    tail += (*tail & 0xc0) == 0x80;
  }
  memmove(stpcpy(head_end, "..."), tail, strlen(tail) + 1);
}

void error_format(PinfoldError *why, const char *format, ...) {
  if (!why)
    return;
  // Built apart, so that an argument may be the message that it replaces.
  char built[4 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(built, sizeof built, format, arguments);
  va_end(arguments);
  for (char *c = built; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f')
      *c = ' ';
  if (strlen(built) >= sizeof why->message)
    shorten(built);
  memcpy(why->message, built, strlen(built) + 1);
}
