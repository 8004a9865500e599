// SPDX-License-Identifier: ISC
#include "tone_handles.h"

#include "controls.h"
#include "taper.h"
#include "widgets.h"

const char *band_sign(unsigned band) {
  return (const char *[PINFOLD_BANDS]){"L", "1", "2", "3", "H"}[band];
}

const char *band_name(unsigned band) {
  return (const char *[PINFOLD_BANDS]){"Low shelf", "Bell 1", "Bell 2", "Bell 3",
                                       "High shelf"}[band];
}

static double octaves_shown(const View *view) {
  return log2f(view->picture.hz[CURVE_POINTS - 1] / RESPONSE_LOW_HZ);
}

static double x_of(const View *view, double hz) {
  const Box plot = view->tone.plot;
  return plot.x + plot.w * clamp(log2(hz / RESPONSE_LOW_HZ) / octaves_shown(view), 0, 1);
}

/// To three figures.
static float hz_at(const View *view, double x) {
  const Box plot = view->tone.plot;
  const double hz =
      RESPONSE_LOW_HZ * exp2(octaves_shown(view) * clamp((x - plot.x) / plot.w, 0, 1));
  const double quantum = pow(10, floor(log10(hz)) - 2);
  return (float)(quantum * round(hz / quantum));
}

static PortId port_of(const Spot *spot, PinfoldBandControl control) {
  return PORT_OF_BAND((unsigned)spot->id, control);
}

static void hold(View *view, const Spot *spot) {
  view->held_x = spot->box.x + spot->box.w / 2;
  view->held_y = spot->box.y + spot->box.h / 2;
}

static void touch_band(View *view, const Spot *spot, bool held) {
  model_touch(&view->model, port_of(spot, PINFOLD_BAND_HZ), held);
  model_touch(&view->model, port_of(spot, PINFOLD_BAND_GAIN), held);
}

static void grasp_band(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view->band = (unsigned)spot->id;
  hold(view, spot);
  touch_band(view, spot, true);
}

static void drag_band(View *view, const Spot *spot, const Event *event, double right, double down) {
  view->held_x += right * event_gearing(event);
  view->held_y += down * event_gearing(event);
  if (right != 0)
    model_move(&view->model, port_of(spot, PINFOLD_BAND_HZ), hz_at(view, view->held_x));
  if (down != 0)
    model_move(&view->model, port_of(spot, PINFOLD_BAND_GAIN),
               (float)(round(10 * level_at(&view->tone, view->held_y)) / 10) + 0.0F);
}

static void release_band(View *view, const Spot *spot) {
  touch_band(view, spot, false);
}

static void flatten(View *view, const Spot *spot) {
  model_set(&view->model, port_of(spot, PINFOLD_BAND_GAIN), 0);
}

static void narrow(View *view, const Spot *spot, const Event *event) {
  const PortId id = port_of(spot, PINFOLD_BAND_Q);
  view->band = (unsigned)spot->id;
  model_set(&view->model, id,
            control_step(id, view->model.values[id], 3 * event->steps, event_is_fine(event)));
}

static void grasp_cut(View *view, const Spot *spot, const Event *event) {
  (void)event;
  hold(view, spot);
  model_touch(&view->model, (PortId)spot->id, true);
}

/// At its own edge of the plot a cut is off.
static void drag_cut(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)down;
  const Box plot = view->tone.plot;
  const double x = view->held_x += right * event_gearing(event);
  const bool off = spot->id == PORT_LOW_CUT ? x <= plot.x : x >= plot.x + plot.w;
  model_move(&view->model, (PortId)spot->id, off ? 0 : hz_at(view, x));
}

static void release_cut(View *view, const Spot *spot) {
  model_touch(&view->model, (PortId)spot->id, false);
}

static const Gesture moving = {
    POINTER_HAND,      .pointer_only = true,    .press = grasp_band, .double_click = flatten,
    .drag = drag_band, .release = release_band, .wheel = narrow};
static const Gesture cutting = {POINTER_SIDEWAYS, .press = grasp_cut, .double_click = control_reset,
                                .drag = drag_cut, .release = release_cut};

bool tone_handles_in_hand(const View *view) {
  return view->pressed.gesture == &moving || view->pressed.gesture == &cutting;
}

