// SPDX-License-Identifier: ISC
#include "report/chart.h"

#include "table.h"

enum { WIDTH = 500, HEIGHT = 270, LEFT = 52, RIGHT = 478, TOP = 10, BOTTOM = 228, TICK_ROOM = 42 };

static const char hollow_note[] = "\u25CB had a miss, an overrun or a stand-in";

// The page's light colours, spelt out, as not every viewer of SVG knows variables.
static const char file_style[] =
    "<style>text{font:12px sans-serif;fill:#5d6770}.small{font-size:10px}"
    ".title{font-size:14px;font-weight:600;fill:#1c2126}\n"
    ".end{text-anchor:end}.mid{text-anchor:middle}.grid{stroke:#dfe2e4}.faint{opacity:.5}\n"
    "polyline{fill:none;stroke:currentColor;stroke-width:2}circle{fill:currentColor}\n"
    ".hollow{fill:#fff;stroke:currentColor;stroke-width:1.4}\n"
    ".dashed polyline{stroke-dasharray:6 4}.dotted polyline{stroke-dasharray:2 3}\n"
    ".cpu{color:#1f6fd0}.resident{color:#0b8f6b}.cufft{color:#8a4fd0}.memcpy{color:#c9720a}"
    ".zita{color:#c2478f}.floor{color:#5d6770}.auto{color:#1c2126}</style>\n";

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

void chart_add(Chart *chart, const char *name, const char *classes, ChartPoint point) {
  const double x = point.x;
  Series *series = axis_shows(x) && axis_shows(point.y) ? series_named(chart, name, classes) : NULL;
  if (!series || series->count == CHART_POINTS)
    return;
  size_t at = 0;
  while (at < series->count && series->points[at].x < x)
    at++;
  if (at < series->count && series->points[at].x == x)
    return;
  memmove(series->points + at + 1, series->points + at,
          (series->count++ - at) * sizeof(ChartPoint));
  series->points[at] = point;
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
    svg_circle(to, axis_place(x, point->x), axis_place(y, point->y), 3,
               point->hollow ? "class='hollow'" : "");
    svg_end_group(to);
  }
  svg_end_group(to);
}

static void put_plot(FILE *to, const Chart *chart) {
  ChartPoint least = chart->series[0].points[0];
  ChartPoint most = least;
  for (const Series *series = chart->series; series < chart->series + chart->count; series++)
    for (const ChartPoint *point = series->points; point < series->points + series->count;
         point++) {
      least = (ChartPoint){.x = fmin(least.x, point->x), .y = fmin(least.y, point->y)};
      most = (ChartPoint){.x = fmax(most.x, point->x), .y = fmax(most.y, point->y)};
    }
  const Axis x = {log10(least.x), log10(fmax(most.x, least.x * 1.01)), LEFT + 12, RIGHT - 12};
  const Axis y = axis_around(least.y, most.y, BOTTOM, TOP);
  put_grid(to, chart, &x, &y);
  for (size_t s = 0; s < chart->count; s++)
    put_series(to, chart, &chart->series[s], &x, &y);
}

static bool has_hollow_point(const Chart *chart) {
  for (const Series *series = chart->series; series < chart->series + chart->count; series++)
    for (size_t p = 0; p < series->count; p++)
      if (series->points[p].hollow)
        return true;
  return false;
}

void chart_write(FILE *to, const Chart *chart) {
  if (!chart->count)
    return;
  fprintf(to, "<figure><figcaption>%s</figcaption>", chart->title);
  svg_begin(to, WIDTH, HEIGHT, chart->title, "");
  put_plot(to, chart);
  svg_end(to);
  fputs("<p class=legend>", to);
  for (size_t s = 0; s < chart->count; s++) {
    fprintf(to, "<span><i class='%s'></i>", chart->series[s].classes.text);
    text_put_markup(to, chart->series[s].name.text);
    fputs("</span> ", to);
  }
  if (has_hollow_point(chart))
    fprintf(to, "<span>%s</span>", hollow_note);
  fputs("</figure>\n", to);
}

void chart_write_file(FILE *to, const Chart *chart, const char *first_line,
                      const char *second_line) {
  enum { MARGIN = 12, LINE = 18, HEADING = 4 * LINE };
  const size_t legend_lines = (chart->count + 1) / 2;
  const double height =
      HEADING + HEIGHT + LINE * (double)(legend_lines + 1 + has_hollow_point(chart));
  svg_begin(to, WIDTH, height, chart->title, "");
  fputs(file_style, to);
  svg_rectangle(to, 0, 0, WIDTH, height, "fill='#fff'");
  svg_text(to, MARGIN, LINE + 4, "class='title'", "%s", chart->title);
  svg_text(to, MARGIN, 2 * LINE + 4, "", "%s", first_line);
  svg_text(to, MARGIN, 3 * LINE + 4, "class='small'", "%s", second_line);
  svg_begin_group(to, label_of("transform='translate(0 %d)'", HEADING).text, NULL);
  put_plot(to, chart);
  for (size_t s = 0; s < chart->count; s++) {
    const size_t line = s / 2 + 1;
    const double x = s % 2 ? WIDTH / 2.0 : MARGIN, y = HEIGHT + LINE * (double)line;
    svg_begin_group(to, label_of("class='%s'", chart->series[s].classes.text).text, NULL);
    svg_begin_curve(to, "");
    svg_point(to, x, y - 4);
    svg_point(to, x + 26, y - 4);
    svg_end_points(to);
    svg_text(to, x + 32, y, "", "%s", chart->series[s].name.text);
    svg_end_group(to);
  }
  if (has_hollow_point(chart))
    svg_text(to, MARGIN, HEIGHT + LINE * (double)(legend_lines + 1), "", "%s", hollow_note);
  svg_end_group(to);
  svg_end(to);
}
