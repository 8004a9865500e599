// SPDX-License-Identifier: ISC
// All that is said on standard error. Any thread but audio may call these.
#ifndef PINFOLD_COMMON_CONSOLE_H
#define PINFOLD_COMMON_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

/// Prints one line, after the program's name.
__attribute__((format(printf, 1, 2))) void console_say(const char *format, ...);

/// The same for the first failure only: later ones are its consequences.
__attribute__((format(printf, 1, 2))) void console_fail(const char *format, ...);

/// Reports a failure and gives false. A macro, so that static analysis sees the result.
#define FAILED(...) (console_fail(__VA_ARGS__), false)

/// For a child process that does one line of a list, while its parent may show a status. Messages
/// name that line, or with `mute` are dropped, and the next failure is a first one. [main thread]
void console_begin_part(const char *file, size_t line, bool mute);

/// Shows a line that the next one overwrites, if standard error is a terminal. "" removes it.
void console_status(const char *line);

/// From now on, a line is dropped and counted if standard error cannot take it, as after Ctrl-S.
void console_never_wait(void);

/// Writes a name from outside, with its control characters as spaces.
void console_put_name(FILE *to, const char *name);

#endif
