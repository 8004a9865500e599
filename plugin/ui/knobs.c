// SPDX-License-Identifier: ISC
#include "knobs.h"

#include "controls.h"
#include "taper.h"
#include "widgets.h"

#include <stdio.h>

typedef struct {
  const char *title;
  PortId knobs[5];    ///< Up to the first PORT_CONTROL, which is 0.
  PortId switches[4]; ///< Likewise, from the right.
} Group;

static const Group groups[] = {
    {"Time",
     {PORT_START, PORT_LENGTH, PORT_PREDELAY, PORT_STRETCH},
     {PORT_REVERSE, PORT_ONSET, PORT_TRIM}},
    {"Envelope", {PORT_FADE_IN, PORT_FADE_OUT, PORT_DECAY}, {0}},
    {"Tone", {PORT_LOW_CUT, PORT_HIGH_CUT, PORT_WIDTH}, {0}},
    {"Level", {PORT_GAIN, PORT_DRY, PORT_WET}, {PORT_NORMALISE}},
};

static const PortId engine_ports[] = {PORT_USE_BACKEND, PORT_TIMING, PORT_PRECISION, PORT_SLACK,
                                      PORT_DEVICE};

enum {
  GROUPS = sizeof groups / sizeof *groups,
  ENGINE_ROWS = sizeof engine_ports / sizeof *engine_ports
};

static void paint_focus(View *view, PortId id, Box box) {
  if (view->controls.focus_shown && view->controls.focus == id && view->controls.typing != id)
    paint_outline(&view->painter, box, 5, COLOUR_ACCENT);
}

static bool is_changed(const View *view, PortId id) {
  return view->model.values[id] != port_info(id).initial;
}

/// The value, which a click turns into a field.
static void paint_value(View *view, Box box, PortId id, Align align) {
  const Focus *controls = &view->controls;
  Painter *painter = &view->painter;
  const bool hot = view_spot(view, (Spot){"value", &entering, (int)id, box},
                             controls->typing == id ? NULL : "Click to type a value");
  if (controls->typing == id) {
    field_paint(&controls->field, painter, box_inset(box, -3, -1), "");
    if (controls->refused)
      paint_outline(painter, box_inset(box, -3, -1), 4, COLOUR_ALARM);
    return;
  }
  if (hot)
    paint_box(painter, box, 5, COLOUR_RAISED);
  paint_text(painter, box_inset(box, align == ALIGN_LEFT ? 9 : 0, 0), FONT_SMALL, align,
             is_changed(view, id) || hot ? COLOUR_TEXT : COLOUR_FAINT,
             control_text(id, view->model.values[id]).text);
  paint_focus(view, id, box);
}

static double angle_of(double position) {
  return (0.75 + 1.5 * position) * M_PI;
}

static void paint_dial(View *view, Box box, PortId id, double radius, bool hot) {
  Painter *painter = &view->painter;
  cairo_t *cr = painter->cr;
  const bool is_fader = id == PORT_DRY || id == PORT_WET;
  const double from = angle_of(is_fader ? 0 : control_position(id, port_info(id).initial));
  const double to = angle_of(control_position(id, view->model.values[id]));
  const double x = box.x + box.w / 2, y = box.y + box.h / 2 + radius / 10;
  const double ring = 1 + radius / 10, cap = 0.73 * radius;
  cairo_new_path(cr);
  cairo_arc(cr, x, y, radius, angle_of(0), angle_of(1));
  paint_stroke(painter, ring, COLOUR_WELL);
  if (from != to) {
    cairo_arc(cr, x, y, radius, fmin(from, to), fmax(from, to));
    paint_stroke(painter, ring, COLOUR_ACCENT);
  }
  paint_dot(painter, x, y + cap / 10, cap + 0.5, 0x00000050U);
  cairo_arc(cr, x, y, cap, 0, 2 * M_PI);
  paint_gradient(painter, box_around(x, y, 2 * cap, 2 * cap), hot ? 0x505868FFU : 0x3E4552FFU,
                 hot ? COLOUR_LIT : COLOUR_RAISED);
  cairo_fill(cr);
  cairo_move_to(cr, x + 0.35 * cap * cos(to), y + 0.35 * cap * sin(to));
  cairo_line_to(cr, x + 0.8 * cap * cos(to), y + 0.8 * cap * sin(to));
  paint_stroke(painter, 1 + radius / 20, from != to || hot ? COLOUR_TEXT : COLOUR_MUTED);
}

static void paint_knob(View *view, Box box, PortId id) {
  const PortInfo port = port_info(id);
  const Box value = box_centred(cut_bottom(&box, 20), fmin(box.w - 2, 66), 20);
  char hint[256];
  const bool idle = id == PORT_WIDTH && view->model.plugin->outputs != 2;
  snprintf(hint, sizeof hint, "%s%s", port.help,
           idle ? ". It takes a plugin with two outputs." : "");
  const bool hot = view_spot(view, (Spot){port.symbol, &turning, (int)id, box}, hint);
  paint_text(&view->painter, cut_top(&box, 18), FONT_SMALL, ALIGN_CENTRE,
             idle  ? COLOUR_FAINT
             : hot ? COLOUR_TEXT
                   : COLOUR_MUTED,
             port.name);
  paint_dial(view, box, id, 20, hot);
  paint_value(view, value, id, ALIGN_CENTRE);
}

