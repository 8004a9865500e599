// SPDX-License-Identifier: ISC
#include "waveform.h"

#include "handles.h"
#include "paths.h"
#include "widgets.h"
#include "zoom.h"

/// Fills columns of pixels with the current source: the part of the wave that `line` keeps, with
/// its envelope, and `shift` seconds later. `peak` is at the top, or at the bottom if it is below
/// zero.
static void fill_wave(View *view, const Wave *wave, const Timeline *line, double shift,
                      double peak) {
  const TimeAxis *axis = &view->axis;
  const Box plot = axis->plot;
  const double scale = view->painter.scale, middle = plot.y + plot.h / 2;
  const double pitch = axis_pitch(axis), per_second = (double)wave->points / line->whole;
  cairo_t *cr = view->painter.cr;
  cairo_new_path(cr);
  for (long column = lround(plot.x * scale); column < lround((plot.x + plot.w) * scale); column++) {
    const double x = (double)column / scale;
    const double early = axis->left + (x - plot.x) * pitch + fmin(pitch / scale, 0) - shift;
    const double from = fmax(early, line->start), to = fmin(early + fabs(pitch / scale), line->end);
    if (!(from < to))
      continue;
    float lowest = 0, highest = 0;
    for (size_t i = (size_t)(from * per_second), end = (size_t)ceil(to * per_second);
         i < end && i < wave->points; i++) {
      lowest = wave->lowest[i] < lowest ? wave->lowest[i] : lowest;
      highest = wave->highest[i] > highest ? wave->highest[i] : highest;
    }
    const double gain = timeline_fades(line, (from + to) / 2) *
                        pow(10, fmin(-line->fall * (from - line->start) / 20, 1)) / peak;
    const double a = paint_snap(
        &view->painter, middle - plot.h / 2 * axis_height(axis, clamp(highest * gain, -1, 1)));
    const double b = paint_snap(
        &view->painter, middle - plot.h / 2 * axis_height(axis, clamp(lowest * gain, -1, 1)));
    cairo_rectangle(cr, x, fmin(a, b), 1 / scale, fmax(fabs(b - a), 1 / scale));
  }
  cairo_fill(cr);
}

/// How fast a file falls with that reverb time, in dB a second. For none it is the file's own rate.
static double fall_of(const Picture *picture, unsigned layer, const PinfoldShaping *timing) {
  const float *decay_db = picture->layers[layer].original_decay_db;
  if (timing->reverb_time_ms > 0)
    return 60000 / timing->reverb_time_ms;
  int points = 1;
  for (int i = 0; i < CURVE_POINTS; i++)
    points += decay_db[i] < -5 && decay_db[i] > -35;
  return 30.0 * CURVE_POINTS * picture->rate / points /
         (double)picture->waves[layer][WAVE_ORIGINAL].frames;
}

static double signed_peak(const View *view, unsigned layer) {
  const Wave *waves = view->picture.waves[layer];
  const bool inverted = layer_control(&view->model.sound.live, layer, PINFOLD_LAYER_INVERT) > 0;
  return fmaxf(waves[WAVE_ORIGINAL].peak, waves[WAVE_TIMED].peak) * (inverted ? -1.0F : 1.0F);
}

/// Each layer fills the height, so that their phases can be compared. The axis is the chosen one's.
static void paint_layer(View *view, const Timeline *chosen, unsigned layer, double opacity) {
  const Picture *picture = &view->picture;
  const Sound *sound = &view->model.sound;
  const PinfoldShaping timing = shaping_timing(&sound->controls.shaping);
  Timeline own = timeline_of(picture, layer, &sound->controls.shaping);
  if (view->axis.is_room) // Until the wave has the new reverb time.
    own.fall +=
        fall_of(picture, layer, &timing) - fall_of(picture, layer, &picture->layers[layer].timing);
  const double later = (layer_control(&sound->live, layer, PINFOLD_LAYER_DELAY) -
                        layer_control(&sound->live, view->layer, PINFOLD_LAYER_DELAY)) /
                       1000.0;
  const double shift = chosen->zero - own.zero + later * own.speed;
  const bool heard =
      view->model.values[PORT_ENABLED] > 0 && layer_is_heard(&sound->sources, &sound->live, layer);
  if (!heard && layer != view->layer)
    return;
  const Colour colour = heard ? layer_colour(layer) : COLOUR_FAINT;
  const Box plot = view->axis.plot;
  paint_gradient(&view->painter, (Box){plot.x, plot.y, plot.w, plot.h / 2},
                 faded(colour, 0.6 * opacity), faded(colour, opacity));
  cairo_pattern_set_extend(cairo_get_source(view->painter.cr), CAIRO_EXTEND_REFLECT);
  fill_wave(view, &picture->waves[layer][WAVE_TIMED], &own, shift, signed_peak(view, layer));
}

static void paint_waves(View *view, const Timeline *line) {
  const Picture *picture = &view->picture;
  paint_colour(&view->painter, COLOUR_GHOST);
  const Wave *file = &picture->waves[view->layer][WAVE_ORIGINAL];
  const double whole = (double)file->frames / picture->rate;
  fill_wave(view, file, &(Timeline){.whole = whole, .end = whole}, 0,
            signed_peak(view, view->layer));
  double opacity = 1;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if (layer != view->layer && picture->layers[layer].loaded) {
      paint_layer(view, line, layer, 0.8);
      opacity = 0.75;
    }
  paint_layer(view, line, view->layer, opacity);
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
  const Colour colour = picture_change(picture, &view->model.sound) ? COLOUR_FAINT : COLOUR_TEXT;
  figure_paint(view, &heading, "Length",
               text_from_quantity((double)picture->analysis.length * to_ms + predelay, "ms").text,
               colour);
  figure_paint(
      view, &heading, "Peak at",
      text_from_quantity((double)picture->analysis.peak_position * to_ms + predelay, "ms").text,
      colour);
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
  if (turned || (!handles_in_hand(view) && axis->zoomed_for != line.extent))
    zoom_show_all(axis, &line);

  axis->is_room = picture_is_room(&view->picture);
  if (axis->zoomed_for == 0 && !axis->is_room && !axis->all_wanted && !handles_in_hand(view))
    zoom_to_attack(view, &line);
  paint_level_rules(view, -12);
  paint_level_rules(view, axis->is_room ? -36 : -3);
  ruler_paint(&view->painter, plot, (axis->left - line.zero) / line.speed,
              (axis->right - line.zero) / line.speed);
  view_spot(view, (Spot){"waveform", &zooming, 0, plot}, NULL);
  paint_waves(view, &line);
  paint_heading(view, heading);
  handles_paint(view, &line);
}
