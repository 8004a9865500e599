// SPDX-License-Identifier: ISC
#include "waveform.h"

#include "browser_panel.h"
#include "handles.h"
#include "paths.h"
#include "widgets.h"
#include "zoom.h"

#define SHORTEST_ROOM_SECONDS 0.25

static double peak_of(const Curves *curves) {
  float peak = 1e-20F;
  for (size_t i = 0; i < curves->points; i++) {
    const float size =
        curves->highest[i] > -curves->lowest[i] ? curves->highest[i] : -curves->lowest[i];
    peak = size > peak ? size : peak;
  }
  return peak;
}

/// Fills columns of pixels with the current source. The curves run from `from` to `to`.
static void fill_wave(View *view, const Curves *curves, double from, double to, double peak) {
  const Box plot = view->axis.plot;
  const double scale = view->painter.scale, middle = plot.y + plot.h / 2;
  const double left = axis_x(&view->axis, from), points = (double)curves->points;
  const double per_point = points / (axis_x(&view->axis, to) - left);
  cairo_t *cr = view->painter.cr;
  cairo_new_path(cr);
  for (long column = lround(plot.x * scale); column < lround((plot.x + plot.w) * scale); column++) {
    const double x = (double)column / scale;
    const double first = (x - left) * per_point + fmin(per_point / scale, 0);
    const double end = first + fabs(per_point / scale);
    if (!(end > 0 && first < points))
      continue;
    float lowest = 0, highest = 0;
    for (size_t i = (size_t)fmax(first, 0), last = (size_t)ceil(fmin(end, points)); i < last; i++) {
      lowest = curves->lowest[i] < lowest ? curves->lowest[i] : lowest;
      highest = curves->highest[i] > highest ? curves->highest[i] : highest;
    }
    const double top =
        paint_snap(&view->painter, middle - plot.h / 2 * axis_height(&view->axis, highest / peak));
    const double bottom =
        paint_snap(&view->painter, middle - plot.h / 2 * axis_height(&view->axis, lowest / peak));
    cairo_rectangle(cr, x, top, 1 / scale, fmax(bottom - top, 1 / scale));
  }
  cairo_fill(cr);
}

static void paint_waves(View *view) {
  const Picture *picture = &view->picture;
  // The shaped curve goes where the shaping that made it says, which may lag behind the handles.
  const Timeline made = timeline_of(picture, &picture->shaping);
  const double peak = fmax(peak_of(&picture->original), peak_of(&picture->shaped));
  paint_colour(&view->painter, COLOUR_GHOST);
  fill_wave(view, &picture->original, 0, made.whole, peak);
  const Box plot = view->axis.plot;
  const bool on = view->model.values[PORT_ENABLED] > 0;
  paint_gradient(&view->painter, (Box){plot.x, plot.y, plot.w, plot.h / 2},
                 on ? COLOUR_ACCENT_DEEP : COLOUR_FAINT, on ? COLOUR_ACCENT : COLOUR_FAINT);
  cairo_pattern_set_extend(cairo_get_source(view->painter.cr), CAIRO_EXTEND_REFLECT);
  fill_wave(view, &picture->shaped, made.zero,
            made.zero + made.speed * (double)picture->shaped.frames / picture->rate, peak);
}

static void paint_level_rules(View *view, double level_db) {
  const Box plot = view->axis.plot;
  const double height = plot.h / 2 * axis_height(&view->axis, pow(10, level_db / 20));
  level_rule_paint(&view->painter, plot, plot.y + plot.h / 2 - height, level_db);
  level_rule_paint(&view->painter, plot, plot.y + plot.h / 2 + height, level_db);
}

static void paint_heading(View *view, Box heading) {
  const Picture *picture = &view->picture;
  const double to_ms = 1000.0 / picture->rate;
  figure_paint(view, &heading, "Length",
               text_from_quantity((double)picture->analysis.length * to_ms, "ms").text,
               COLOUR_TEXT);
  figure_paint(view, &heading, "Peak at",
               text_from_quantity((double)picture->analysis.peak_position * to_ms, "ms").text,
               COLOUR_TEXT);
  if (view->axis.zoomed_for > 0) {
    const Box box = box_inset(cut_right(&heading, button_width(view, "Show all")), 0, 1);
    button_paint(view, (Spot){"show all", &showing_all, 0, box}, "Show all", false, NULL);
    cut_right(&heading, 12);
  }
  if (picture->selection.input != PINFOLD_ALL)
    cut_left(&heading,
             14 + paint_text(&view->painter, heading, FONT_SMALL, ALIGN_LEFT, COLOUR_HANDLE,
                             path_name(view->model.plugin, picture->selection).text));
  if (*view->model.warnings) {
    view_spot(view, (Spot){"warnings", &inert, 0, heading}, view->model.warnings);
    paint_text(&view->painter, heading, FONT_SMALL, ALIGN_LEFT, COLOUR_HANDLE,
               model_brief(&view->model, view->model.warnings));
  }
}

static void paint_invitation(View *view, Box box) {
  Painter *painter = &view->painter;
  const bool named = *view->model.sources.files[0];
  if (named && view->drawing) {
    paint_text(painter, box, FONT_BODY, ALIGN_CENTRE, COLOUR_FAINT, "Reading…");
    return;
  }
  const char *text = *view->model.error ? view->model.error : view->picture.error.message;
  const char *title = *view->model.error ? "This file did not load" : "This file cannot be shown";
  const bool failed = *text;
  if (!failed) {
    title = "Drop an impulse response here";
    text = "An audio file, a list of coefficients, a SOFA file or a jconvolver config";
  }
  Box message = {.w = fmin(paint_text_width(painter, FONT_BODY, text) + 2, box.w - 96)};
  message.h = paint_paragraph(painter, message, FONT_BODY, 0, text);
  Box lines = box_centred(box, box.w, message.h + 72);
  paint_text(painter, cut_top(&lines, 28), FONT_TITLE, ALIGN_CENTRE,
             failed ? COLOUR_ALARM : COLOUR_TEXT, title);
  paint_paragraph(painter, box_centred(cut_top(&lines, message.h), message.w, message.h), FONT_BODY,
                  COLOUR_MUTED, text);
  button_paint(view,
               (Spot){failed ? "replace" : "choose", &opening, 0,
                      box_centred(cut_bottom(&lines, 28), 120, 28)},
               "Choose a file…", true, NULL);
}

void waveform_paint(View *view, Box box) {
  TimeAxis *axis = &view->axis;
  Box heading;
  Box plot = panel_paint(view, box, "Impulse response", &heading);
  if (!view->picture.loaded) {
    paint_invitation(view, box);
    return;
  }
  cut_left(&plot, 26);
  cut_top(&plot, 8);
  cut_bottom(&plot, 18);
  cut_right(&plot, 4);
  axis->plot = plot;
  const Timeline line = handles_timeline(view);
  const bool turned = (line.speed > 0) != (axis->right > axis->left);
  if (turned || (!handles_in_hand(view) && axis->zoomed_for != line.whole))
    zoom_show_all(axis, &line);

  axis->is_room = line.whole > SHORTEST_ROOM_SECONDS;
  paint_level_rules(view, -12);
  paint_level_rules(view, axis->is_room ? -36 : -3);
  ruler_paint(&view->painter, plot, (axis->left - line.zero) / line.speed,
              (axis->right - line.zero) / line.speed);
  view_spot(view, (Spot){"waveform", &zooming, 0, plot}, NULL);
  paint_waves(view);
  paint_heading(view, heading);
  handles_paint(view, &line);
}
