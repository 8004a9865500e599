// SPDX-License-Identifier: ISC
// Tells the SIGHUP of a terminal that has closed from one that asks for a reload. The signal does
// not say, as shells pass it on with kill. [main thread]
#ifndef PINFOLD_JACK_TERMINAL_H
#define PINFOLD_JACK_TERMINAL_H

#include <stdbool.h>

typedef struct {
  int descriptor; ///< -1 where no hang-up is to be expected.
  unsigned ticks_gone;
} Terminal;

/// Call it before SIGHUP is caught: under nohup, the terminal is of no concern.
Terminal terminal_open(void);
void terminal_close(Terminal *terminal);

/// A client that outlives its terminal, having been disowned, forgets it after a few ticks.
void terminal_tick(Terminal *terminal);

bool terminal_has_hung_up(const Terminal *terminal, bool signal_is_the_kernels);

#endif
