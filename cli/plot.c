// SPDX-License-Identifier: ISC
#include "plot.h"

#include "common/console.h"
#include "common/svg.h"
#include "common/target.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
  WIDTH = 960,
  LEFT = 64,
  POINTS = 872, // One for each pixel of a panel's width.
  FIRST_TOP = 104,
  PANEL_HEIGHT = 190,
  PANEL_PITCH = 256,
  HEIGHT = FIRST_TOP + 3 * PANEL_PITCH - 24,
  MOST_TRACES = 4,
  DECAY_RANGE_DB = 90,
};

#define LOWEST_HZ 20.0F
#define SMOOTHING_OCTAVES (1.0F / 12)

// They stay apart for colour-blind eyes.
static const char *const colours[MOST_TRACES] = {"color='#0072b2'", "color='#d55e00'",
                                                 "color='#009e73'", "color='#cc79a7'"};

#define GRID "stroke='#ddd'"
#define HEADING(size) "font-size='" #size "' font-weight='bold' fill='#222'"

typedef struct {
  uint32_t input, output;
  float lowest[POINTS], highest[POINTS], decay[POINTS], response[POINTS];
} Trace;

typedef struct {
  FILE *file;
  const PinfoldIr *ir;
  const PinfoldAnalysis *whole;
  uint32_t first_output;
  size_t frames, time_points;
  double rate;
  Trace traces[MOST_TRACES];
  size_t trace_count;
} Plot;

/// A rectangle of the page, and the values at its bottom and top.
typedef struct {
  double top, height, low, high;
} Panel;

static float highest_hz(const Plot *plot) {
  return (float)fmin(plot->rate / 2, 48000);
}

/// A few paths get a trace each; more share one.
static PinfoldStatus measure(Plot *plot, const PinfoldFilter *filter, PinfoldError *why) {
  const uint32_t outputs = pinfold_filter_outputs(filter);
  const bool few = pinfold_filter_paths(filter) <= MOST_TRACES;
  for (uint32_t cell = 0; few && cell < pinfold_filter_inputs(filter) * outputs; cell++)
    if (pinfold_filter_path_length(filter, cell / outputs, cell % outputs))
      plot->traces[plot->trace_count++] =
          (Trace){.input = cell / outputs, .output = cell % outputs};
  if (plot->trace_count == 0)
    plot->traces[plot->trace_count++] = (Trace){.input = PINFOLD_ALL, .output = PINFOLD_ALL};
  PinfoldStatus status = PINFOLD_OK;
  for (Trace *t = plot->traces; !status && t < plot->traces + plot->trace_count; t++) {
    status = pinfold_waveform_curve(filter, t->input, t->output, plot->frames, plot->time_points,
                                    t->lowest, t->highest, why);
    if (!status)
      status = pinfold_decay_curve(filter, t->input, t->output, plot->frames, plot->time_points,
                                   t->decay, why);
    if (!status)
      status = pinfold_response_curve(filter, t->input, t->output, LOWEST_HZ, highest_hz(plot),
                                      SMOOTHING_OCTAVES, POINTS, t->response, why);
  }
  return status;
}

static double y_of(const Panel *panel, double value) {
  const double share = (panel->high - value) / (panel->high - panel->low);
  return panel->top + panel->height * fmin(fmax(share, 0), 1);
}

