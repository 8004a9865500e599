// SPDX-License-Identifier: ISC
#include "plot.h"

#include "common/console.h"
#include "common/svg.h"
#include "common/target.h"
#include "panel.h"
#include "path_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  WIDTH = 960,
  POINTS = PANEL_WIDTH, // One for each pixel.
  FIRST_TOP = 128,
  MOST_TRACES = 8,
  DECAY_RANGE_DB = 90,
  RESPONSE_RANGE_DB = 60,
};

enum { WAVEFORM, DECAY, RESPONSE, PHASE, GROUP_DELAY, PANELS };

#define LOWEST_HZ 20.0F
#define SMOOTHING_OCTAVES (1.0F / 12)

// They stay apart for colour-blind eyes.
static const char *const colours[MOST_TRACES] = {
    "color='#0072b2'", "color='#d55e00'", "color='#009e73'", "color='#cc79a7'",
    "color='#e69f00'", "color='#56b4e9'", "color='#222'",    "color='#999'"};

typedef struct {
  const Path *path; ///< NULL: all together, but for phase and group delay.
  float lowest[POINTS], highest[POINTS], decay[POINTS], response[POINTS];
  float phase[POINTS], group_delay[POINTS];
} Trace;

typedef struct {
  FILE *file;
  const Facts *facts;
  const PinfoldAnalysis *shown;
  const Path *strongest; ///< Stands for all paths in phase and group delay.
  size_t frames, time_points;
  size_t delay; ///< Is taken off the phase: the same for all traces, so that they compare.
  Trace traces[MOST_TRACES];
  size_t trace_count;
} Plot;

static float highest_hz(const Plot *plot) {
  return (float)fmin(plot->facts->rate / 2.0, 48000);
}

static double milliseconds(const Plot *plot, size_t frames) {
  return 1000.0 * (double)frames / plot->facts->rate;
}

/// A few paths get a trace each; more share one.
static void choose_traces(Plot *plot) {
  const Facts *facts = plot->facts;
  if (facts->chosen.input) {
    plot->traces[plot->trace_count++].path = &facts->chosen;
    return;
  }
  for (const Path *path = facts->paths; path < facts->paths + facts->path_count; path++) {
    if (facts->path_count <= MOST_TRACES)
      plot->traces[plot->trace_count++].path = path;
    else if (!plot->strongest || path->analysis.peak > plot->strongest->analysis.peak)
      plot->strongest = path;
  }
  plot->trace_count = MAX(plot->trace_count, 1);
}

/// Far down in a stop band, the phase is that of rounding noise, so it is left out.
static PinfoldStatus measure_phase(const Plot *plot, const Path *path, Trace *trace,
                                   PinfoldError *why) {
  const PinfoldFilter *filter = plot->facts->filter;
  float gains[POINTS];
  PinfoldStatus status = PINFOLD_OK;
  if (path) {
    const uint32_t input = path->input - 1, output = path->output - plot->facts->first_output;
    status =
        pinfold_phase_curve(filter, input, output, LOWEST_HZ, highest_hz(plot), (double)plot->delay,
                            POINTS, trace->phase, trace->group_delay, why);
    if (!status)
      status = pinfold_response_curve(filter, input, output, LOWEST_HZ, highest_hz(plot), 0, POINTS,
                                      gains, why);
  }
  for (size_t i = 0; !status && i < POINTS; i++) {
    trace->group_delay[i] += (float)milliseconds(plot, plot->delay);
    // An inverted path would flicker between the two ends of the scale.
    if (i > 0 && fabsf(trace->phase[i]) > 179 && trace->phase[i] * trace->phase[i - 1] < 0)
      trace->phase[i] -= copysignf(360, trace->phase[i]);
    if (!path || gains[i] < path->analysis.peak_gain_db - RESPONSE_RANGE_DB)
      trace->phase[i] = trace->group_delay[i] = NAN;
  }
  return status;
}

static PinfoldStatus measure(const Plot *plot, Trace *t, PinfoldError *why) {
  const PinfoldFilter *filter = plot->facts->filter;
  const uint32_t input = t->path ? t->path->input - 1 : PINFOLD_ALL;
  const uint32_t output = t->path ? t->path->output - plot->facts->first_output : PINFOLD_ALL;
  PinfoldStatus status = pinfold_waveform_curve(filter, input, output, plot->frames,
                                                plot->time_points, t->lowest, t->highest, why);
  if (!status)
    status =
        pinfold_decay_curve(filter, input, output, plot->frames, plot->time_points, t->decay, why);
  if (!status)
    status = pinfold_response_curve(filter, input, output, LOWEST_HZ, highest_hz(plot),
                                    SMOOTHING_OCTAVES, POINTS, t->response, why);
  return status ? status : measure_phase(plot, t->path ? t->path : plot->strongest, t, why);
}

