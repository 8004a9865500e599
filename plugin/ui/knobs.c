// SPDX-License-Identifier: ISC
#include "knobs.h"

#include "controls.h"
#include "keys.h"
#include "taper.h"
#include "widgets.h"

static bool is_changed(const View *view, PortId id) {
  return control_shown(&view->model, id) != port_info(id).initial;
}

void value_paint(View *view, Box box, PortId id, Align align) {
  const Spot spot = {"value", &entering, (int)id, box};
  const bool hot =
      view_spot(view, spot, view->controls.typing.gesture ? NULL : "Click to type a value");
  if (keys_paint_field(view, &spot))
    return;
  if (hot)
    paint_box(&view->painter, box, 5, COLOUR_LIT);
  paint_text(&view->painter, box_inset(box, align == ALIGN_LEFT ? 3 : 0, 0), FONT_SMALL, align,
             COLOUR_TEXT, control_text(id, control_shown(&view->model, id)).text);
}

static double angle_of(double position) {
  return (0.75 + 1.5 * position) * M_PI;
}

static void paint_dial(View *view, Box box, PortId id, double radius, Colour colour, bool hot) {
  Painter *painter = &view->painter;
  cairo_t *cr = painter->cr;
  const bool is_fader = id == PORT_DRY || id == PORT_WET || id == PORT_MIX;
  const double from = angle_of(is_fader ? 0 : control_position(id, port_info(id).initial));
  const double to = angle_of(control_position(id, control_shown(&view->model, id)));
  const double x = box.x + box.w / 2, y = box.y + box.h / 2 + radius / 10;
  const double ring = 1 + radius / 10, cap = 0.73 * radius;
  cairo_new_path(cr);
  cairo_arc(cr, x, y, radius, angle_of(0), angle_of(1));
  paint_stroke(painter, ring, COLOUR_GHOST);
  if (from == to) {
    paint_dot(painter, x + radius * cos(to), y + radius * sin(to), 0.75 * ring, colour);
  } else {
    cairo_arc(cr, x, y, radius, fmin(from, to), fmax(from, to));
    paint_stroke(painter, ring, colour);
  }
  paint_dot(painter, x, y + cap / 10, cap + 0.5, 0x00000050U);
  cairo_arc(cr, x, y, cap, 0, 2 * M_PI);
  paint_gradient(painter, box_around(x, y, 2 * cap, 2 * cap), hot ? 0x505868FFU : 0x3E4552FFU,
                 hot ? COLOUR_LIT : COLOUR_RAISED);
  cairo_fill(cr);
  cairo_move_to(cr, x + 0.35 * cap * cos(to), y + 0.35 * cap * sin(to));
  cairo_line_to(cr, x + 0.8 * cap * cos(to), y + 0.8 * cap * sin(to));
  paint_stroke(painter, 1 + radius / 20, COLOUR_TEXT);
}

void knob_paint(View *view, Box box, PortId id, const char *label, double radius) {
  const PortInfo port = port_info(id);
  const Box value = box_centred(cut_bottom(&box, 20), fmin(box.w - 2, 66), 20);
  const bool hot = view_spot(view, (Spot){port.symbol, &turning, (int)id, box}, port.help);
  paint_text(&view->painter, cut_top(&box, 18), FONT_SMALL, ALIGN_CENTRE,
             hot ? COLOUR_TEXT : COLOUR_MUTED, label);
  paint_dial(view, box, id, radius, COLOUR_ACCENT, hot);
  value_paint(view, value, id, ALIGN_CENTRE);
}

void small_knob_paint(View *view, Box row, PortId id, Colour colour) {
  const PortInfo port = port_info(id);
  const Box dial = cut_left(&row, 24);
  paint_dial(view, dial, id, 9.5, colour,
             view_spot(view, (Spot){port.symbol, &turning, (int)id, dial}, port.help));
  value_paint(view, box_centred(row, row.w, 20), id, ALIGN_LEFT);
}

