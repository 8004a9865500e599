// SPDX-License-Identifier: ISC
#include "status.h"

#include "taper.h"
#include "widgets.h"

static Words brief_time(double microseconds) {
  return microseconds < 999.5 ? words("%.0f µs", microseconds)
                              : text_from_quantity(microseconds / 1000, "ms");
}

void figures_paint(View *view) {
  const Model *model = &view->model;
  Painter *painter = &view->painter;
  const double rate = model->sources.rate, load = view->meters.shown.load_percent / 100;
  const double call = view->meters.shown.call_us, misses = model->values[PORT_MISSES];
  Box row = view->figures;
  paint_box(painter, row, 0, COLOUR_BACKDROP);
  if (rate == 0)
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
  figure_paint(view, &row, "Latency",
               text_from_quantity(1000 * model->values[PORT_LATENCY] / rate, "ms").text,
               COLOUR_MUTED);
}

void status_paint(View *view, Box box) {
  const Model *model = &view->model;
  const PluginStatus status = (PluginStatus)port_value(PORT_STATUS, model->values[PORT_STATUS]);
  const char *text = model->plan;
  Colour lamp = status == STATUS_FALLBACK ? COLOUR_HANDLE : COLOUR_ACCENT;
  if (model->sources.rate == 0) {
    text = "Waiting for the plugin to run";
    lamp = COLOUR_FAINT;
  } else if (*model->error) {
    text = model_brief(&view->model, model->error);
    lamp = COLOUR_ALARM;
  } else if (!*text) {
    text = status == STATUS_LOADING ? "Loading…" : "Audio passes through unchanged";
    lamp = COLOUR_FAINT;
  } else if (model->values[PORT_ENABLED] == 0) {
    text = "Bypassed";
    lamp = COLOUR_HANDLE;
  }
  box = box_inset(box, 4, 4);
  view->figures = cut_right(&box, 456);
  figures_paint(view);
  view_spot(view, (Spot){"status", &inert, 0, box}, text);
  const Box dot = cut_left(&box, 14);
  paint_dot(&view->painter, dot.x + 3, dot.y + dot.h / 2, 3,
            status == STATUS_LOADING ? COLOUR_FAINT : lamp);
  paint_text(&view->painter, box, FONT_SMALL, ALIGN_LEFT, *model->error ? lamp : COLOUR_MUTED,
             text);
}
