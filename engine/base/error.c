// SPDX-License-Identifier: ISC
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(PinfoldError *why, const char *format, ...) {
  if (!why)
    return;
  // Built apart, so that an argument may be the message that it replaces.
  PinfoldError built;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(built.message, sizeof built.message, format, arguments);
  va_end(arguments);
  for (char *c = built.message; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f')
      *c = ' ';
  *why = built;
}
