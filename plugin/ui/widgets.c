// SPDX-License-Identifier: ISC
#include "widgets.h"

const Gesture inert = {0};

Box panel_paint(View *view, Box box, const char *title, Box *heading) {
  Painter *painter = &view->painter;
  paint_box(painter, box, PANEL_RADIUS, COLOUR_PANEL);
  Box inside = box_inset(box, 12, 7);
  *heading = cut_top(&inside, 22);
  cut_left(heading,
           paint_text(painter, *heading, FONT_HEADING, ALIGN_LEFT, COLOUR_MUTED, title) + 12);
  cut_top(&inside, 4);
  return inside;
}

static void swap_displays(View *view, const Spot *spot) {
  (void)spot;
  view->swapped = !view->swapped;
}

Box display_paint(View *view, Box box, const char *title, bool can_grow, Box *heading) {
  static const Gesture swapping = {POINTER_HAND, .click = swap_displays};
  const Box inside = panel_paint(view, box, title, heading);
  if (can_grow) {
    icon_button_paint(view, (Spot){"enlarge", &swapping, 0, cut_right(heading, 22)}, ICON_ENLARGE,
                      "Make this the large display");
    cut_right(heading, 6);
  }
  return inside;
}

void figure_paint(View *view, Box *row, const char *label, const char *value, Colour colour) {
  Painter *painter = &view->painter;
  if (paint_text_width(painter, FONT_SMALL, words("%s %s", label, value).text) + 2 > row->w)
    return;
  cut_right(row, paint_text(painter, *row, FONT_SMALL, ALIGN_RIGHT, colour, value) + 5);
  cut_right(row, paint_text(painter, *row, FONT_SMALL, ALIGN_RIGHT, COLOUR_FAINT, label) + 14);
}

double button_width(View *view, const char *label) {
  return ceil(paint_text_width(&view->painter, FONT_SMALL, label)) + 18;
}

void button_paint(View *view, Spot spot, const char *label, bool lit, const char *hint) {
  Painter *painter = &view->painter;
  const bool hot = view_spot(view, spot, hint);
  const Colour plain = hot ? COLOUR_LIT : COLOUR_RAISED;
  paint_box(painter, spot.box, 5, lit ? faded(COLOUR_ACCENT, hot ? 0.3 : 0.2) : plain);
  paint_text(painter, box_inset(spot.box, 4, 0), FONT_SMALL, ALIGN_CENTRE,
             lit   ? COLOUR_ACCENT
             : hot ? COLOUR_TEXT
                   : COLOUR_SOFT,
             label);
}

void icon_button_paint(View *view, Spot spot, Icon icon, const char *hint) {
  const bool hot = view_spot(view, spot, hint);
  if (hot)
    paint_box(&view->painter, spot.box, 6, COLOUR_LIT);
  paint_icon(&view->painter, spot.box, icon, hot ? COLOUR_TEXT : COLOUR_MUTED);
}

void toggle_paint(View *view, Spot spot, const char *letter, Colour colour, bool on,
                  const char *hint) {
  const bool hot = view_spot(view, spot, hint);
  const Colour ink = on ? COLOUR_WELL : hot ? COLOUR_TEXT : COLOUR_SOFT;
  paint_box(&view->painter, spot.box, 5, on ? colour : hot ? COLOUR_LIT : COLOUR_RAISED);
  if (letter)
    paint_text(&view->painter, spot.box, FONT_HEADING, ALIGN_CENTRE, ink, letter);
  else
    paint_icon(&view->painter, spot.box, ICON_INVERT, ink);
}

void star_paint(Painter *painter, Box box, bool marked, bool hot) {
  paint_icon(painter, box, marked ? ICON_FULL_STAR : ICON_STAR,
             marked ? COLOUR_HANDLE
             : hot  ? COLOUR_TEXT
                    : COLOUR_FAINT);
}

void tag_paint(Painter *painter, Box plot, double x, double y, const char *text) {
  const double width = paint_text_width(painter, FONT_SMALL, text) + 16;
  const double left = x + width + 16 < plot.x + plot.w ? x + 16 : fmax(x - 16 - width, plot.x);
  const Box tag = {left, y - 10, width, 20};
  paint_box(painter, tag, 5, COLOUR_HANDLE);
  paint_text(painter, tag, FONT_SMALL, ALIGN_CENTRE, COLOUR_WELL, text);
}

/// The least of 1, 2 and 5 times a power of ten that is not under `least`.
static double round_step(double least) {
  const double power = pow(10, floor(log10(least)));
  const double digit = least / power;
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

void ruler_paint(Painter *painter, Box plot, double left, double right) {
  if (!(right > left) || plot.w < 1)
    return;
  const double step = round_step((right - left) * 64 / plot.w);
  for (long mark = lround(ceil(fmax(left, 0) / step - 1e-6)); (double)mark * step <= right;
       mark++) {
    const double seconds = (double)mark * step;
    const double x = plot.x + plot.w * (seconds - left) / (right - left);
    paint_box(painter, (Box){x, plot.y, 1, plot.h}, 0, COLOUR_RULE);
    const Words label = mark == 0     ? words("0")
                        : step >= 0.1 ? words("%g s", seconds)
                                      : words("%g ms", 1000 * seconds);
    const double half = paint_text_width(painter, FONT_TINY, label.text) / 2;
    if (x + half < plot.x + plot.w + 8)
      paint_text(painter, box_around(x, plot.y + plot.h + 10, 80, 14), FONT_TINY, ALIGN_CENTRE,
                 COLOUR_FAINT, label.text);
  }
}

void level_rule_paint(Painter *painter, Box plot, double y, double level_db) {
  paint_box(painter, (Box){plot.x, y, plot.w, 1}, 0, COLOUR_RULE);
  paint_text(painter, (Box){plot.x - 46, y - 7, 40, 14}, FONT_TINY, ALIGN_RIGHT, COLOUR_FAINT,
             text_from_quantity(level_db, "").text);
}
