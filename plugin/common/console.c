// SPDX-License-Identifier: ISC
#include "common/console.h"

#include "common/utf8.h"

#include <pinfold/status.h>

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

// Under the lock of stderr.
static bool status_shown, never_wait;
static unsigned lines_dropped;

static atomic_bool has_failed;
static char part[PATH_MAX];
static bool is_mute;

void console_begin_part(const char *file, size_t line, bool mute) {
  (void)snprintf(part, sizeof part, "%s:%zu: ", file, line);
  is_mute = mute;
  has_failed = false;
}

void console_never_wait(void) {
  flockfile(stderr);
  never_wait = true;
  funlockfile(stderr);
}

static bool can_write(void) {
  return !never_wait || poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) != 0;
}

static void put_line(const char *line) {
  const bool erases = status_shown || (*part && isatty(STDERR_FILENO));
  (void)fprintf(stderr, "%spinfold: %s\n", erases ? ERASE_LINE : "", line);
  status_shown = false;
}

static void tell_of_dropped_lines(void) {
  if (!lines_dropped || !can_write())
    return;
  char line[64];
  (void)snprintf(line, sizeof line, "lines lost while output was held up: %u", lines_dropped);
  put_line(line);
  lines_dropped = 0;
}

enum { LINE_BYTES = PATH_MAX + sizeof(PinfoldError) };

void console_put_name(FILE *to, const char *name) {
  char shown[3 * LINE_BYTES];
  utf8_printable(shown, sizeof shown, name);
  (void)fputs(shown, to);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments) {
  char raw[LINE_BYTES], line[3 * LINE_BYTES];
  if (is_mute)
    return;
  const size_t used = strlen(memcpy(raw, part, sizeof part));
  (void)vsnprintf(raw + used, sizeof raw - used, format, arguments);
  utf8_printable(line, sizeof line, raw);
  flockfile(stderr);
  tell_of_dropped_lines();
  if (can_write())
    put_line(line);
  else
    lines_dropped++;
  funlockfile(stderr);
}

void console_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void console_fail(const char *format, ...) {
  if (atomic_exchange(&has_failed, true))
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
  tell_of_dropped_lines();
  if ((*line || status_shown) && can_write()) {
    (void)fprintf(stderr, ERASE_LINE "%.*s", room, line);
    status_shown = *line;
  }
  funlockfile(stderr);
}
