// SPDX-License-Identifier: ISC
// A plot with levels down its side.
#ifndef PINFOLD_UI_GRAPH_H
#define PINFOLD_UI_GRAPH_H

#include "box.h"

typedef struct {
  Box plot;
  double top_db, bottom_db;
} Graph;

/// A level that is off the plot lands just outside it.
static inline double y_of(const Graph *graph, double level_db) {
  const double down = (graph->top_db - level_db) / (graph->top_db - graph->bottom_db);
  return graph->plot.y + graph->plot.h * clamp(down, -0.1, 1.1);
}

static inline double level_at(const Graph *graph, double y) {
  return graph->top_db - (graph->top_db - graph->bottom_db) * (y - graph->plot.y) / graph->plot.h;
}

#endif
