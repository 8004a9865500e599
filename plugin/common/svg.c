// SPDX-License-Identifier: ISC
#include "common/svg.h"

#include "common/markup.h"

#include <stdarg.h>

static void put_title(FILE *to, const char *title) {
  fputs("<title>", to);
  text_put_markup(to, title);
  fputs("</title>", to);
}

void svg_begin(FILE *to, double width, double height, const char *title, const char *style) {
  fprintf(to,
          "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%g' height='%g' "
          "viewBox='0 0 %g %g' %s>\n",
          width, height, width, height, style);
  put_title(to, title);
}

void svg_end(FILE *to) {
  fputs("</svg>\n", to);
}

void svg_begin_group(FILE *to, const char *style, const char *title) {
  fprintf(to, "<g %s>", style);
  if (title)
    put_title(to, title);
}

void svg_end_group(FILE *to) {
  fputs("</g>\n", to);
}

void svg_line(FILE *to, double x, double y, double end_x, double end_y, const char *style) {
  fprintf(to, "<path %s d='M%.1f %.1fL%.1f %.1f'/>", style, x, y, end_x, end_y);
}

void svg_rectangle(FILE *to, double x, double y, double width, double height, const char *style) {
  fprintf(to, "<rect %s x='%.1f' y='%.1f' width='%.1f' height='%.1f'/>", style, x, y, width,
          height);
}

void svg_circle(FILE *to, double x, double y, double radius, const char *style) {
  fprintf(to, "<circle %s cx='%.1f' cy='%.1f' r='%g'/>", style, x, y, radius);
}

void svg_text(FILE *to, double x, double y, const char *style, const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(to, "<text %s x='%.1f' y='%.1f'>", style, x, y);
  text_put_markup(to, text);
  fputs("</text>\n", to);
}

void svg_begin_curve(FILE *to, const char *style) {
  fprintf(to, "<polyline %s points='", style);
}

void svg_point(FILE *to, double x, double y) {
  fprintf(to, "%.1f,%.1f ", x, y);
}

void svg_begin_bars(FILE *to, const char *style) {
  fprintf(to, "<path %s d='", style);
}

void svg_bar(FILE *to, double x, double top, double width, double bottom) {
  fprintf(to, "M%.1f %.1fh%.1fV%.1fH%.1fz", x, top, width, bottom, x);
}

void svg_end_points(FILE *to) {
  fputs("'/>\n", to);
}
