// SPDX-License-Identifier: ISC
#include "engine_panel.h"

#include "knobs.h"
#include "widgets.h"

static Words brief_time(double microseconds) {
  return microseconds < 999.5 ? words("%.0f µs", microseconds)
                              : text_from_quantity(microseconds / 1000, "ms");
}

void figures_paint(View *view) {
  const Model *model = &view->model;
  Painter *painter = &view->painter;
  const double rate = model->sound.sources.rate, load = view->meters.shown.load_percent / 100;
  const double call = view->meters.shown.call_us, misses = model->values[PORT_MISSES];
  Box row = view->figures;
  paint_box(painter, row, 0, COLOUR_PANEL);
  if (rate == 0 || row.w == 0)
    return;
  // Each has a place of its own, so that none jumps as another's digits change.
  Box place = cut_right(&row, misses > 99 ? 100 : 64);
  figure_paint(view, &place, "Misses", words("%.0f", misses).text,
               misses > 0 ? COLOUR_ALARM : COLOUR_MUTED);
  const Colour load_colour = load >= 1 ? COLOUR_ALARM : load >= 0.7 ? COLOUR_HANDLE : COLOUR_ACCENT;
  place = cut_right(&row, 112);
  cut_left(&place, 4 + paint_text(painter, place, FONT_SMALL, ALIGN_LEFT,
                                  load >= 0.7 ? load_colour : COLOUR_MUTED, brief_time(call).text));
  paint_text(painter, place, FONT_SMALL, ALIGN_LEFT, COLOUR_FAINT,
             words("of %s", brief_time(1e6 * model->block / rate).text).text);
  Box bar = box_centred(cut_right(&row, 60), 44, 4);
  paint_box(painter, bar, 2, COLOUR_RAISED);
  bar.w *= clamp(load, 0.09, 1);
  paint_box(painter, bar, 2, load_colour);
  cut_right(&row, 24 + paint_text(painter, row, FONT_SMALL, ALIGN_RIGHT, COLOUR_FAINT, "Callback"));
  if (model->values[PORT_STAND_INS] > 0)
    figure_paint(view, &row, "Stand-ins", words("%.0f", model->values[PORT_STAND_INS]).text,
                 COLOUR_MUTED);
}

static void paint_rows(View *view, Box box, double pitch, const PortId *ids, size_t count) {
  for (const PortId *id = ids; id < ids + count; id++) {
    const PortInfo port = port_info(*id);
    Box row = box_centred(cut_top(&box, pitch), box.w, fmin(24, pitch));
    const Box label = cut_left(&row, 88);
    if (port.kind == PORT_KIND_TOGGLE) {
      switch_paint(view, &row, *id);
      continue;
    }
    paint_text(&view->painter, label, FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED, port.name);
    if (port.kind == PORT_KIND_CHOICE)
      choice_paint(view, box_inset(cut_left(&row, 140), 0, 1), *id);
    else
      small_knob_paint(view, cut_left(&row, 140), *id, COLOUR_ACCENT);
  }
}

void engine_panel_paint(View *view, Box box) {
  static const PortId ids[] = {PORT_USE_BACKEND, PORT_TIMING, PORT_PRECISION, PORT_SLACK,
                               PORT_DEVICE};
  enum { ROWS = sizeof ids / sizeof *ids };
  Painter *painter = &view->painter;
  Box heading;
  Box rows = panel_paint(view, box, "Engine", &heading);
  view->figures = heading;
  figures_paint(view);
  const Box plan = box_inset(cut_top(&rows, 44), 0, 6);
  paint_paragraph(painter, plan, FONT_BODY, COLOUR_TEXT,
                  *view->model.plan ? view->model.plan : "There is nothing to compute yet.");
  static const PortId filter_ids[] = {PORT_FILTER_LATENCY, PORT_PEAK_LATENCY, PORT_STRICT};
  const double pitch = fmin(floor(rows.h / ROWS), 36);
  paint_rows(view, cut_left(&rows, rows.w / 2), pitch, ids, ROWS);
  paint_rows(view, rows, pitch, filter_ids, sizeof filter_ids / sizeof *filter_ids);
}