static void paint_choice(View *view, Box box, PortId id) {
  Painter *painter = &view->painter;
  const PortInfo port = port_info(id);
  const bool open = view->controls.menu == id;
  const bool hot =
      view_spot(view, (Spot){port.symbol, &unfolding, (int)id, box}, open ? NULL : port.help);
  paint_box(painter, box, 5, hot || open ? COLOUR_LIT : COLOUR_RAISED);
  paint_focus(view, id, box);
  paint_icon(painter, cut_right(&box, 20), ICON_DOWN, COLOUR_FAINT);
  cut_left(&box, 9);
  paint_text(painter, box, FONT_SMALL, ALIGN_LEFT,
             is_changed(view, id) ? COLOUR_ACCENT : COLOUR_MUTED,
             control_text(id, view->model.values[id]).text);
}

static double widest_choice(View *view, PortId id) {
  double widest = 0;
  for (int choice = 0; choice <= (int)port_info(id).maximum; choice++)
    widest = fmax(
        widest, paint_text_width(&view->painter, FONT_SMALL, control_text(id, (float)choice).text));
  return ceil(widest);
}

void chooser_paint(View *view, Box *heading, PortId id) {
  const char *name = port_info(id).name;
  const double label = paint_text_width(&view->painter, FONT_SMALL, name);
  const double width = fmin(widest_choice(view, id) + 30, heading->w - label - 6);
  paint_choice(view, box_inset(cut_right(heading, width), 0, 1), id);
  cut_right(heading, 6);
  paint_text(&view->painter, *heading, FONT_SMALL, ALIGN_RIGHT, COLOUR_FAINT, name);
}

static void paint_switch(View *view, Box *heading, PortId id) {
  const PortInfo port = port_info(id);
  const Box box = box_inset(cut_right(heading, button_width(view, port.name)), 0, 1);
  cut_right(heading, 5);
  button_paint(view, (Spot){port.symbol, &switching, (int)id, box}, port.name,
               view->model.values[id] > 0, port.help);
  paint_focus(view, id, box);
}

static int count_knobs(const Group *group) {
  int count = 0;
  while (group->knobs[count])
    count++;
  return count;
}

void knob_panels_paint(View *view, Box box) {
  int knobs = 0;
  for (int g = 0; g < GROUPS; g++)
    knobs += count_knobs(&groups[g]);
  const double pitch = (box.w - (GROUPS - 1) * GAP - GROUPS * 12) / knobs;
  for (const Group *group = groups; group < groups + GROUPS; group++) {
    const Box panel = cut_left(&box, pitch * count_knobs(group) + 12);
    cut_left(&box, GAP);
    Box heading;
    Box row = box_inset(panel_paint(view, panel, group->title, &heading), -6, 0);
    for (const PortId *id = group->knobs; *id; id++)
      paint_knob(view, cut_left(&row, pitch), *id);
    for (const PortId *id = group->switches; *id; id++)
      (port_info(*id).kind == PORT_KIND_CHOICE ? chooser_paint : paint_switch)(view, &heading, *id);
  }
}

void engine_panel_paint(View *view, Box box) {
  Box heading;
  Box rows = panel_paint(view, box, "Engine", &heading);
  const float in_use = port_value(PORT_BACKEND, view->model.values[PORT_BACKEND]);
  if (*view->model.plan)
    figure_paint(view, &heading, "On", control_text(PORT_BACKEND, in_use).text, COLOUR_TEXT);
  const double pitch = fmin(floor(rows.h / ENGINE_ROWS), 32);
  for (int r = 0; r < ENGINE_ROWS; r++) {
    const PortId id = engine_ports[r];
    const PortInfo port = port_info(id);
    Box row = box_centred(cut_top(&rows, pitch), rows.w, 22);
    paint_text(&view->painter, cut_left(&row, 64), FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED, port.name);
    if (port.kind == PORT_KIND_CHOICE) {
      paint_choice(view, row, id);
      continue;
    }
    const Box dial = cut_left(&row, 26);
    paint_dial(view, dial, id, 10,
               view_spot(view, (Spot){port.symbol, &turning, (int)id, dial}, port.help));
    cut_left(&row, 4);
    paint_value(view, row, id, ALIGN_LEFT);
  }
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
  paint_focus(view, PORT_ENABLED, box);
}

void menu_paint(View *view) {
  enum { ROW = 24 };
  const PortId id = view->controls.menu;
  if (id == PORT_COUNT)
    return;
  Painter *painter = &view->painter;
  const Box anchor = view->controls.menu_anchor;
  const int count = (int)port_info(id).maximum + 1;
  Box menu = {.w = fmax(widest_choice(view, id) + 46, anchor.w), .h = count * ROW + 8};
  menu.x = anchor.x + anchor.w - menu.w;
  menu.y = anchor.y + anchor.h + 4;
  if (menu.y + menu.h > view->figures.y - 12)
    menu.y = anchor.y - 4 - menu.h;
  view_spot(view, (Spot){"outside", &dismissing, 0, view->bounds}, NULL);
  view_spot(view, (Spot){port_info(id).symbol, &unfolding, (int)id, anchor}, NULL);
  paint_popup(painter, menu);
  menu = box_inset(menu, 4, 4);
  for (int choice = 0; choice < count; choice++) {
    Box row = cut_top(&menu, ROW);
    if (view_spot(view, (Spot){"choice", &picking, choice, row}, NULL))
      paint_box(painter, row, 4, COLOUR_LIT);
    const Box tick = cut_left(&row, 24);
    if ((int)view->model.values[id] == choice)
      paint_icon(painter, tick, ICON_TICK, COLOUR_ACCENT);
    paint_text(painter, row, FONT_SMALL, ALIGN_LEFT, COLOUR_TEXT,
               control_text(id, (float)choice).text);
  }
}
