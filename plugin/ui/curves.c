// SPDX-License-Identifier: ISC
#include "curves.h"

#include "widgets.h"

static const Gesture reading = {.tracks = true};

typedef struct {
  Box plot;
  double top_db, bottom_db;
} Graph;

static double y_of(const Graph *graph, double level_db) {
  const double down = (graph->top_db - level_db) / (graph->top_db - graph->bottom_db);
  return graph->plot.y + graph->plot.h * clamp(down, -0.1, 1.1);
}

static Graph paint_graph(View *view, Box inside, double top_db, double span_db, double step_db) {
  cut_left(&inside, 26);
  cut_bottom(&inside, 18);
  cut_top(&inside, 4);
  cut_right(&inside, 4);
  const Graph graph = {inside, top_db, top_db - span_db};
  for (int rule = 0; rule * step_db <= span_db; rule++) {
    const double level = top_db - rule * step_db;
    level_rule_paint(&view->painter, inside, y_of(&graph, level), level);
  }
  return graph;
}

/// `share` is how much of the width the points take.
static void trace(Painter *painter, const Graph *graph, const float *levels_db, double share) {
  cairo_new_path(painter->cr);
  for (int i = 0; i < CURVE_POINTS; i++)
    cairo_line_to(painter->cr, graph->plot.x + graph->plot.w * share * i / (CURVE_POINTS - 1),
                  y_of(graph, levels_db[i]));
}

static void paint_curves(Painter *painter, const Graph *graph, const float *original,
                         double original_share, const float *shaped, double shaped_share) {
  const Box plot = graph->plot;
  paint_clip(painter, (Box){plot.x, plot.y - 2, plot.w, plot.h + 2});
  trace(painter, graph, original, original_share);
  paint_stroke(painter, 1.25, faded(COLOUR_FAINT, 0.7));
  trace(painter, graph, shaped, shaped_share);
  cairo_line_to(painter->cr, plot.x + plot.w * shaped_share, plot.y + 2 * plot.h);
  cairo_line_to(painter->cr, plot.x, plot.y + 2 * plot.h);
  paint_gradient(painter, plot, faded(COLOUR_ACCENT, 0.22), faded(COLOUR_ACCENT, 0.02));
  cairo_fill(painter->cr);
  trace(painter, graph, shaped, shaped_share);
  paint_stroke(painter, 1.5, COLOUR_ACCENT);
  paint_unclip(painter);
}

/// Marks the point under the pointer and returns its index, or -1 where there is none.
static int paint_cursor(View *view, const char *name, const Graph *graph, const float *levels_db,
                        double share) {
  const Box plot = graph->plot;
  const double along = (view->x - plot.x) / (plot.w * share);
  if (!view_spot(view, (Spot){name, &reading, 0, plot}, NULL) || along < 0 || along > 1)
    return -1;
  const int point = (int)lround(along * (CURVE_POINTS - 1));
  paint_box(&view->painter, (Box){view->x, plot.y, 1, plot.h}, 0, faded(COLOUR_TEXT, 0.25));
  paint_dot(&view->painter, view->x + 0.5,
            clamp(y_of(graph, levels_db[point]), plot.y, plot.y + plot.h), 3, COLOUR_TEXT);
  return point;
}

void decay_paint(View *view, Box box) {
  const Picture *picture = &view->picture;
  Box heading;
  const Graph graph = paint_graph(view, panel_paint(view, box, "Decay", &heading), 0, 80, 20);
  if (!picture->loaded)
    return;
  const double original = (double)picture->original.frames / picture->rate;
  const double shaped = (double)picture->shaped.frames / picture->rate;
  const double seconds = fmax(original, shaped);
  const float *levels = picture->shaped.decay_db;
  ruler_paint(&view->painter, graph.plot, 0, seconds);
  paint_curves(&view->painter, &graph, picture->original.decay_db, original / seconds, levels,
               shaped / seconds);
  const int point = paint_cursor(view, "decay curve", &graph, levels, shaped / seconds);
  if (point >= 0)
    figure_paint(view, &heading,
                 text_from_quantity(1000 * shaped * point / CURVE_POINTS, "ms").text,
                 text_from_quantity(levels[point], "dB").text, COLOUR_TEXT);
  else if (picture->analysis.decay_seconds > 0)
    figure_paint(view, &heading, "RT60",
                 text_from_quantity(1000.0 * picture->analysis.decay_seconds, "ms").text,
                 COLOUR_TEXT);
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
      if (named)
        paint_text(painter, box_around(x, plot.y + plot.h + 10, 40, 14), FONT_TINY, ALIGN_CENTRE,
                   COLOUR_FAINT, (hz < 1000 ? words("%d", hz) : words("%dk", hz / 1000)).text);
    }
  }
}

void response_paint(View *view, Box box) {
  const Picture *picture = &view->picture;
  const float *levels = picture->shaped.response_db;
  double highest = picture->loaded ? -60 : 0;
  for (int i = 0; picture->loaded && i < CURVE_POINTS; i++)
    highest = fmax(highest, levels[i]);
  Box heading;
  const Graph graph = paint_graph(view, panel_paint(view, box, "Frequency response", &heading),
                                  12 * ceil((highest + 1) / 12), 48, 12);
  const double high_hz = picture->loaded ? picture->response_high_hz : RESPONSE_HIGH_HZ;
  paint_frequencies(&view->painter, graph.plot, high_hz);
  if (!picture->loaded)
    return;
  paint_curves(&view->painter, &graph, picture->original.response_db, 1, levels, 1);
  const int point = paint_cursor(view, "response curve", &graph, levels, 1);
  const PinfoldAnalysis *analysis = &picture->analysis;
  if (point >= 0) {
    const double hz =
        RESPONSE_LOW_HZ * pow(high_hz / RESPONSE_LOW_HZ, point / (CURVE_POINTS - 1.0));
    figure_paint(view, &heading, text_from_quantity(hz, "Hz").text,
                 text_from_quantity(levels[point], "dB").text, COLOUR_TEXT);
  } else if (analysis->peak > 0) {
    figure_paint(view, &heading, "Peak gain", text_from_quantity(analysis->peak_gain_db, "dB").text,
                 COLOUR_TEXT);
    figure_paint(view, &heading, "Level", text_from_quantity(analysis->level_db, "dB").text,
                 COLOUR_TEXT);
  }
}
