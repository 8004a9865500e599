// SPDX-License-Identifier: ISC
#include "common/console.h"

#include "common/utf8.h"

#include <pinfold/status.h>

#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool status_shown; // Under the lock of stderr.

enum { LINE_BYTES = PATH_MAX + sizeof(PinfoldError) };

void console_put_name(FILE *to, const char *name) {
  char shown[3 * LINE_BYTES];
  utf8_printable(shown, sizeof shown, name);
  (void)fputs(shown, to);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments) {
  char raw[LINE_BYTES], line[3 * LINE_BYTES];
  (void)vsnprintf(raw, sizeof raw, format, arguments);
  utf8_printable(line, sizeof line, raw);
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
