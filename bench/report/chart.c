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

static Label x_label(const Chart *chart, double x) {
  if (!chart->x_in_bytes)
    return label_of("%g", x);
  return x >= 0x1p20 ? label_of("%g MB", x / 0x1p20)
         : x >= 1024 ? label_of("%g kB", x / 1024)
                     : label_of("%g B", x);
}

// The least x of any point beyond `after`; infinity if there is none.
static double next_x(const Chart *chart, double after) {
  double next = INFINITY;
  for (const Series *series = chart->series; series < chart->series + chart->count; series++)
    for (const ChartPoint *point = series->points; point < series->points + series->count; point++)
      next = point->x > after ? fmin(next, point->x) : next;
  return next;
}

static void put_rule(FILE *to, const Axis *y, double value, int decimals, const char *style) {
  const double place = axis_place(y, value);
  svg_line(to, LEFT, place, RIGHT, place, style);
  svg_text(to, LEFT - 8, place + 4, "class='end'", "%.*f", decimals, value);
}

static void put_grid(FILE *to, const Chart *chart, const Axis *x, const Axis *y) {
  for (int power = (int)y->low; power <= (int)y->high; power++) {
    const int decimals = power < 0 ? -power : 0;
    put_rule(to, y, pow(10, power), decimals, "class='grid'");
    for (int step = 2; step <= 5 && power < (int)y->high && y->high - y->low <= 2; step += 3)
      put_rule(to, y, step * pow(10, power), decimals, "class='grid faint'");
  }
  double last = -TICK_ROOM;
  for (double value = next_x(chart, 0); isfinite(value);) {
    const double place = axis_place(x, value);
    if (place - last >= TICK_ROOM) {
      last = place;
      svg_text(to, place, BOTTOM + 18, "class='mid'", "%s", x_label(chart, value).text);
    }
    value = next_x(chart, value);
  }
  svg_text(to, (LEFT + RIGHT) / 2.0, HEIGHT - 4, "class='mid'", "%s", chart->x_title);
}

static void put_series(FILE *to, const Chart *chart, const Series *series, const Axis *x,
                       const Axis *y) {
  const ChartPoint *end = series->points + series->count;
  svg_begin_group(to, label_of("class='%s'", series->classes.text).text, NULL);
  svg_begin_curve(to, "");
  for (const ChartPoint *point = series->points; point < end; point++)
    svg_point(to, axis_place(x, point->x), axis_place(y, point->y));
  svg_end_points(to);
  for (const ChartPoint *point = series->points; point < end; point++) {
    const Label tip = label_of("%s at %s: %.*f", series->name.text, x_label(chart, point->x).text,
                               table_decimals(point->y), point->y);
    svg_begin_group(to, "", tip.text);
    svg_circle(to, axis_place(x, point->x), axis_place(y, point->y), 3, "");
    svg_end_group(to);
  }
  svg_end_group(to);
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
  fprintf(to, "<figure><figcaption>%s</figcaption>", chart->title);
  svg_begin(to, WIDTH, HEIGHT, chart->title, "");
  put_grid(to, chart, &x, &y);
  for (size_t s = 0; s < chart->count; s++)
    put_series(to, chart, &chart->series[s], &x, &y);
  svg_end(to);
  fputs("<p class=legend>", to);
  for (size_t s = 0; s < chart->count; s++) {
    fprintf(to, "<span><i class='%s'></i>", chart->series[s].classes.text);
    text_put_markup(to, chart->series[s].name.text);
    fputs("</span> ", to);
  }
  fputs("</figure>\n", to);
}
