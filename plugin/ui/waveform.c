// SPDX-License-Identifier: ISC
#include "waveform.h"

#include "handles.h"
#include "paths.h"
#include "widgets.h"
#include "zoom.h"

/// Fills columns of pixels with the current source. The wave runs from `from` to `to`, and `peak`
/// is at the top, or at the bottom if it is below zero.
static void fill_wave(View *view, const Wave *wave, double from, double to, double peak) {
  const Box plot = view->axis.plot;
  const double scale = view->painter.scale, middle = plot.y + plot.h / 2;
  const double left = axis_x(&view->axis, from), points = (double)wave->points;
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
      lowest = wave->lowest[i] < lowest ? wave->lowest[i] : lowest;
      highest = wave->highest[i] > highest ? wave->highest[i] : highest;
    }
    const double a =
        paint_snap(&view->painter, middle - plot.h / 2 * axis_height(&view->axis, highest / peak));
    const double b =
        paint_snap(&view->painter, middle - plot.h / 2 * axis_height(&view->axis, lowest / peak));
    cairo_rectangle(cr, x, fmin(a, b), 1 / scale, fmax(fabs(b - a), 1 / scale));
  }
  cairo_fill(cr);
}

static double signed_peak(const View *view, unsigned layer) {
  const Wave *waves = view->picture.waves[layer];
  const bool inverted = layer_control(&view->model.sound.live, layer, PINFOLD_LAYER_INVERT) > 0;
  return fmaxf(waves[WAVE_ORIGINAL].peak, waves[WAVE_FORMED].peak) * (inverted ? -1.0F : 1.0F);
}

/// Each layer fills the height, so that their phases can be compared. The axis is the chosen one's.
static void paint_layer(View *view, unsigned layer, double opacity) {
  const Picture *picture = &view->picture;
  const Sound *sound = &view->model.sound;
  // It goes where the shaping that made it says, which may lag behind the handles.
  const Timeline made = timeline_of(picture, view->layer, &picture->form);
  const Wave *wave = &picture->waves[layer][WAVE_FORMED];
  const double later = (layer_control(&sound->live, layer, PINFOLD_LAYER_DELAY) -
                        layer_control(&sound->live, view->layer, PINFOLD_LAYER_DELAY)) /
                       1000.0;
  const double from = (made.speed < 0 ? made.end : made.start) + later * made.speed;
  const bool heard =
      view->model.values[PORT_ENABLED] > 0 && layer_is_heard(&sound->sources, &sound->live, layer);
  if (!heard && layer != view->layer)
    return;
  const Colour colour = heard ? layer_colour(layer) : COLOUR_FAINT;
  const Box plot = view->axis.plot;
  paint_gradient(&view->painter, (Box){plot.x, plot.y, plot.w, plot.h / 2},
                 faded(colour, 0.6 * opacity), faded(colour, opacity));
  cairo_pattern_set_extend(cairo_get_source(view->painter.cr), CAIRO_EXTEND_REFLECT);
  fill_wave(view, wave, from, from + made.speed * (double)wave->frames / picture->rate,
            signed_peak(view, layer));
}

static void paint_waves(View *view, const Timeline *line) {
  const Picture *picture = &view->picture;
  paint_colour(&view->painter, COLOUR_GHOST);
  fill_wave(view, &picture->waves[view->layer][WAVE_ORIGINAL], 0, line->whole,
            signed_peak(view, view->layer));
  paint_layer(view, view->layer, 1);
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if (layer != view->layer && picture->layers[layer].loaded)
      paint_layer(view, layer, 0.55);
}

static void paint_level_rules(View *view, double level_db) {
  const Box plot = view->axis.plot;
  const double height = plot.h / 2 * axis_height(&view->axis, pow(10, level_db / 20));
  level_rule_paint(&view->painter, plot, plot.y + plot.h / 2 - height, level_db);
  level_rule_paint(&view->painter, plot, plot.y + plot.h / 2 + height, level_db);
}

static void paint_heading(View *view, Box heading) {
  const Picture *picture = &view->picture;
  const double to_ms = 1000.0 / picture->rate,
               predelay = view->model.sound.controls.shaping.predelay_ms;
  if (view->axis.zoomed_for > 0) {
    const Box box = box_inset(cut_right(&heading, button_width(view, "Show all")), 0, 1);
    button_paint(view, (Spot){"show all", &showing_all, 0, box}, "Show all", false, NULL);
    cut_right(&heading, 12);
  }
  if (picture->selection.input != PINFOLD_ALL)
    cut_left(&heading,
             14 + paint_text(&view->painter, heading, FONT_SMALL, ALIGN_LEFT, COLOUR_HANDLE,
                             path_name(view->model.sound.plugin, picture->selection).text));
  if (picture->analysis.peak == 0)
    return;
  figure_paint(view, &heading, "Length",
               text_from_quantity((double)picture->analysis.length * to_ms + predelay, "ms").text,
               COLOUR_TEXT);
  figure_paint(
      view, &heading, "Peak at",
      text_from_quantity((double)picture->analysis.peak_position * to_ms + predelay, "ms").text,
      COLOUR_TEXT);
}

void waveform_paint(View *view, Box box, bool can_grow) {
  TimeAxis *axis = &view->axis;
  Box heading;
  Box plot = display_paint(view, box, "Impulse response", can_grow, &heading);
  if (!view->picture.loaded || !view->picture.layers[view->layer].loaded)
    return;
  cut_left(&plot, 26);
  cut_top(&plot, 8);
  cut_bottom(&plot, 18);
  cut_right(&plot, 4);
  axis->plot = plot;
  const Timeline line = handles_timeline(view);
  const bool turned = (line.speed > 0) != (axis->right > axis->left);
  if (turned || (!handles_in_hand(view) && axis->zoomed_for != line.whole))
    zoom_show_all(axis, &line);

  axis->is_room = picture_is_room(&view->picture);
  paint_level_rules(view, -12);
  paint_level_rules(view, axis->is_room ? -36 : -3);
  ruler_paint(&view->painter, plot, (axis->left - line.zero) / line.speed,
              (axis->right - line.zero) / line.speed);
  view_spot(view, (Spot){"waveform", &zooming, 0, plot}, NULL);
  paint_waves(view, &line);
  paint_heading(view, heading);
  handles_paint(view, &line);
}