/// The 1, 2 or 5 times a power of ten that cuts `span` into at most `parts`.
static double round_step(double span, double parts) {
  const double least = span / parts, power = pow(10, floor(log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static Panel begin_panel(const Plot *plot, int index, const char *title, double low, double high) {
  const Panel panel = {FIRST_TOP + index * PANEL_PITCH, PANEL_HEIGHT, low, high};
  svg_text(plot->file, LEFT, panel.top - 9, HEADING(14), "%s", title);
  svg_rectangle(plot->file, LEFT, panel.top, POINTS, PANEL_HEIGHT, "fill='#fafafa' stroke='#bbb'");
  return panel;
}

static void mark_x(const Plot *plot, const Panel *panel, double share, double value,
                   const char *unit) {
  const double x = LEFT + POINTS * share, bottom = panel->top + panel->height;
  svg_line(plot->file, x, panel->top, x, bottom, GRID);
  if (unit)
    svg_text(plot->file, x, bottom + 17, "text-anchor='middle'", "%g %s", value, unit);
}

static void mark_y(const Plot *plot, const Panel *panel, double value, const char *unit) {
  const double y = y_of(panel, value);
  svg_line(plot->file, LEFT, y, LEFT + POINTS, y, GRID);
  svg_text(plot->file, LEFT - 7, y + 4, "text-anchor='end'", "%.3g%s", value, unit);
}

static void mark_times(const Plot *plot, const Panel *panel) {
  const bool brief = (double)plot->frames < plot->rate;
  const double span = (double)plot->frames / plot->rate * (brief ? 1000 : 1);
  const double step = round_step(span, 10);
  for (int i = 0; i * step <= span; i++)
    mark_x(plot, panel, i * step / span, i * step, brief ? "ms" : "s");
}

static void mark_levels(const Plot *plot, const Panel *panel) {
  const double step = round_step(panel->high - panel->low, 9);
  for (long i = lround(ceil(panel->low / step)); (double)i * step <= panel->high; i++)
    mark_y(plot, panel, (double)i * step, " dB");
}

static void mark_frequencies(const Plot *plot, const Panel *panel) {
  for (int power = 10; power <= 10000; power *= 10)
    for (int digit = 1; digit < 10; digit++) {
      const double hz = digit * power;
      const double share = log(hz / LOWEST_HZ) / logf(highest_hz(plot) / LOWEST_HZ);
      const bool named = digit == 1 || digit == 2 || digit == 5;
      const char *unit = hz < 1000 ? "Hz" : "kHz";
      if (share >= 0 && share <= 1)
        mark_x(plot, panel, share, hz < 1000 ? hz : hz / 1000, named ? unit : NULL);
    }
}

static void draw_curve(const Plot *plot, const Panel *panel, size_t trace, const float *values,
                       size_t count, double spacing) {
  svg_begin_group(plot->file, colours[trace], NULL);
  svg_begin_curve(plot->file, "fill='none' stroke='currentColor' stroke-width='1.4' "
                              "stroke-linejoin='round' opacity='0.85'");
  for (size_t i = 0; i < count; i++)
    svg_point(plot->file, LEFT + (double)i * spacing, y_of(panel, values[i]));
  svg_end_points(plot->file);
  svg_end_group(plot->file);
}

/// Each trace has a lane, and all lanes one scale. A short filter shows as its single taps.
static void draw_waveforms(const Plot *plot) {
  const double peak = plot->whole->peak;
  const Panel panel = begin_panel(plot, 0, "Waveform", 0, 1);
  mark_times(plot, &panel);
  const double reach = peak > 0 ? peak * 1.05 : 1, spacing = POINTS / (double)plot->time_points;
  const double height = panel.height / (double)plot->trace_count;
  for (size_t t = 0; t < plot->trace_count; t++) {
    const Trace *trace = &plot->traces[t];
    const Panel lane = {panel.top + (double)t * height, height, -reach, reach};
    mark_y(plot, &lane, 0, "");
    if (t == 0 && peak > 0)
      mark_y(plot, &lane, peak, "");
    const double width = fmin(fmax(spacing * 0.6, 1.2), 4);
    svg_begin_group(plot->file, colours[t], NULL);
    svg_begin_bars(plot->file, "fill='currentColor'");
    for (size_t i = 0; i < plot->time_points; i++)
      svg_bar(plot->file, LEFT + (double)i * spacing - width / 2,
              y_of(&lane, fmax(trace->highest[i], 0)) - 0.3, width,
              y_of(&lane, fmin(trace->lowest[i], 0)) + 0.3);
    svg_end_points(plot->file);
    svg_end_group(plot->file);
  }
}

static void draw_decays(const Plot *plot) {
  const Panel panel = begin_panel(plot, 1, "Decay: the energy still to come", -DECAY_RANGE_DB, 0);
  mark_times(plot, &panel);
  mark_levels(plot, &panel);
  for (size_t t = 0; t < plot->trace_count; t++)
    draw_curve(plot, &panel, t, plot->traces[t].decay, plot->time_points,
               POINTS / (double)plot->time_points);
}

static void draw_responses(const Plot *plot) {
  double high = PINFOLD_SILENCE_DB, low = INFINITY;
  for (size_t t = 0; t < plot->trace_count; t++)
    for (size_t i = 0; i < POINTS; i++) {
      high = fmax(high, fmin(plot->traces[t].response[i], 1000));
      low = fmin(low, plot->traces[t].response[i]);
    }
  high = ceil((high + 1) / 5) * 5;
  low = fmin(fmax(floor((low - 1) / 5) * 5, high - 60), high - 10);
  const Panel panel = begin_panel(plot, 2, "Frequency response, in 1/12 octaves", low, high);
  mark_frequencies(plot, &panel);
  mark_levels(plot, &panel);
  for (size_t t = 0; t < plot->trace_count; t++)
    draw_curve(plot, &panel, t, plot->traces[t].response, POINTS, POINTS / (POINTS - 1.0));
}

static void draw_legend(const Plot *plot) {
  enum { ENTRY_WIDTH = 136, Y = FIRST_TOP - 9 };
  for (size_t t = 0; t < plot->trace_count; t++) {
    const Trace *trace = &plot->traces[t];
    const double x = LEFT + POINTS + 24 - (double)(plot->trace_count - t) * ENTRY_WIDTH;
    svg_begin_group(plot->file, colours[t], NULL);
    svg_line(plot->file, x, Y - 4, x + 16, Y - 4, "stroke='currentColor' stroke-width='4'");
    svg_end_group(plot->file);
    if (trace->input == PINFOLD_ALL)
      svg_text(plot->file, x + 21, Y, "", "all paths");
    else
      svg_text(plot->file, x + 21, Y, "", "in %u to out %u", trace->input + 1,
               trace->output + plot->first_output);
  }
}

static void draw_heading(const Plot *plot) {
  const PinfoldIr *ir = plot->ir;
  const PinfoldAnalysis *whole = plot->whole;
  FILE *file = plot->file;
  const char *name = ir->file_count ? basename(ir->files[0].path) : "";
  (void)fputs("<?xml version='1.0' encoding='UTF-8'?>\n", file);
  svg_begin(file, WIDTH, HEIGHT, name, "font-family='sans-serif' font-size='12' fill='#555'");
  svg_rectangle(file, 0, 0, WIDTH, HEIGHT, "fill='#fff'");
  svg_text(file, LEFT, 36, HEADING(20), "%s", name);
  char decay[32] = "";
  if (whole->decay_seconds > 0)
    (void)snprintf(decay, sizeof decay, " · decay %.3g s", whole->decay_seconds);
  svg_text(file, LEFT, 58, "font-size='13'",
           "%u × %u, %s · %zu taps at %.0f Hz · peak at %.2f ms · peak gain %+.1f dB%s",
           pinfold_filter_inputs(ir->filter), pinfold_filter_outputs(ir->filter),
           pinfold_layout_name(ir->layout), whole->length, plot->rate,
           1000 * (double)whole->peak_position / plot->rate, whole->peak_gain_db, decay);
}

static void draw(FILE *file, const void *content) {
  Plot plot = *(const Plot *)content;
  plot.file = file;
  draw_heading(&plot);
  draw_legend(&plot);
  draw_waveforms(&plot);
  draw_decays(&plot);
  draw_responses(&plot);
  svg_end(file);
}

bool plot_write(const char *path, const PinfoldIr *ir, const PinfoldAnalysis *whole,
                uint32_t first_output) {
  Plot plot = {.ir = ir,
               .whole = whole,
               .first_output = first_output,
               .frames = MAX(whole->length, 1),
               .rate = pinfold_filter_rate(ir->filter)};
  plot.time_points = MIN(plot.frames, POINTS);
  PinfoldError why;
  if (measure(&plot, ir->filter, &why))
    return FAILED("%s: %s", path, why.message);
  return target_save(path, draw, &plot);
}
