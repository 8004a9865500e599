// SPDX-License-Identifier: ISC
#include "console.h"

#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool status_shown; // Under the lock of stderr.

static char printable(char c) {
  return (char)((unsigned char)c < ' ' || c == '\x7f' ? ' ' : c);
}

void console_put_name(FILE *to, const char *name) {
  for (; *name; name++)
    (void)putc(printable(*name), to);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments) {
  char line[PATH_MAX + 1024];
  (void)vsnprintf(line, sizeof line, format, arguments);
  for (char *c = line; *c; c++)
    *c = printable(*c);
  flockfile(stderr);
  (void)fprintf(stderr, "%spinfold: %s\n", status_shown ? ERASE_LINE : "", line);
  status_shown = false;
  funlockfile(stderr);
}

void console_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void console_fail(const char *format, ...) {
  static atomic_flag said = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&said))
    return;
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void console_status(const char *line) {
  struct winsize size;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return;
  // A line that wrapped could not be overwritten.
  const int room = (size.ws_col ? size.ws_col : 80) - 1;
  flockfile(stderr);
  if (*line || status_shown)
    (void)fprintf(stderr, ERASE_LINE "%.*s", room, line);
  status_shown = *line;
  funlockfile(stderr);
}
