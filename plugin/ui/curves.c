// SPDX-License-Identifier: ISC
#include "curves.h"

#include "graph.h"
#include "tone_handles.h"
#include "widgets.h"

enum { RESPONSE_SPAN_DB = 48, RESPONSE_STEP_DB = 6 };

static const Gesture reading = {.tracks = true};

static Graph paint_graph(View *view, Box inside, double top_db, double span_db, double step_db) {
  cut_left(&inside, 26);
  cut_bottom(&inside, 18);
  cut_top(&inside, 4);
  cut_right(&inside, 4);
  const Graph graph = {inside, top_db, top_db - span_db};
  for (int rule = (int)floor(top_db / step_db); rule * step_db >= graph.bottom_db; rule--) {
    const double level = rule * step_db;
    level_rule_paint(&view->painter, inside, y_of(&graph, level), level);
  }
  return graph;
}

/// The part of the plot's width that a curve takes.
typedef struct {
  double from, to;
} Reach;

static const Reach whole_width = {0, 1};

static void trace(Painter *painter, const Graph *graph, const float *levels_db, Reach reach) {
  const Box plot = graph->plot;
  cairo_new_path(painter->cr);
  cairo_move_to(painter->cr, plot.x, y_of(graph, levels_db[0]));
  for (int i = 0; i < CURVE_POINTS; i++)
    cairo_line_to(painter->cr,
                  plot.x + plot.w * (reach.from + (reach.to - reach.from) * i / (CURVE_POINTS - 1)),
                  y_of(graph, levels_db[i]));
}

static void paint_line(Painter *painter, const Graph *graph, const float *levels_db, Reach reach,
                       double width, Colour colour) {
  paint_clip(painter, (Box){graph->plot.x, graph->plot.y - 2, graph->plot.w, graph->plot.h + 2});
  trace(painter, graph, levels_db, reach);
  paint_stroke(painter, width, colour);
  paint_unclip(painter);
}

static void paint_sounding(Painter *painter, const Graph *graph, const float *levels_db,
                           Reach reach, Colour colour) {
  const Box plot = graph->plot;
  paint_clip(painter, plot);
  trace(painter, graph, levels_db, reach);
  cairo_line_to(painter->cr, plot.x + plot.w * reach.to, plot.y + 2 * plot.h);
  cairo_line_to(painter->cr, plot.x, plot.y + 2 * plot.h);
  paint_gradient(painter, plot, faded(colour, 0.2), faded(colour, 0.02));
  cairo_fill(painter->cr);
  paint_unclip(painter);
  paint_line(painter, graph, levels_db, reach, 1.75, colour);
}

/// Marks the point under the pointer and returns its index, or -1 where there is none.
static int paint_cursor(View *view, const char *name, const Graph *graph, const float *levels_db,
                        Reach reach) {
  const Box plot = graph->plot;
  const double along = ((view->x - plot.x) / plot.w - reach.from) / (reach.to - reach.from);
  if (!view_spot(view, (Spot){name, &reading, 0, plot}, NULL) || along < 0 || along > 1)
    return -1;
  const int point = (int)lround(along * (CURVE_POINTS - 1));
  paint_box(&view->painter, (Box){view->x, plot.y, 1, plot.h}, 0, faded(COLOUR_TEXT, 0.25));
  paint_dot(&view->painter, view->x + 0.5,
            clamp(y_of(graph, levels_db[point]), plot.y, plot.y + plot.h), 3, COLOUR_TEXT);
  return point;
}

static unsigned count_loaded(const Picture *picture) {
  unsigned count = 0;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    count += picture->layers[layer].loaded;
  return count;
}

/// A blend is white, and a layer by itself has its own colour.
static Colour sounding_colour(const View *view) {
  unsigned layer = 0;
  while (layer < LAYERS - 1 && !view->picture.layers[layer].loaded)
    layer++;
  return view->model.values[PORT_ENABLED] == 0 ? COLOUR_FAINT
         : count_loaded(&view->picture) > 1    ? COLOUR_TEXT
                                               : layer_colour(layer);
}

void decay_paint(View *view, Box box) {
  const Picture *picture = &view->picture;
  const LayerPicture *layer = &picture->layers[view->layer];
  Box heading;
  const Graph graph = paint_graph(view, panel_paint(view, box, "Decay", &heading), 0, 80, 20);
  const double predelay = view->model.sound.controls.shaping.predelay_ms / 1000.0;
  const size_t frames = layer->loaded ? picture->waves[view->layer][WAVE_ORIGINAL].frames : 0;
  const double original = (double)frames / picture->rate,
               length = (double)picture->frames / picture->rate;
  const double seconds = predelay + fmax(original, length);
  const Reach reach = {predelay / seconds, (predelay + length) / seconds};
  ruler_paint(&view->painter, graph.plot, 0, seconds);
  if (layer->loaded)
    paint_line(&view->painter, &graph, layer->original_decay_db,
               (Reach){reach.from, (predelay + original) / seconds}, 1.25, COLOUR_FAINT);
  paint_sounding(&view->painter, &graph, picture->decay_db, reach, sounding_colour(view));
  const int point = paint_cursor(view, "decay curve", &graph, picture->decay_db, reach);
  if (point >= 0)
    figure_paint(view, &heading,
                 text_from_quantity(1000 * (predelay + length * point / CURVE_POINTS), "ms").text,
                 text_from_quantity(picture->decay_db[point], "dB").text, COLOUR_TEXT);
  else if (picture->analysis.decay_seconds > 0)
    figure_paint(view, &heading, "RT60",
                 text_from_quantity(1000.0 * picture->analysis.decay_seconds, "ms").text,
                 picture_change(picture, &view->model.sound) ? COLOUR_FAINT : COLOUR_TEXT);
}