void choice_paint(View *view, Box box, PortId id) {
  Painter *painter = &view->painter;
  const PortInfo port = port_info(id);
  const bool open = view->controls.menu == id;
  const char *normalise_help = "Loudness makes files equally loud, so that they can be compared. "
                               "Energy keeps the level of white noise, Peak that of the strongest "
                               "frequency, and Output keeps each output from clipping.";
  const bool hot = view_spot(view, (Spot){port.symbol, &unfolding, (int)id, box},
                             open                   ? NULL
                             : id == PORT_NORMALISE ? normalise_help
                                                    : port.help);
  paint_box(painter, box, 5, hot || open ? COLOUR_LIT : COLOUR_RAISED);
  paint_icon(painter, cut_right(&box, 18), ICON_DOWN, COLOUR_MUTED);
  cut_left(&box, 8);
  paint_text(painter, box, FONT_SMALL, ALIGN_LEFT,
             is_changed(view, id) ? COLOUR_ACCENT : COLOUR_TEXT,
             control_text(id, control_shown(&view->model, id)).text);
}

static double widest_choice(View *view, PortId id) {
  double widest = 0;
  for (int choice = 0; choice < control_choices(view, id); choice++)
    widest = fmax(
        widest, paint_text_width(&view->painter, FONT_SMALL, control_text(id, (float)choice).text));
  return ceil(widest);
}

void chooser_paint(View *view, Box *heading, PortId id, const char *label) {
  const double room = heading->w - paint_text_width(&view->painter, FONT_SMALL, label) - 6;
  choice_paint(view, box_inset(cut_right(heading, fmin(widest_choice(view, id) + 28, room)), 0, 1),
               id);
  cut_right(heading, 6);
  cut_right(heading,
            8 + paint_text(&view->painter, *heading, FONT_SMALL, ALIGN_RIGHT, COLOUR_MUTED, label));
}

void switch_paint(View *view, Box *heading, PortId id) {
  const PortInfo port = port_info(id);
  const Box box = box_inset(cut_left(heading, button_width(view, port.name)), 0, 1);
  cut_left(heading, 5);
  button_paint(view, (Spot){port.symbol, &switching, (int)id, box}, port.name,
               view->model.values[id] > 0, port.help);
}

void power_paint(View *view, Box box) {
  const bool on = view->model.values[PORT_ENABLED] > 0;
  const bool hot =
      view_spot(view, (Spot){"enabled", &switching, PORT_ENABLED, box},
                on ? "Bypass: fade to the dry signal" : "Bypassed; click to switch on");
  paint_box(&view->painter, box, box.w / 2,
            on    ? faded(COLOUR_ACCENT, hot ? 0.3 : 0.18)
            : hot ? COLOUR_LIT
                  : COLOUR_RAISED);
  paint_icon(&view->painter, box, ICON_POWER, on ? COLOUR_ACCENT : COLOUR_MUTED);
}

void menu_paint(View *view) {
  enum { ROW = 24, MOST_ROWS = 9 };
  const PortId id = view->controls.menu;
  if (id == PORT_COUNT)
    return;
  Painter *painter = &view->painter;
  const Box anchor = view->controls.menu_anchor;
  const Box body = view->body;
  const int count = control_choices(view, id);
  const int columns = (count + MOST_ROWS - 1) / MOST_ROWS, rows = (count + columns - 1) / columns;
  const double width = fmax(widest_choice(view, id) + 38, (anchor.w - 8) / columns);
  Box menu = {.w = columns * width + 8, .h = rows * ROW + 8};
  menu.x = fmax(anchor.x + anchor.w - menu.w, body.x);
  menu.y = fmax(anchor.y + anchor.h + 4, body.y - 6);
  if (menu.y + menu.h > body.y + body.h)
    menu.y = anchor.y - 4 - menu.h;
  view_spot(view, (Spot){"outside", &dismissing, 0, view->bounds}, NULL);
  view_spot(view, (Spot){port_info(id).symbol, &unfolding, (int)id, anchor}, NULL);
  paint_popup(painter, menu);
  for (int choice = 0; choice < count; choice++) {
    const int column = choice / rows;
    Box row = {menu.x + 4 + column * width, menu.y + 4 + choice % rows * ROW, width, ROW};
    if (view_spot(view, (Spot){"choice", &picking, choice, row}, NULL))
      paint_box(painter, row, 4, COLOUR_LIT);
    const Box tick = cut_left(&row, 24);
    if ((int)control_shown(&view->model, id) == choice)
      paint_icon(painter, tick, ICON_TICK, COLOUR_ACCENT);
    paint_text(painter, row, FONT_SMALL, ALIGN_LEFT, COLOUR_TEXT,
               control_text(id, (float)choice).text);
  }
}