static Panel begin_panel(const Plot *plot, int index, const char *title, double low, double high) {
  const Panel panel = {plot->file, FIRST_TOP + index * PANEL_PITCH, PANEL_HEIGHT, low, high};
  char whole_title[160];
  if (index >= PHASE && plot->strongest) {
    (void)snprintf(whole_title, sizeof whole_title, "%s, of the strongest path: in %u to out %u",
                   title, plot->strongest->input, plot->strongest->output);
    title = whole_title;
  }
  panel_frame(&panel, title);
  if (index < RESPONSE)
    panel_mark_times(&panel, milliseconds(plot, plot->frames) / 1000);
  else
    panel_mark_frequencies(&panel, LOWEST_HZ, highest_hz(plot));
  return panel;
}

/// Each trace has a lane, and all lanes one scale. A short filter shows as its single taps.
static void draw_waveforms(const Plot *plot) {
  const double peak = plot->shown->peak;
  const Panel panel = begin_panel(plot, WAVEFORM, "Waveform", 0, 1);
  const double reach = peak > 0 ? peak * 1.05 : 1, spacing = POINTS / (double)plot->time_points;
  const double height = panel.height / (double)plot->trace_count;
  for (size_t t = 0; t < plot->trace_count; t++) {
    const Trace *trace = &plot->traces[t];
    const Panel lane = {plot->file, panel.top + (double)t * height, height, -reach, reach};
    panel_mark_value(&lane, 0, "");
    if (t == 0 && peak > 0)
      panel_mark_value(&lane, peak, "");
    const double width = fmin(fmax(spacing * 0.6, 1.2), 4);
    svg_begin_group(plot->file, colours[t], NULL);
    svg_begin_bars(plot->file, "fill='currentColor'");
    for (size_t i = 0; i < plot->time_points; i++)
      svg_bar(plot->file, PANEL_LEFT + (double)i * spacing - width / 2,
              panel_y(&lane, fmax(trace->highest[i], 0)) - 0.3, width,
              panel_y(&lane, fmin(trace->lowest[i], 0)) + 0.3);
    svg_end_points(plot->file);
    svg_end_group(plot->file);
  }
}

static void draw_decays(const Plot *plot) {
  const Panel panel =
      begin_panel(plot, DECAY, "Decay: the energy still to come", -DECAY_RANGE_DB, 0);
  panel_mark_values(&panel, 0, " dB");
  for (size_t t = 0; t < plot->trace_count; t++)
    panel_curve(&panel, colours[t], plot->traces[t].decay, plot->time_points,
                POINTS / (double)plot->time_points, INFINITY);
}

static void draw_spectrum(const Panel *panel, size_t trace, const float *values,
                          double longest_step) {
  panel_curve(panel, colours[trace], values, POINTS, POINTS / (POINTS - 1.0), longest_step);
}

static void draw_responses(const Plot *plot) {
  double high = PINFOLD_SILENCE_DB, low = INFINITY;
  for (size_t t = 0; t < plot->trace_count; t++)
    for (size_t i = 0; i < POINTS; i++) {
      high = fmax(high, fmin(plot->traces[t].response[i], 1000));
      low = fmin(low, plot->traces[t].response[i]);
    }
  high = ceil((high + 1) / 5) * 5;
  low = fmin(fmax(floor((low - 1) / 5) * 5, high - RESPONSE_RANGE_DB), high - 10);
  const Panel panel = begin_panel(plot, RESPONSE, "Frequency response, in 1/12 octaves", low, high);
  panel_mark_values(&panel, 0, " dB");
  for (size_t t = 0; t < plot->trace_count; t++)
    draw_spectrum(&panel, t, plot->traces[t].response, INFINITY);
}

static void draw_phases(const Plot *plot) {
  char title[64] = "Phase";
  if (plot->delay)
    (void)snprintf(title, sizeof title, "Phase, less %.2f ms of delay",
                   milliseconds(plot, plot->delay));
  const Panel panel = begin_panel(plot, PHASE, title, -190, 190);
  panel_mark_values(&panel, 90, "°");
  for (size_t t = 0; t < plot->trace_count; t++)
    draw_spectrum(&panel, t, plot->traces[t].phase, 180);
}

static int by_value(const void *one, const void *other) {
  const float a = *(const float *)one, b = *(const float *)other;
  return (a > b) - (a < b);
}