static void paint_tone(View *view) {
  const Sound *sound = &view->model.sound;
  const Box plot = view->tone.plot;
  float gains_db[CURVE_POINTS];
  pinfold_tone_curve(&sound->controls.shaping, &sound->live, view->picture.rate, view->picture.hz,
                     CURVE_POINTS, gains_db);
  paint_clip(&view->painter, plot);
  for (int i = 0; i < CURVE_POINTS; i++)
    cairo_line_to(view->painter.cr, plot.x + plot.w * i / (CURVE_POINTS - 1),
                  y_of(&view->tone, gains_db[i]));
  paint_stroke(&view->painter, 1, faded(COLOUR_HANDLE, tone_handles_in_hand(view) ? 0.9 : 0.5));
  paint_unclip(&view->painter);
  for (int level_db = -12; level_db <= 12; level_db += 12)
    paint_text(
        &view->painter,
        (Box){plot.x + plot.w + 6, y_of(&view->tone, level_db) - 7, TONE_SCALE_WIDTH + 8, 14},
        FONT_TINY, ALIGN_LEFT, faded(COLOUR_HANDLE, 0.75),
        words("%s%s", level_db > 0 ? "+" : "", text_from_quantity(level_db, "").text).text);
}

/// Each of the next two writes the tag of a handle that is in hand or under the pointer.
typedef struct {
  Words text;
  double x, y;
} Tag;

static void paint_cut(View *view, PortId id, Tag *tag) {
  const Box plot = view->tone.plot;
  const float hz = view->model.values[id];
  const double x = hz > 0 ? x_of(view, hz) : id == PORT_LOW_CUT ? plot.x : plot.x + plot.w;
  const double y = y_of(&view->tone, 0) + 22; // Clear of a band that is level.
  const char *name = id == PORT_LOW_CUT ? "low cut handle" : "high cut handle";
  const bool hot = view_spot(view, (Spot){name, &cutting, (int)id, box_around(x, y, 14, 26)}, NULL);
  paint_box(&view->painter, box_around(x, y, 5, 18), 2.5,
            hot ? COLOUR_TEXT : faded(COLOUR_HANDLE, hz > 0 ? 1 : 0.6));
  if (hot)
    *tag = (Tag){words("%s  %s", port_info(id).name, control_text(id, hz).text), x, y - 22};
}

static void paint_band(View *view, unsigned band, Tag *tag) {
  Painter *painter = &view->painter;
  PortId ids[3];
  Words texts[3];
  for (PinfoldBandControl control = 0; control < 3; control++) {
    ids[control] = PORT_OF_BAND(band, control);
    texts[control] = control_text(ids[control], view->model.values[ids[control]]);
  }
  const float gain_db = view->model.values[ids[PINFOLD_BAND_GAIN]];
  const double x = x_of(view, view->model.values[ids[PINFOLD_BAND_HZ]]),
               y = y_of(&view->tone, gain_db);
  const Box box = box_around(x, y, 20, 20);
  const bool hot = view_spot(view, (Spot){"band handle", &moving, (int)band, box},
                             "Drag it. The wheel sets its width, and a double click levels it.");
  const bool full = hot || gain_db != 0;
  if (band == view->band)
    paint_dot(painter, x, y, 11, faded(COLOUR_HANDLE, 0.22));
  paint_dot(painter, x, y, 7.5, hot ? COLOUR_TEXT : COLOUR_HANDLE);
  if (!full)
    paint_dot(painter, x, y, 6.25, COLOUR_PANEL);
  paint_text(painter, box, FONT_TINY, ALIGN_CENTRE, full ? COLOUR_WELL : COLOUR_HANDLE,
             band_sign(band));
  if (hot)
    *tag = (Tag){words("%s   %s   Q %s", texts[0].text, texts[1].text, texts[2].text), x, y - 22};
}

void tone_handles_paint(View *view, const Graph *graph) {
  Tag tag = {0};
  view->tone = *graph;
  paint_tone(view);
  paint_cut(view, PORT_LOW_CUT, &tag);
  paint_cut(view, PORT_HIGH_CUT, &tag);
  for (unsigned i = 1; i <= PINFOLD_BANDS; i++) // The chosen one lies on top.
    paint_band(view, (view->band + i) % PINFOLD_BANDS, &tag);
  if (*tag.text.text)
    tag_paint(&view->painter, graph->plot, tag.x, tag.y, tag.text.text);
}
