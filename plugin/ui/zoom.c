// SPDX-License-Identifier: ISC
#include "zoom.h"

enum { FEWEST_POINTS_SHOWN = 48, ATTACK_DB = -15 };

#define SHORTEST_ATTACK_SECONDS 0.005

void zoom_show_all(TimeAxis *axis, const Timeline *line) {
  const double first = fmin(0, line->zero), last = fmax(line->extent, line->zero);
  axis->left = line->speed > 0 ? first : last;
  axis->right = line->speed > 0 ? last : first;
  axis->zoomed_for = 0;
}

/// Shows `span` seconds from `left`, as far as there is anything to show.
static void show(View *view, double left, double span) {
  TimeAxis *axis = &view->axis;
  const Timeline line =
      timeline_of(&view->picture, view->layer, &view->model.sound.controls.shaping);
  zoom_show_all(axis, &line);
  const double all = axis->right - axis->left;
  if (span / all >= 1)
    return;
  axis->left += all * clamp((left - axis->left) / all, 0, 1 - span / all);
  axis->right = axis->left + span;
  axis->zoomed_for = line.extent;
}

void zoom_to_attack(View *view, const Timeline *line) {
  const Picture *picture = &view->picture;
  double seconds = SHORTEST_ATTACK_SECONDS;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    int loud = 1;
    for (int i = 0; i < CURVE_POINTS; i++)
      loud += picture->layers[layer].original_decay_db[i] > ATTACK_DB;
    const double whole = (double)picture->waves[layer][WAVE_ORIGINAL].frames / picture->rate;
    if (picture->layers[layer].loaded)
      seconds = fmax(seconds, 2 * whole * loud / CURVE_POINTS);
  }
  if (seconds < line->extent / 3 && line->speed > 0 && line->start < seconds / 2)
    show(view, 0, seconds);
}

void zoom_by_wheel(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  const TimeAxis *axis = &view->axis;
  const Picture *picture = &view->picture;
  const Wave *wave = &picture->waves[view->layer][WAVE_TIMED];
  const double point = (double)wave->frames / (double)wave->points / picture->rate;
  const double span = axis->right - axis->left;
  const double factor = fmax(pow(1.5, -event->steps), FEWEST_POINTS_SHOWN * point / fabs(span));
  // Near the left edge it keeps that edge in sight, as the first milliseconds matter most.
  const double along = fmax((event->x - axis->plot.x) / axis->plot.w - 0.05, 0) / 0.95;
  show(view, axis->left + along * span * (1 - factor), span * factor);
  view->axis.all_wanted = axis->zoomed_for == 0;
}

static void pan(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)spot, (void)event, (void)down;
  const TimeAxis *axis = &view->axis;
  if (axis->zoomed_for > 0)
    show(view, axis->left - right * axis_pitch(axis), axis->right - axis->left);
}

static void zoom_out(View *view, const Spot *spot) {
  (void)spot;
  view->axis.zoomed_for = 0;
  view->axis.all_wanted = true;
}

const Gesture zooming = {.double_click = zoom_out, .drag = pan, .wheel = zoom_by_wheel};
const Gesture showing_all = {POINTER_HAND, .click = zoom_out};
