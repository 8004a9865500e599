// SPDX-License-Identifier: ISC
#include "paint.h"

void paint_begin(Painter *painter, cairo_surface_t *surface, double scale) {
  painter->cr = cairo_create(surface);
  painter->scale = scale;
  cairo_scale(painter->cr, scale, scale);
  cairo_set_line_cap(painter->cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(painter->cr, CAIRO_LINE_JOIN_ROUND);
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_set_font_options(painter->cr, options);
  cairo_font_options_destroy(options);
}

void paint_end(Painter *painter) {
  cairo_destroy(painter->cr);
  painter->cr = NULL;
}

double paint_snap(const Painter *painter, double at) {
  return round(at * painter->scale) / painter->scale;
}

static Box snapped(const Painter *painter, Box box) {
  const double x = paint_snap(painter, box.x), y = paint_snap(painter, box.y);
  return (Box){x, y, paint_snap(painter, box.x + box.w) - x,
               paint_snap(painter, box.y + box.h) - y};
}

static double channel(Colour colour, int shift) {
  return (colour >> shift & 0xFFU) / 255.0;
}

void paint_colour(Painter *painter, Colour colour) {
  cairo_set_source_rgba(painter->cr, channel(colour, 24), channel(colour, 16), channel(colour, 8),
                        channel(colour, 0));
}

void paint_gradient(Painter *painter, Box box, Colour top, Colour bottom) {
  cairo_pattern_t *pattern = cairo_pattern_create_linear(0, box.y, 0, box.y + box.h);
  const Colour stops[] = {top, bottom};
  for (int i = 0; i < 2; i++)
    cairo_pattern_add_color_stop_rgba(pattern, i, channel(stops[i], 24), channel(stops[i], 16),
                                      channel(stops[i], 8), channel(stops[i], 0));
  cairo_set_source(painter->cr, pattern);
  cairo_pattern_destroy(pattern);
}

void paint_stroke(Painter *painter, double width, Colour colour) {
  paint_colour(painter, colour);
  cairo_set_line_width(painter->cr, width);
  cairo_stroke(painter->cr);
}

static void trace_box(cairo_t *cr, Box box, double radius) {
  cairo_new_path(cr);
  if (box.w <= 0 || box.h <= 0)
    return;
  if (radius <= 0) {
    cairo_rectangle(cr, box.x, box.y, box.w, box.h);
    return;
  }
  const double r = fmin(radius, fmin(box.w, box.h) / 2);
  cairo_arc(cr, box.x + r, box.y + r, r, M_PI, 1.5 * M_PI);
  cairo_arc(cr, box.x + box.w - r, box.y + r, r, 1.5 * M_PI, 2 * M_PI);
  cairo_arc(cr, box.x + box.w - r, box.y + box.h - r, r, 0, 0.5 * M_PI);
  cairo_arc(cr, box.x + r, box.y + box.h - r, r, 0.5 * M_PI, M_PI);
  cairo_close_path(cr);
}

void paint_clip(Painter *painter, Box box) {
  cairo_save(painter->cr);
  trace_box(painter->cr, snapped(painter, box), 0);
  cairo_clip(painter->cr);
}

void paint_unclip(Painter *painter) {
  cairo_restore(painter->cr);
}

void paint_box(Painter *painter, Box box, double radius, Colour colour) {
  trace_box(painter->cr, snapped(painter, box), radius);
  paint_colour(painter, colour);
  cairo_fill(painter->cr);
}

void paint_outline(Painter *painter, Box box, double radius, Colour colour) {
  const double width = paint_snap(painter, 1);
  trace_box(painter->cr, box_inset(snapped(painter, box), width / 2, width / 2), radius);
  paint_stroke(painter, width, colour);
}

void paint_dot(Painter *painter, double x, double y, double radius, Colour colour) {
  cairo_new_path(painter->cr);
  cairo_arc(painter->cr, x, y, radius, 0, 2 * M_PI);
  paint_colour(painter, colour);
  cairo_fill(painter->cr);
}

void paint_popup(Painter *painter, Box box) {
  for (int spread = 2; spread <= 8; spread += 3)
    paint_box(painter, box_inset((Box){box.x, box.y + 3, box.w, box.h}, -spread, -spread),
              7 + spread, 0x00000028U);
  paint_box(painter, box, 7, COLOUR_RAISED);
  paint_outline(painter, box, 7, COLOUR_LIT);
}

void paint_icon(Painter *painter, Box box, Icon icon, Colour colour) {
  enum { END = 100, LIFT };
  // Lines through points in half points from the centre.
  static const signed char outlines[][28] = {
      [ICON_LEFT] = {4, -9, -5, 0, 4, 9, END},
      [ICON_RIGHT] = {-4, -9, 5, 0, -4, 9, END},
      [ICON_UP] = {-9, 4, 0, -5, 9, 4, END},
      [ICON_DOWN] = {-6, -3, 0, 3, 6, -3, END},
      [ICON_CLOSE] = {-7, -7, 7, 7, LIFT, 0, -7, 7, 7, -7, END},
      [ICON_TICK] = {-8, 0, -3, 6, 8, -6, END},
      [ICON_FOLDER] = {-13, -10, -4, -10, 0, -6, 13, -6, 13, 10, -13, 10, -13, -10, END},
      [ICON_WAVE] = {-13, 0, -9, 0, -6, -11, -1, 9, 3, -5, 7, 3, 9, 0, 13, 0, END},
      [ICON_POWER] = {0, -12, 0, -1, END},
      [ICON_STAR] = {0,  -12, 4,  -4, 12,  -3, 6,  3,  7, 11,  0,  7,
                     -7, 11,  -6, 3,  -12, -3, -4, -4, 0, -12, END},
      [ICON_CLOCK] = {0, -5, 0, 1, 5, 4, END},
      [ICON_HOME] = {-11, -1, 0, -11, 11, -1, 11, 11, -11, 11, -11, -1, END},
      [ICON_PLUS] = {-9, 0, 9, 0, LIFT, 0, 0, -9, 0, 9, END},
      [ICON_UNDO] = {-6, -12, -12, -6, -6, 0, LIFT, 0, -12, -6, 4,  -6, 9,
                     -4, 12,  0,   12, 4,  9, 9,    4, 11,  -4, 11, END},
      [ICON_PLAY] = {-5, -8, 8, 0, -5, 8, -5, -8, END},
      [ICON_ENLARGE] = {2, -9, 9, -9,   9, -2, LIFT, 0,  -2, 9,  -9,
                        9, -9, 2, LIFT, 0, 9,  -9,   -9, 9,  END},
      [ICON_INVERT] = {-11, 12, 11, -10, END},
  };
  cairo_t *cr = painter->cr;
  const double x = box.x + box.w / 2, y = box.y + box.h / 2;
  cairo_new_path(cr);
  const Icon drawn = icon == ICON_FULL_STAR ? ICON_STAR : icon == ICON_REDO ? ICON_UNDO : icon;
  const double across = icon == ICON_REDO ? -0.5 : 0.5;
  for (const signed char *point = outlines[drawn]; *point != END; point += 2) {
    if (*point == LIFT)
      cairo_new_sub_path(cr);
    else
      cairo_line_to(cr, x + point[0] * across, y + point[1] / 2.0);
  }
  if (icon == ICON_POWER) {
    cairo_new_sub_path(cr);
    cairo_arc(cr, x, y + 0.5, 5.5, -0.28 * M_PI, 1.28 * M_PI);
  }
  if (icon == ICON_CLOCK || icon == ICON_INVERT) {
    cairo_new_sub_path(cr);
    cairo_arc(cr, x, y + 0.5, icon == ICON_CLOCK ? 5.5 : 4.5, 0, 2 * M_PI);
  }
  if (icon == ICON_FULL_STAR || icon == ICON_PLAY) {
    paint_colour(painter, colour);
    cairo_fill_preserve(cr);
  }
  paint_stroke(painter, 1.4, colour);
}
