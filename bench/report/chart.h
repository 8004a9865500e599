// SPDX-License-Identifier: ISC
// Line charts in SVG. Every axis is logarithmic, as the figures span several powers of ten.
#ifndef PINFOLD_BENCH_REPORT_CHART_H
#define PINFOLD_BENCH_REPORT_CHART_H

#include "report/parts.h"

enum { CHART_SERIES = 24, CHART_POINTS = 32 };

typedef struct {
  double low, high; ///< Powers of ten.
  double from, to;  ///< Where they lie in the picture.
} Axis;

typedef struct {
  double x, y;
  bool hollow; ///< The load did not hold.
} ChartPoint;

typedef struct {
  Label name, classes;
  ChartPoint points[CHART_POINTS]; ///< By x.
  size_t count;
} Series;

typedef struct {
  const char *title, *x_title;
  bool x_in_bytes;
  Series series[CHART_SERIES];
  size_t count;
} Chart;

/// Whether a logarithmic axis can show it.
static inline bool axis_shows(double value) {
  return value > 1e-12 && value < 1e15;
}

/// The whole powers of ten around the two values.
Axis axis_around(double least, double most, double from, double to);

double axis_place(const Axis *axis, double value);

/// Adds a point to the series of that name, unless it has one at `x` or the chart is full.
void chart_add(Chart *chart, const char *name, const char *classes, ChartPoint point);

/// Writes a figure with its legend; nothing if there is no point.
void chart_write(FILE *to, const Chart *chart);

/// Writes it as a file of its own, with two lines under its title. It must have a point.
void chart_write_file(FILE *to, const Chart *chart, const char *first_line,
                      const char *second_line);

#endif
