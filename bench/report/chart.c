// SPDX-License-Identifier: ISC
#include "report/chart.h"

#include "table.h"

enum { WIDTH = 500, HEIGHT = 270, LEFT = 52, RIGHT = 478, TOP = 10, BOTTOM = 228, TICK_ROOM = 42 };

Axis axis_around(double least, double most, double from, double to) {
  const double low = floor(log10(least));
  return (Axis){.low = low, .high = fmax(ceil(log10(most)), low + 1), .from = from, .to = to};
}

double axis_place(const Axis *axis, double value) {
  const double share = (log10(value) - axis->low) / (axis->high - axis->low);
  return axis->from + fmin(fmax(share, 0), 1) * (axis->to - axis->from);
}

static Series *series_named(Chart *chart, const char *name, const char *classes) {
  for (Series *series = chart->series; series < chart->series + chart->count; series++)
    if (strcmp(series->name.text, name) == 0)
      return series;
  if (chart->count == CHART_SERIES)
    return NULL;
  Series *series = &chart->series[chart->count++];
  snprintf(series->name.text, sizeof series->name.text, "%s", name);
  snprintf(series->classes.text, sizeof series->classes.text, "%s", classes);
  return series;
}

void chart_add(Chart *chart, const char *name, const char *classes, double x, double y) {
  Series *series = axis_shows(x) && axis_shows(y) ? series_named(chart, name, classes) : NULL;
  if (!series || series->count == CHART_POINTS)
    return;
  size_t at = 0;
  while (at < series->count && series->points[at].x < x)
    at++;
  if (at < series->count && series->points[at].x == x)
    return;
  memmove(series->points + at + 1, series->points + at,
          (series->count++ - at) * sizeof(ChartPoint));
  series->points[at] = (ChartPoint){x, y};
}

static void put_x(FILE *to, const Chart *chart, double x) {
  if (!chart->x_in_bytes)
    fprintf(to, "%g", x);
  else if (x >= 0x1p20)
    fprintf(to, "%g MB", x / 0x1p20);
  else
    fprintf(to, x >= 1024 ? "%g kB" : "%g B", x >= 1024 ? x / 1024 : x);
}

// The least x of any point beyond `after`; infinity if there is none.
static double next_x(const Chart *chart, double after) {
  double next = INFINITY;
  for (const Series *series = chart->series; series < chart->series + chart->count; series++)
    for (const ChartPoint *point = series->points; point < series->points + series->count; point++)
      next = point->x > after ? fmin(next, point->x) : next;
  return next;
}

static void put_grid(FILE *to, const Chart *chart, const Axis *x, const Axis *y) {
  for (int power = (int)y->low; power <= (int)y->high; power++) {
    const double place = axis_place(y, pow(10, power));
    fprintf(to, "<path class=grid d='M%d %.1fH%d'/>", LEFT, place, RIGHT);
    fprintf(to, "<text class=end x=%d y=%.1f>%.*f</text>", LEFT - 8, place + 4,
            power < 0 ? -power : 0, pow(10, power));
    for (int step = 2; step <= 5 && power < (int)y->high && y->high - y->low <= 2; step += 3)
      fprintf(to, "<path class='grid faint' d='M%d %.1fH%d'/><text class=end x=%d y=%.1f>%g</text>",
              LEFT, axis_place(y, step * pow(10, power)), RIGHT, LEFT - 8,
              axis_place(y, step * pow(10, power)) + 4, step * pow(10, power));
  }
  double last = -TICK_ROOM;
  for (double value = next_x(chart, 0); isfinite(value);) {
    const double place = axis_place(x, value);
    if (place - last >= TICK_ROOM) {
      last = place;
      fprintf(to, "<text class=mid x=%.1f y=%d>", place, BOTTOM + 18);
      put_x(to, chart, value);
      fputs("</text>", to);
    }
    value = next_x(chart, value);
  }
  fprintf(to, "<text class=mid x=%d y=%d>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 4,
          chart->x_title);
}

static void put_series(FILE *to, const Chart *chart, const Series *series, const Axis *x,
                       const Axis *y) {
  const ChartPoint *end = series->points + series->count;
  fprintf(to, "<g class='%s'><polyline points='", series->classes.text);
  for (const ChartPoint *point = series->points; point < end; point++)
    fprintf(to, "%.1f,%.1f ", axis_place(x, point->x), axis_place(y, point->y));
  fputs("'/>", to);
  for (const ChartPoint *point = series->points; point < end; point++) {
    fprintf(to, "<circle cx='%.1f' cy='%.1f' r='3'><title>", axis_place(x, point->x),
            axis_place(y, point->y));
    text_put_markup(to, series->name.text);
    fputs(" at ", to);
    put_x(to, chart, point->x);
    fprintf(to, ": %.*f</title></circle>", table_decimals(point->y), point->y);
  }
  fputs("</g>\n", to);
}

void chart_write(FILE *to, const Chart *chart) {
  if (!chart->count)
    return;
  ChartPoint least = chart->series[0].points[0];
  ChartPoint most = least;
  for (const Series *series = chart->series; series < chart->series + chart->count; series++)
    for (const ChartPoint *point = series->points; point < series->points + series->count;
         point++) {
      least = (ChartPoint){fmin(least.x, point->x), fmin(least.y, point->y)};
      most = (ChartPoint){fmax(most.x, point->x), fmax(most.y, point->y)};
    }
  const Axis x = {log10(least.x), log10(fmax(most.x, least.x * 1.01)), LEFT + 12, RIGHT - 12};
  const Axis y = axis_around(least.y, most.y, BOTTOM, TOP);
  fprintf(to,
          "<figure><figcaption>%s</figcaption><svg role=img aria-label='%s' viewBox='0 0 %d %d'>\n",
          chart->title, chart->title, WIDTH, HEIGHT);
  put_grid(to, chart, &x, &y);
  for (size_t s = 0; s < chart->count; s++)
    put_series(to, chart, &chart->series[s], &x, &y);
  fputs("</svg><p class=legend>", to);
  for (size_t s = 0; s < chart->count; s++) {
    fprintf(to, "<span><i class='%s'></i>", chart->series[s].classes.text);
    text_put_markup(to, chart->series[s].name.text);
    fputs("</span> ", to);
  }
  fputs("</figure>\n", to);
}
