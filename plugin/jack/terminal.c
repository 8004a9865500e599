// SPDX-License-Identifier: ISC
#include "terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { TICKS_FOR_HANG_UP = 10 };

Terminal terminal_open(void) {
  struct sigaction action;
  const bool ignored = sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
  return (Terminal){.descriptor =
                        ignored ? -1 : open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
}

void terminal_close(Terminal *terminal) {
  if (terminal->descriptor >= 0)
    close(terminal->descriptor);
  terminal->descriptor = -1;
}

bool terminal_has_hung_up(const Terminal *terminal, bool signal_is_the_kernels) {
  return terminal->descriptor >= 0 &&
         (signal_is_the_kernels || tcgetpgrp(terminal->descriptor) < 0);
}

void terminal_tick(Terminal *terminal) {
  if (terminal_has_hung_up(terminal, false) && ++terminal->ticks_gone == TICKS_FOR_HANG_UP)
    terminal_close(terminal);
}