/// A notch gives a spike of any height, so the scale leaves out each trace's extremes.
static void draw_group_delays(const Plot *plot) {
  enum { OUTLIERS_ONE_IN = 50 };
  double low = INFINITY, high = -INFINITY;
  for (const Trace *t = plot->traces; t < plot->traces + plot->trace_count; t++) {
    float sorted[POINTS];
    size_t count = 0;
    for (size_t i = 0; i < POINTS; i++)
      if (isfinite(t->group_delay[i]))
        sorted[count++] = t->group_delay[i];
    if (!count)
      continue;
    qsort(sorted, count, sizeof *sorted, by_value);
    low = fmin(low, sorted[count / OUTLIERS_ONE_IN]);
    high = fmax(high, sorted[count - 1 - count / OUTLIERS_ONE_IN]);
  }
  if (low > high)
    low = high = 0;
  const double margin = fmax((high - low) / 4, fmax(0.1, fabs(high) / 1000));
  const Panel panel = begin_panel(plot, GROUP_DELAY, "Group delay", low - margin, high + margin);
  panel_mark_values(&panel, 0, " ms");
  for (size_t t = 0; t < plot->trace_count; t++)
    draw_spectrum(&panel, t, plot->traces[t].group_delay, INFINITY);
}

static void draw_legend(const Plot *plot) {
  enum { Y = 84 };
  const double entry_width = fmin(150, PANEL_WIDTH / (double)plot->trace_count);
  for (size_t t = 0; t < plot->trace_count; t++) {
    const Path *path = plot->traces[t].path;
    const double x = PANEL_LEFT + (double)t * entry_width;
    svg_begin_group(plot->file, colours[t], NULL);
    svg_line(plot->file, x, Y - 4, x + 12, Y - 4, "stroke='currentColor' stroke-width='4'");
    svg_end_group(plot->file);
    if (path)
      svg_text(plot->file, x + 16, Y, "", "in %u to out %u", path->input, path->output);
    else
      svg_text(plot->file, x + 16, Y, "", "all paths together; --path IN:OUT shows one");
  }
}

static void draw_heading(const Plot *plot, double height) {
  const Facts *facts = plot->facts;
  const PinfoldAnalysis *shown = plot->shown;
  FILE *file = plot->file;
  const char *name = facts->ir->file_count ? basename(facts->ir->files[0].path) : "";
  (void)fputs("<?xml version='1.0' encoding='UTF-8'?>\n", file);
  svg_begin(file, WIDTH, height, name, "font-family='sans-serif' font-size='12' fill='#555'");
  svg_rectangle(file, 0, 0, WIDTH, height, "fill='#fff'");
  svg_text(file, PANEL_LEFT, 36, HEADING(20), "%s", name);
  char decay[32] = "";
  if (shown->decay_seconds > 0)
    (void)snprintf(decay, sizeof decay, " · decay %.3g s", shown->decay_seconds);
  svg_text(file, PANEL_LEFT, 58, "font-size='13'",
           "%u × %u, %s · %zu taps at %u Hz · peak at %.2f ms · peak gain %+.1f dB%s",
           facts->inputs, facts->outputs, pinfold_layout_name(facts->ir->layout), shown->length,
           facts->rate, milliseconds(plot, shown->peak_position), shown->peak_gain_db, decay);
}

static void draw(FILE *file, const void *content) {
  Plot plot = *(const Plot *)content;
  plot.file = file;
  const double map_top = FIRST_TOP + PANELS * PANEL_PITCH, map_height = path_map_height(plot.facts);
  draw_heading(&plot, map_top + map_height - 24);
  draw_legend(&plot);
  draw_waveforms(&plot);
  draw_decays(&plot);
  draw_responses(&plot);
  draw_phases(&plot);
  draw_group_delays(&plot);
  if (map_height > 0)
    path_map_draw(file, map_top, plot.facts);
  svg_end(file);
}

bool plot_write(const char *path, const Facts *facts) {
  Plot plot = {.facts = facts,
               .shown = facts->chosen.input ? &facts->chosen.analysis : &facts->whole};
  plot.frames = MAX(plot.shown->length, 1);
  plot.time_points = MIN(plot.frames, POINTS);
  plot.delay = facts->delay ? facts->delay : plot.shown->peak_position;
  choose_traces(&plot);
  PinfoldError why;
  for (size_t t = 0; t < plot.trace_count; t++)
    if (measure(&plot, &plot.traces[t], &why))
      return FAILED("%s: %s", path, why.message);
  return target_save(path, draw, &plot);
}
