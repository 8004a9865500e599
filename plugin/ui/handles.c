// SPDX-License-Identifier: ISC
#include "handles.h"

#include "controls.h"
#include "taper.h"
#include "widgets.h"
#include "zoom.h"

Timeline handles_timeline(const View *view) {
  return timeline_of(&view->picture, view->layer, &view->model.sound.controls.shaping);
}

static double place_of(const Timeline *line, PortId id) {
  return id == PORT_START     ? line->start
         : id == PORT_LENGTH  ? line->end
         : id == PORT_FADE_IN ? line->start + line->fade_in
                              : line->end - line->fade_out;
}

static void touch(View *view, PortId id, bool held) {
  model_touch(&view->model, id, held);
  if (id == PORT_START)
    model_touch(&view->model, PORT_LENGTH, held);
}

static void grasp(View *view, const Spot *spot, const Event *event) {
  (void)event;
  const Timeline line = handles_timeline(view);
  view->axis.held = place_of(&line, (PortId)spot->id);
  view->axis.end_when_held = line.end;
  touch(view, (PortId)spot->id, true);
}

static void set_seconds(View *view, PortId id, double seconds) {
  model_move(&view->model, id, (float)(round(seconds * 1e5) / 100));
}

static void drag(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)down;
  TimeAxis *axis = &view->axis;
  if (!view->picture.layers[view->layer].loaded)
    return;
  const Timeline line = handles_timeline(view);
  const double least = fmax(fabs(axis_pitch(axis)), 1e-4);
  axis->held += right * axis_pitch(axis) * event_gearing(event);
  const double at = axis->held, kept = line.end - line.start;
  if (spot->id == PORT_START) {
    set_seconds(view, PORT_START, fmin(at, axis->end_when_held - least) - line.trimmed);
    if (view->model.values[PORT_LENGTH] > 0) // The other end stays where it is.
      set_seconds(view, PORT_LENGTH,
                  fmax(axis->end_when_held - handles_timeline(view).start, least));
  } else if (spot->id == PORT_LENGTH) {
    set_seconds(view, PORT_LENGTH, at >= line.whole ? 0 : fmax(at - line.start, least));
  } else {
    const double fade = spot->id == PORT_FADE_IN ? at - line.start : line.end - at;
    set_seconds(view, (PortId)spot->id, fmin(fade, kept));
  }
}

static void release(View *view, const Spot *spot) {
  touch(view, (PortId)spot->id, false);
}

static const Gesture sliding = {POINTER_SIDEWAYS, .press = grasp,     .double_click = control_reset,
                                .drag = drag,     .release = release, .wheel = zoom_by_wheel};

bool handles_in_hand(const View *view) {
  return view->pressed.gesture == &sliding;
}

static void paint_tag(View *view, PortId id, double x, double y) {
  tag_paint(
      &view->painter, view->axis.plot, x, y,
      words("%s  %s", port_info(id).name, control_text(id, view->model.values[id]).text).text);
}

static bool in_sight(const TimeAxis *axis, double x) {
  return x > axis->plot.x - 1 && x < axis->plot.x + axis->plot.w + 1;
}

static void paint_edge(View *view, const Timeline *line, PortId id) {
  Painter *painter = &view->painter;
  const Box plot = view->axis.plot;
  const double x = axis_x(&view->axis, place_of(line, id));
  if (!in_sight(&view->axis, x))
    return;
  const bool faces_right = (id == PORT_START) == (line->speed > 0);
  const Box reach = {x - (faces_right ? 5 : 11), plot.y, 16, plot.h};
  const bool hot = view_spot(
      view, (Spot){id == PORT_START ? "start handle" : "length handle", &sliding, (int)id, reach},
      NULL);
  const Box grip = {faces_right ? x - 1 : x - 9, plot.y + plot.h - 22, 10, 22};
  paint_box(painter, (Box){faces_right ? x - 1 : x, plot.y, 1, plot.h}, 0,
            faded(COLOUR_HANDLE, hot ? 1 : 0.55));
  paint_box(painter, grip, 3, hot ? COLOUR_TEXT : COLOUR_HANDLE);
  for (int groove = 3; groove <= 6; groove += 3)
    paint_box(painter, (Box){grip.x + groove, grip.y + 7, 1, 8}, 0, faded(COLOUR_WELL, 0.6));
  if (hot)
    paint_tag(view, id, x, grip.y + grip.h / 2);
}

static void paint_fade_handle(View *view, const Timeline *line, PortId id) {
  const double x = axis_x(&view->axis, place_of(line, id)), y = view->axis.plot.y;
  if (!in_sight(&view->axis, x))
    return;
  const char *name = id == PORT_FADE_IN ? "fade in handle" : "fade out handle";
  const bool hot = view_spot(view, (Spot){name, &sliding, (int)id, box_around(x, y, 20, 20)}, NULL);
  paint_dot(&view->painter, x, y, 5.5, hot ? COLOUR_TEXT : COLOUR_HANDLE);
  paint_dot(&view->painter, x, y, 3.5, hot ? COLOUR_TEXT : COLOUR_PANEL);
  if (hot)
    paint_tag(view, id, x, y + 12);
}

/// The outline of both fades, on the waveform's scale.
static void paint_fades(View *view, const Timeline *line) {
  const TimeAxis *axis = &view->axis;
  const Box plot = axis->plot;
  const double a = axis_x(axis, line->start), b = axis_x(axis, line->end);
  const double from = fmax(fmin(a, b), plot.x), to = fmin(fmax(a, b), plot.x + plot.w);
  cairo_new_path(view->painter.cr);
  for (int i = 0; from + i < to + 1; i++) {
    const double x = fmin(from + i, to);
    const double at = axis->left + (x - plot.x) * axis_pitch(axis);
    const double gain = timeline_fades(line, at);
    cairo_line_to(view->painter.cr, x, plot.y + 0.5 + plot.h / 2 * (1 - axis_height(axis, gain)));
  }
  paint_stroke(&view->painter, 1, faded(COLOUR_HANDLE, 0.55));
}

void handles_paint(View *view, const Timeline *line) {
  paint_fades(view, line);
  paint_edge(view, line, PORT_START);
  paint_edge(view, line, PORT_LENGTH);
  paint_fade_handle(view, line, PORT_FADE_IN);
  paint_fade_handle(view, line, PORT_FADE_OUT);
}
