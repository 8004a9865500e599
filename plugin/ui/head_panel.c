// SPDX-License-Identifier: ISC
#include "head_panel.h"

#include "common/tracker_thread.h"
#include "controls.h"
#include "head_map.h"
#include "knobs.h"
#include "paths.h"
#include "widgets.h"

enum { CONTROLS_WIDTH = 404, KNOB_WIDTH = 64, LABEL_WIDTH = 54, ROW = 28, LINE = 16 };

static void recentre(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  view->model.recentre_owed = true;
}

static void step_source(View *view, const Spot *spot, const Event *event) {
  (void)event;
  const int inputs = (int)view->model.sound.plugin->inputs;
  view->source = (unsigned)(((int)view->source + inputs + spot->id) % inputs);
}

static const Gesture recentring = {POINTER_HAND, .press = recentre};
static const Gesture stepping = {POINTER_HAND, .press = step_source};

static void paint_knobs(View *view, Box row) {
  for (PortId id = PORT_YAW; id <= PORT_ROLL; id++)
    knob_paint(view, cut_left(&row, KNOB_WIDTH), id, port_info(id).name, 19);
  button_paint(view, (Spot){"recentre", &recentring, 0, box_centred(cut_left(&row, 80), 72, 26)},
               "Recentre", false, port_info(PORT_RECENTRE).help);
  if (!plugin_has_port(view->model.sound.plugin, PORT_FIRST_SOURCE))
    return;
  cut_left(&row, row.w - 2 * KNOB_WIDTH);
  knob_paint(view, cut_left(&row, KNOB_WIDTH), PORT_OF_AZIMUTH(view->source), "Azimuth", 19);
  knob_paint(view, row, PORT_OF_ELEVATION(view->source), "Elevation", 19);
}

static Box paint_label(View *view, Box *from, const char *label) {
  Box row = box_inset(cut_top(from, ROW), 0, 3);
  paint_text(&view->painter, cut_left(&row, LABEL_WIDTH), FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED,
             label);
  return row;
}

static void paint_switch(View *view, Box *row, PortId id, const char *label) {
  const PortInfo port = port_info(id);
  button_paint(view,
               (Spot){port.symbol, &switching, (int)id, cut_left(row, button_width(view, label))},
               label, view->model.values[id] > 0, port.help);
  cut_left(row, 5);
}

static void paint_tracker_state(View *view, Box box) {
  const float *values = view->model.values;
  const TrackerState state =
      (TrackerState)port_value(PORT_TRACKER_STATUS, values[PORT_TRACKER_STATUS]);
  const uint32_t port = values[PORT_TRACKER_PORT] > 0
                            ? (uint32_t)values[PORT_TRACKER_PORT]
                            : tracker_usual_port((TrackerKind)values[PORT_TRACKER]);
  if (state == TRACKER_CLOSED || values[PORT_TRACKER] == 0)
    return;
  const char *const texts[] = {[TRACKER_NO_PORT] = "Another program has",
                               [TRACKER_WAITING] = "Waiting on",
                               [TRACKER_HEARD] = "Tracking on"};
  const Colour lamp = state == TRACKER_HEARD     ? COLOUR_ACCENT
                      : state == TRACKER_WAITING ? COLOUR_HANDLE
                                                 : COLOUR_ALARM;
  const Box dot = cut_left(&box, 16);
  paint_dot(&view->painter, dot.x + 8, dot.y + dot.h / 2, 3, lamp);
  paint_text(&view->painter, box, FONT_SMALL, ALIGN_LEFT, COLOUR_SOFT,
             words("%s port %u", texts[state], port).text);
}

static void paint_tracker(View *view, Box *rows) {
  Box row = paint_label(view, rows, "Tracker");
  choice_paint(view, cut_left(&row, 100), PORT_TRACKER);
  cut_left(&row, 10);
  paint_text(&view->painter, cut_left(&row, 30), FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED, "Port");
  const Box field = cut_left(&row, 56);
  paint_box(&view->painter, field, 5, COLOUR_WELL);
  value_paint(view, field, PORT_TRACKER_PORT, ALIGN_CENTRE);
  cut_left(&row, 10);
  paint_switch(view, &row, PORT_TRACKER_NETWORK, "From the network");
  row = paint_label(view, rows, "Invert");
  for (PortId id = PORT_YAW; id <= PORT_ROLL; id++)
    paint_switch(view, &row, PORT_INVERT_YAW + id - PORT_YAW, port_info(id).name);
  paint_tracker_state(view, row);
}

static void paint_in_use(View *view, Box rows) {
  Painter *painter = &view->painter;
  const Measured *found = &view->measurements.found;
  if (rows.h < 24 + LINE)
    return;
  if (!view->picture.layers[0].is_bank) {
    paint_paragraph(painter, box_inset(rows, 0, 4), FONT_BODY, COLOUR_HANDLE,
                    "This file is one fixed filter, so nothing moves. Load a SOFA file, or choose "
                    "Ring for a file "
                    "with a pair of ears for each angle.");
    return;
  }
  Box row = cut_top(&rows, 24);
  icon_button_paint(view, (Spot){"step source", &stepping, -1, cut_left(&row, 20)}, ICON_LEFT,
                    "The previous source");
  icon_button_paint(view, (Spot){"step source", &stepping, 1, cut_left(&row, 20)}, ICON_RIGHT,
                    "The next source");
  paint_text(
      painter, box_inset(row, 6, 0), FONT_HEADING, ALIGN_LEFT, COLOUR_SOFT,
      words("In use for source %s", channel_name(view->model.sound.plugin, true, view->source).text)
          .text);
  const double top = rows.y;
  for (const Measurement *set = found->at; set < found->at + found->count && rows.h >= LINE; set++)
    if (set->input == view->source)
      paint_text(
          painter, cut_top(&rows, LINE), FONT_SMALL, ALIGN_LEFT, COLOUR_ACCENT,
          words("%s %u%s%s",
                set->weight < 0.995F ? words("%.0f %% of set", 100 * set->weight).text : "Set",
                set->set, *set->place.text ? ": " : "", set->place.text)
              .text);
  if (found->count && rows.y == top)
    paint_text(painter, cut_top(&rows, LINE), FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED,
               "The file has nothing for it");
  cut_top(&rows, 4);
  if (found->count && rows.h >= paint_paragraph(painter, rows, FONT_SMALL, 0, found->bank))
    paint_paragraph(painter, rows, FONT_SMALL, COLOUR_FAINT, found->bank);
}

void head_panel_paint(View *view, Box box) {
  Box heading;
  Box map = panel_paint(view, box, "Head and sources", &heading);
  chooser_paint(view, &heading, PORT_INTERPOLATE, "Interpolate");
  Box rows = cut_right(&map, CONTROLS_WIDTH);
  cut_right(&map, GAP);
  head_map_paint(view, box_centred(map, fmin(map.w, map.h), fmin(map.w, map.h)));
  paint_knobs(view, cut_top(&rows, 86));
  cut_top(&rows, 6);
  paint_tracker(view, &rows);
  cut_top(&rows, 6);
  paint_in_use(view, rows);
}
