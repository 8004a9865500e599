// SPDX-License-Identifier: ISC
// Each paced row's callback times, as a strip that ends in its deadline.
#include "report/chart.h"

#include "table.h"

enum { WIDTH = 1040, LEFT = 410, RIGHT = 900, HEAD = 24, STRIP = 26, TALLEST = 18 };

// A step of the histogram is about a sixteenth of an octave wide.
#define STEP_RATIO 1.06

static bool is_shown(const json_t *row, const json_t *section) {
  return text_is(row, "section", text_in(section, "name")) && flag_in(row, "paced") &&
         axis_shows(number_in(row, "p50_us")) && axis_shows(number_in(row, "worst_us")) &&
         axis_shows(number_in(row, "period_us"));
}

static void put_scale(FILE *to, const Axis *axis, double height) {
  for (int power = (int)axis->low; power <= (int)axis->high; power++) {
    const double place = axis_place(axis, pow(10, power));
    svg_line(to, place, HEAD - 4, place, height, "class='grid'");
    svg_text(to, place, 14, "class='mid'", "%g %s", pow(10, power >= 3 ? power - 3 : power),
             power >= 3 ? "ms" : "\u00B5s");
  }
  svg_text(to, WIDTH - 62, 14, "class='end'", "p99 \u00B5s");
  svg_text(to, WIDTH - 2, 14, "class='end'", "missed");
}

static void put_bars(FILE *to, const json_t *row, const Axis *axis, double base) {
  const json_t *steps = json_object_get(row, "histogram");
  const json_t *step;
  double most = 1;
  EACH_OF(step, steps) {
    most = fmax(most, json_number_value(json_array_get(step, 1)));
  }
  svg_begin_bars(to, "class='bars'");
  EACH_OF(step, steps) {
    const double end = json_number_value(json_array_get(step, 0));
    const double count = json_number_value(json_array_get(step, 1));
    if (!axis_shows(end) || count < 1)
      continue;
    const double left = axis_place(axis, end / STEP_RATIO);
    svg_bar(to, left, base - TALLEST * log(2 + count) / log(2 + most), axis_place(axis, end) - left,
            base);
  }
  svg_end_points(to);
}

static void put_strip(FILE *to, const json_t *row, const Axis *axis, double top) {
  const double base = top + STRIP - 5;
  const double deadline = axis_place(axis, number_in(row, "period_us"));
  const double p50 = number_in(row, "p50_us");
  const double p99 = number_in(row, "p99_us");
  const double worst = number_in(row, "worst_us");
  const double missed = row_late_calls(row);
  const Label tip = label_of("p50 %g, p99 %g, worst %g of %g \u00B5s", p50, p99, worst,
                             number_in(row, "period_us"));
  svg_begin_group(to, label_of("class='%s'", row_classes(row).text).text, tip.text);
  svg_rectangle(to, deadline, top, RIGHT - deadline, STRIP, "class='overdue'");
  svg_line(to, deadline, top, deadline, top + STRIP, "class='due'");
  svg_text(to, 0, base - 3, "class='name'", "%s", row_method(row).text);
  svg_text(to, LEFT - 12, base - 3, "class='end'", "%s", row_work(row).text);
  put_bars(to, row, axis, base);
  const double reach = axis_place(axis, worst);
  svg_line(to, axis_place(axis, p50), base, reach, base, "class='reach'");
  svg_line(to, reach, base - 3, reach, base + 3, "class='reach'");
  svg_circle(to, axis_place(axis, p50), base, 3.2, "");
  svg_circle(to, axis_place(axis, p99), base, 2.8, "class='hollow'");
  svg_text(to, WIDTH - 62, base - 3, "class='end'", "%.*f", table_decimals(p99), p99);
  svg_text(to, WIDTH - 2, base - 3, missed > 0 ? "class='end bad'" : "class='end'", "%.0f", missed);
  svg_end_group(to);
}

static void put_heading(FILE *to) {
  fputs("<h2>Callback times against the deadline</h2><p>Each strip shows how long one row's "
        "callbacks took. Bars are on a log scale, so a single slow call shows. \u25CF is the "
        "median, \u25CB is p99, and the line ends at the worst call. The <span class=bad>red "
        "edge</span> is the period.\n",
        to);
}

void report_distributions(FILE *to, const json_t *document) {
  const json_t *rows = json_object_get(document, "rows");
  const json_t *section;
  const json_t *row;
  bool begun = false;
  EACH_OF(section, json_object_get(document, "sections")) {
    size_t count = 0;
    double least = INFINITY;
    double most = 0;
    EACH_OF(row, rows) {
      if (!is_shown(row, section))
        continue;
      count++;
      least = fmin(least, number_in(row, "p50_us") / 2);
      most = fmax(most, fmax(number_in(row, "worst_us"), number_in(row, "period_us")));
    }
    if (!count)
      continue;
    if (!begun)
      put_heading(to);
    begun = true;
    const Axis axis = axis_around(least, most, LEFT, RIGHT);
    fputs("<figure class=wide><figcaption>", to);
    text_put_markup(to, text_in(section, "title"));
    fputs("</figcaption>", to);
    const double height = (double)(HEAD + count * STRIP);
    svg_begin(to, WIDTH, height, "Callback times", "");
    put_scale(to, &axis, height);
    size_t place = 0;
    EACH_OF(row, rows) {
      if (is_shown(row, section))
        put_strip(to, row, &axis, (double)(HEAD + STRIP * place++));
    }
    svg_end(to);
    fputs("</figure>\n", to);
  }
}
