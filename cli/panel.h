// SPDX-License-Identifier: ISC
// One chart on the page of a plot: its frame, its axes and its curves. [main thread]
#ifndef PINFOLD_CLI_PANEL_H
#define PINFOLD_CLI_PANEL_H

#include <stddef.h>
#include <stdio.h>

enum { PANEL_LEFT = 72, PANEL_WIDTH = 864, PANEL_HEIGHT = 190, PANEL_PITCH = 256 };

#define HEADING(size) "font-size='" #size "' font-weight='bold' fill='#222'"

/// A strip of the page, and the values at its bottom and top.
typedef struct {
  FILE *file;
  double top, height, low, high;
} Panel;

void panel_frame(const Panel *panel, const char *title);

double panel_y(const Panel *panel, double value);

void panel_mark_value(const Panel *panel, double value, const char *unit);

/// Marks the multiples of `step`; 0 takes a round one.
void panel_mark_values(const Panel *panel, double step, const char *unit);

void panel_mark_times(const Panel *panel, double seconds);

void panel_mark_frequencies(const Panel *panel, double low_hz, double high_hz);

/// Draws values that are `spacing` apart. The line breaks at a NaN, beyond the scale, and where it
/// would move by more than `longest_step`.
void panel_curve(const Panel *panel, const char *colour, const float *values, size_t count,
                 double spacing, double longest_step);

#endif
