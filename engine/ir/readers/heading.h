// SPDX-License-Identifier: ISC
// What the titles and comments above a table of numbers say about it.
#ifndef PINFOLD_IR_READERS_HEADING_H
#define PINFOLD_IR_READERS_HEADING_H

#include <stdbool.h>

typedef struct {
  double rate;     ///< As Audacity and others state it; else 0.
  double interval; ///< From REW's header, as is the next; else 0.
  double declared_length;
  bool mentions_frequency, mentions_decibels, mentions_ms, mentions_us;
  bool column_in_decibels;
  const char *foreign; ///< What the file holds instead of taps; else NULL.
} Heading;

/// Takes in any line above the numbers. True if it is one of REW's, which starts with a number.
bool heading_read_line(Heading *heading, char *line);

/// Takes in a line that is neither a comment nor numbers.
void heading_read_title(Heading *heading, const char *title);

#endif