static void paint_frequencies(Painter *painter, Box plot, double high_hz) {
  for (int decade = 10; decade <= 10000; decade *= 10) {
    for (int digit = 1; digit < 10; digit++) {
      const int hz = digit * decade;
      const double along = log(hz / (double)RESPONSE_LOW_HZ) / log(high_hz / RESPONSE_LOW_HZ);
      if (along < 0 || along > 1)
        continue;
      const double x = plot.x + plot.w * along;
      const bool named = digit == 1 || digit == 2 || digit == 5;
      paint_box(painter, (Box){x, plot.y, 1, plot.h}, 0, faded(COLOUR_RULE, named ? 1 : 0.45));
      if (digit == 1 || (named && plot.w > 330))
        paint_text(painter, box_around(x, plot.y + plot.h + 10, 40, 14), FONT_TINY, ALIGN_CENTRE,
                   COLOUR_FAINT, (hz < 1000 ? words("%d", hz) : words("%dk", hz / 1000)).text);
    }
  }
}

/// A layer's curve, at the level that it is given.
static void layer_curve(const View *view, unsigned layer, int which,
                        float levels_db[CURVE_POINTS]) {
  const LayerPicture *own = &view->picture.layers[layer];
  const Sound *sound = &view->model.sound;
  const float gain_db = own->normalising_db + sound->controls.shaping.gain_db +
                        layer_control(&sound->live, layer, PINFOLD_LAYER_GAIN);
  for (int i = 0; i < CURVE_POINTS; i++)
    levels_db[i] = own->response_db[which][i] + gain_db;
}

static double highest_of(const float levels_db[CURVE_POINTS]) {
  float highest = PINFOLD_SILENCE_DB;
  for (int i = 0; i < CURVE_POINTS; i++)
    highest = fmaxf(highest, levels_db[i]);
  return highest;
}

/// Behind a blend are its layers, and behind one layer is its file in grey. Returns their number.
static unsigned curves_behind(const View *view, float curves[LAYERS][CURVE_POINTS],
                              Colour colours[LAYERS]) {
  const Sound *sound = &view->model.sound;
  const bool blended = count_loaded(&view->picture) > 1;
  unsigned count = 0;
  for (unsigned layer = 0; view->picture.loaded && layer < LAYERS; layer++) {
    if (!view->picture.layers[layer].loaded ||
        (blended && !layer_is_heard(&sound->sources, &sound->live, layer)))
      continue;
    layer_curve(view, layer, blended ? RESPONSE_FORMED : RESPONSE_ORIGINAL, curves[count]);
    colours[count++] = blended ? faded(layer_colour(layer), 0.75) : COLOUR_FAINT;
  }
  return count;
}

static void paint_response_figures(View *view, Box heading, const float *levels_db, int point) {
  const Picture *picture = &view->picture;
  const PinfoldAnalysis *analysis = &picture->analysis;
  const Sound *sound = &view->model.sound;
  const float gain_db = sound->controls.shaping.gain_db;
  const Colour colour = picture_change(picture, sound) ? COLOUR_FAINT : COLOUR_TEXT;
  if (point >= 0) {
    figure_paint(view, &heading, text_from_quantity(picture->hz[point], "Hz").text,
                 text_from_quantity(levels_db[point], "dB").text, COLOUR_TEXT);
  } else if (analysis->peak > 0) {
    figure_paint(view, &heading, "Peak gain",
                 text_from_quantity(analysis->peak_gain_db + gain_db, "dB").text, colour);
  }
}

void response_paint(View *view, Box box, bool can_grow) {
  const Picture *picture = &view->picture;
  float levels[CURVE_POINTS] = {0}, behind[LAYERS][CURVE_POINTS];
  Colour colours[LAYERS];
  const unsigned count = curves_behind(view, behind, colours);
  if (picture->loaded)
    picture_response(picture, &view->model.sound, levels);
  double highest = fmax(highest_of(levels), -100);
  for (unsigned i = 0; i < count; i++)
    highest = fmax(highest, highest_of(behind[i]));
  // The scale moves only when it must, so that a change of level shows as one.
  const double room = view->response_top_db - highest;
  if (!tone_handles_in_hand(view) && (room < 1 || room > 3 * RESPONSE_STEP_DB))
    view->response_top_db = RESPONSE_STEP_DB * ceil(highest / RESPONSE_STEP_DB + 0.8);
  Box heading;
  Box inside = display_paint(view, box, "Frequency response", can_grow, &heading);
  cut_right(&inside, picture->loaded ? TONE_SCALE_WIDTH : 0);
  const Graph graph = paint_graph(view, inside, view->response_top_db, RESPONSE_SPAN_DB, 12);
  const double high_hz = picture->loaded ? response_high_hz(picture->rate) : RESPONSE_HIGH_HZ;
  paint_frequencies(&view->painter, graph.plot, high_hz);
  if (!picture->loaded)
    return;
  for (unsigned i = 0; i < count; i++)
    paint_line(&view->painter, &graph, behind[i], whole_width, 1.1, colours[i]);
  paint_sounding(&view->painter, &graph, levels, whole_width, sounding_colour(view));
  paint_response_figures(view, heading, levels,
                         paint_cursor(view, "response curve", &graph, levels, whole_width));
  tone_handles_paint(view, &(Graph){graph.plot, RESPONSE_SPAN_DB / 2.0, -RESPONSE_SPAN_DB / 2.0});
}
