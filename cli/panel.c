// SPDX-License-Identifier: ISC
#include "panel.h"

#include "common/svg.h"

#include <math.h>
#include <stdbool.h>

#define GRID "stroke='#ddd'"

void panel_frame(const Panel *panel, const char *title) {
  svg_text(panel->file, PANEL_LEFT, panel->top - 9, HEADING(14), "%s", title);
  svg_rectangle(panel->file, PANEL_LEFT, panel->top, PANEL_WIDTH, panel->height,
                "fill='#fafafa' stroke='#bbb'");
}

double panel_y(const Panel *panel, double value) {
  const double share = (panel->high - value) / (panel->high - panel->low);
  return panel->top + panel->height * fmin(fmax(share, 0), 1);
}

/// The 1, 2 or 5 times a power of ten that cuts `span` into at most `parts`.
static double round_step(double span, double parts) {
  const double least = span / parts, power = pow(10, floor(log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void mark_x(const Panel *panel, double share, double value, const char *unit) {
  const double x = PANEL_LEFT + PANEL_WIDTH * share, bottom = panel->top + panel->height;
  svg_line(panel->file, x, panel->top, x, bottom, GRID);
  if (unit)
    svg_text(panel->file, x, bottom + 17, "text-anchor='middle'", "%g %s", value, unit);
}

void panel_mark_value(const Panel *panel, double value, const char *unit) {
  const double y = panel_y(panel, value);
  svg_line(panel->file, PANEL_LEFT, y, PANEL_LEFT + PANEL_WIDTH, y, GRID);
  svg_text(panel->file, PANEL_LEFT - 7, y + 4, "text-anchor='end'", "%.*g%s", *unit ? 6 : 3, value,
           unit);
}

void panel_mark_values(const Panel *panel, double step, const char *unit) {
  if (step == 0)
    step = round_step(panel->high - panel->low, 9);
  for (long i = lround(ceil(panel->low / step)); (double)i * step <= panel->high; i++)
    panel_mark_value(panel, (double)i * step, unit);
}

void panel_mark_times(const Panel *panel, double seconds) {
  const bool brief = seconds < 1;
  const double span = seconds * (brief ? 1000 : 1), step = round_step(span, 10);
  for (int i = 0; i * step <= span; i++)
    mark_x(panel, i * step / span, i * step, brief ? "ms" : "s");
}

void panel_mark_frequencies(const Panel *panel, double low_hz, double high_hz) {
  for (int power = 10; power <= 10000; power *= 10)
    for (int digit = 1; digit < 10; digit++) {
      const double hz = digit * power, share = log(hz / low_hz) / log(high_hz / low_hz);
      const bool named = digit == 1 || digit == 2 || digit == 5;
      const char *unit = hz < 1000 ? "Hz" : "kHz";
      if (share >= 0 && share <= 1)
        mark_x(panel, share, hz < 1000 ? hz : hz / 1000, named ? unit : NULL);
    }
}

static bool is_joined(const Panel *panel, float from, float to, double longest_step) {
  const bool outside = fmaxf(from, to) < panel->low || fminf(from, to) > panel->high;
  return !outside && fabsf(to - from) <= longest_step;
}

void panel_curve(const Panel *panel, const char *colour, const float *values, size_t count,
                 double spacing, double longest_step) {
  char style[160];
  (void)snprintf(style, sizeof style,
                 "class='curve' %s fill='none' stroke-width='1.4' "
                 "stroke-linejoin='round' opacity='0.85'",
                 colour);
  svg_begin_group(panel->file, style, NULL);
  for (size_t i = 1; i < count; i++) {
    if (!is_joined(panel, values[i - 1], values[i], longest_step))
      continue;
    svg_begin_curve(panel->file, "stroke='currentColor'");
    svg_point(panel->file, PANEL_LEFT + (double)(i - 1) * spacing, panel_y(panel, values[i - 1]));
    do
      svg_point(panel->file, PANEL_LEFT + (double)i * spacing, panel_y(panel, values[i]));
    while (++i < count && is_joined(panel, values[i - 1], values[i], longest_step));
    svg_end_points(panel->file);
  }
  svg_end_group(panel->file);
}
