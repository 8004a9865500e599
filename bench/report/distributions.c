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

static void put_scale(FILE *to, const Axis *axis, size_t height) {
  for (int power = (int)axis->low; power <= (int)axis->high; power++) {
    const double place = axis_place(axis, pow(10, power));
    fprintf(to, "<path class=grid d='M%.1f %dV%zu'/><text class=mid x=%.1f y=14>%g %s</text>",
            place, HEAD - 4, height, place, pow(10, power >= 3 ? power - 3 : power),
            power >= 3 ? "ms" : "\u00B5s");
  }
  fprintf(to,
          "<text class=end x=%d y=14>p99 \u00B5s</text><text class=end x=%d y=14>missed</text>\n",
          WIDTH - 62, WIDTH - 2);
}

static void put_bars(FILE *to, const json_t *row, const Axis *axis, double base) {
  const json_t *steps = json_object_get(row, "histogram");
  const json_t *step;
  double most = 1;
  EACH_OF(step, steps) {
    most = fmax(most, json_number_value(json_array_get(step, 1)));
  }
  fputs("<path class=bars d='", to);
  EACH_OF(step, steps) {
    const double end = json_number_value(json_array_get(step, 0));
    const double count = json_number_value(json_array_get(step, 1));
    if (axis_shows(end) && count >= 1)
      fprintf(to, "M%.1f %.1fv-%.1fH%.1fV%.1fz", axis_place(axis, end / STEP_RATIO), base,
              TALLEST * log(2 + count) / log(2 + most), axis_place(axis, end), base);
  }
  fputs("'/>", to);
}

static void put_strip(FILE *to, const json_t *row, const Axis *axis, double top) {
  const double base = top + STRIP - 5;
  const double deadline = axis_place(axis, number_in(row, "period_us"));
  const double p50 = number_in(row, "p50_us");
  const double p99 = number_in(row, "p99_us");
  const double worst = number_in(row, "worst_us");
  const double missed = row_late_calls(row);
  fprintf(to, "<g class='%s'><title>p50 %g, p99 %g, worst %g of %g \u00B5s</title>",
          row_classes(row).text, p50, p99, worst, number_in(row, "period_us"));
  fprintf(to, "<rect class=overdue x='%.1f' y='%.1f' width='%.1f' height='%d'/>", deadline, top,
          RIGHT - deadline, STRIP);
  fprintf(to, "<path class=due d='M%.1f %.1fv%d'/><text class=name x=0 y=%.1f>", deadline, top,
          STRIP, base - 3);
  text_put_markup(to, row_method(row).text);
  fprintf(to, "</text><text class=end x=%d y=%.1f>", LEFT - 12, base - 3);
  text_put_markup(to, row_work(row).text);
  fputs("</text>", to);
  put_bars(to, row, axis, base);
  fprintf(to, "<path class=reach d='M%.1f %.1fH%.1fm0 -3v6'/>", axis_place(axis, p50), base,
          axis_place(axis, worst));
  fprintf(to,
          "<circle cx='%.1f' cy='%.1f' r='3.2'/><circle class=hollow cx='%.1f' cy='%.1f' r='2.8'/>",
          axis_place(axis, p50), base, axis_place(axis, p99), base);
  fprintf(
      to,
      "<text class=end x=%d y=%.1f>%.*f</text><text class='end%s' x=%d y=%.1f>%.0f</text></g>\n",
      WIDTH - 62, base - 3, table_decimals(p99), p99, missed > 0 ? " bad" : "", WIDTH - 2, base - 3,
      missed);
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
    fprintf(to, "</figcaption><svg role=img aria-label='Callback times' viewBox='0 0 %d %zu'>\n",
            WIDTH, HEAD + count * STRIP);
    put_scale(to, &axis, HEAD + count * STRIP);
    size_t place = 0;
    EACH_OF(row, rows) {
      if (is_shown(row, section))
        put_strip(to, row, &axis, (double)(HEAD + STRIP * place++));
    }
    fputs("</svg></figure>\n", to);
  }
}
