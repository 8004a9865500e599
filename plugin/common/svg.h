// SPDX-License-Identifier: ISC
// Writes SVG, for a file of its own or inside a page. Lengths are in pixels. A `style` is further
// attributes from the program itself, such as "class='grid'"; any other text stays text.
// [not audio]
#ifndef PINFOLD_COMMON_SVG_H
#define PINFOLD_COMMON_SVG_H

#include <stdio.h>

void svg_begin(FILE *to, double width, double height, const char *title, const char *style);
void svg_end(FILE *to);

/// Holds what is written until svg_end_group. `title`, which may be NULL, is its tooltip.
void svg_begin_group(FILE *to, const char *style, const char *title);
void svg_end_group(FILE *to);

void svg_line(FILE *to, double x, double y, double end_x, double end_y, const char *style);
void svg_rectangle(FILE *to, double x, double y, double width, double height, const char *style);
void svg_circle(FILE *to, double x, double y, double radius, const char *style);

__attribute__((format(printf, 5, 6))) void svg_text(FILE *to, double x, double y, const char *style,
                                                    const char *format, ...);

/// A line through each svg_point until svg_end_points.
void svg_begin_curve(FILE *to, const char *style);
void svg_point(FILE *to, double x, double y);

/// One path of each svg_bar until svg_end_points.
void svg_begin_bars(FILE *to, const char *style);
void svg_bar(FILE *to, double x, double top, double width, double bottom);

void svg_end_points(FILE *to);

#endif
