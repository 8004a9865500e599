// SPDX-License-Identifier: ISC
// pinfold info: what was read, and the plan that it would get.
#include "base/ascii.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "commands.h"
#include "common/console.h"
#include "common/json.h"
#include "common/target.h"
#include "options.h"
#include "plot.h"

#include <pinfold/analysis.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES_LISTED = 8, MOST_PATHS_LISTED = 32 };

typedef struct {
  uint32_t input, output; ///< From 1, as in the whole matrix.
  PinfoldAnalysis analysis;
} Path;

typedef struct {
  PinfoldIr *ir;
  uint32_t inputs, outputs, rate, first_output;
  uint32_t given_rate; ///< For files that do not say.
  PinfoldAnalysis whole;
  Path *paths;
  uint32_t paths_listed;
  PinfoldPlan plan;
} Facts;

static PinfoldStatus analyse_paths(Facts *facts, PinfoldError *why) {
  const PinfoldFilter *filter = facts->ir->filter;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t cell = 0; !status && cell < facts->inputs * facts->outputs; cell++) {
    const uint32_t input = cell / facts->outputs, output = cell % facts->outputs;
    if (!pinfold_filter_path_length(filter, input, output))
      continue;
    Path *path = &facts->paths[facts->paths_listed++];
    *path = (Path){.input = input + 1, .output = facts->first_output + output};
    status = pinfold_analyse(filter, input, output, &path->analysis, why);
  }
  return status;
}

static bool gather(Facts *facts, const Options *options, bool every_path) {
  const PinfoldFilter *filter = facts->ir->filter;
  facts->inputs = pinfold_filter_inputs(filter);
  facts->outputs = pinfold_filter_outputs(filter);
  facts->rate = pinfold_filter_rate(filter);
  facts->given_rate = options->ir.ir_rate;
  facts->first_output = options->ir.slice_first + 1;
  const uint32_t paths = pinfold_filter_paths(filter);
  facts->paths = calloc(paths + 1, sizeof *facts->paths);
  if (!facts->paths)
    return FAILED("out of memory");
  const bool list = every_path || (paths > 1 && paths <= MOST_PATHS_LISTED);
  PinfoldError why;
  if (pinfold_plan(filter, &options->settings, &facts->plan, &why) ||
      memory_check(facts->plan.host_bytes, &why) ||
      pinfold_analyse(filter, PINFOLD_ALL, PINFOLD_ALL, &facts->whole, &why) ||
      (list && analyse_paths(facts, &why))) {
    options_blame(options, &why);
    return false;
  }
  return true;
}

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static double milliseconds(const Facts *facts, size_t frames) {
  return 1000.0 * (double)frames / facts->rate;
}

static void print_source(const Facts *facts) {
  const PinfoldIr *ir = facts->ir;
  for (size_t i = 0; i < ir->file_count && i < MOST_FILES_LISTED; i++) {
    printf("%-11s", i ? "" : ir->file_count > 1 ? "files" : "file");
    console_put_name(stdout, ir->files[i].path);
    putchar('\n');
  }
  if (ir->file_count > MOST_FILES_LISTED)
    printf("           and %zu more\n", ir->file_count - MOST_FILES_LISTED);
  printf("format     %s", ir->format);
  if (ir->channels)
    printf("; %u channel%s, %" PRIu64 " frames", ir->channels, plural(ir->channels),
           ir->file_frames);
  printf("\nrate       %u Hz", facts->rate);
  const uint32_t own_rate = ir->file_rate ? ir->file_rate : facts->given_rate;
  if (!own_rate)
    printf(", assumed: no file says its rate, and --ir-rate gives one");
  else if (own_rate != facts->rate)
    printf(", resampled from %u Hz, which adds %u frames of delay", own_rate, ir->added_frames);
  else if (ir->added_frames)
    printf("; other files are resampled, which adds %u frames of delay", ir->added_frames);
  const uint32_t paths = pinfold_filter_paths(ir->filter);
  printf("\nlayout     %s: %u input%s, %u output%s, %u path%s", pinfold_layout_name(ir->layout),
         facts->inputs, plural(facts->inputs), facts->outputs, plural(facts->outputs), paths,
         plural(paths));
  if (facts->outputs != ir->all_outputs)
    printf(" (outputs %u-%u of %u)", facts->first_output, facts->first_output + facts->outputs - 1,
           ir->all_outputs);
  putchar('\n');
}

static void print_figures(const Facts *facts) {
  const PinfoldAnalysis *whole = &facts->whole;
  printf("length     %zu tap%s, %.1f ms\n", whole->length, plural(whole->length),
         milliseconds(facts, whole->length));
  printf("peak       %.4g (%+.1f dB) at tap %zu, %.2f ms\n", whole->peak, 20 * log10f(whole->peak),
         whole->peak_position, milliseconds(facts, whole->peak_position));
  printf("peak gain  %+.1f dB at %.0f Hz\n", whole->peak_gain_db, whole->peak_gain_hz);
  printf("level      %+.1f dB for white noise, on the loudest output\n", whole->level_db);
  if (whole->decay_seconds > 0)
    printf("decay      %.3g s to fall by 60 dB\n", whole->decay_seconds);
  else
    printf("decay      none to measure\n");
}

static void print_paths(const Facts *facts) {
  if (facts->paths_listed)
    printf("\n   in  out      taps   peak at  peak gain     level     decay\n");
  for (const Path *path = facts->paths; path < facts->paths + facts->paths_listed; path++) {
    const PinfoldAnalysis *own = &path->analysis;
    printf("  %3u  %3u  %8zu  %8zu  %+6.1f dB %+6.1f dB", path->input, path->output, own->length,
           own->peak_position, own->peak_gain_db, own->level_db);
    if (own->decay_seconds > 0)
      printf("  %6.3f s\n", own->decay_seconds);
    else
      printf("         -\n");
  }
}

static uint32_t first_compact_tap(const PinfoldPlan *plan) {
  return plan->compact_from - MIN(plan->latency, plan->compact_from);
}

static void print_plan(const Facts *facts) {
  const PinfoldPlan *plan = &facts->plan;
  printf("\nplan       back end %s, timing %s, for blocks of %u frames\n",
         pinfold_backend_name(plan->backend), pinfold_timing_name(plan->timing), plan->block);
  printf("why        %s\n", plan->reason);
  printf("latency    %u frames, %.2f ms\n", plan->latency, milliseconds(facts, plan->latency));
  printf("memory     %.1f MiB on the host", (double)plan->host_bytes / (1 << 20));
  if (plan->device_bytes)
    printf(", %.1f MiB on the GPU", (double)plan->device_bytes / (1 << 20));
  if (plan->compact_from)
    printf("\nprecision  compact from tap %u, %.0f ms", first_compact_tap(plan),
           milliseconds(facts, first_compact_tap(plan)));
  else
    printf("\nprecision  full");
  printf("\nCPU load   about %.1f %% of one core\n", 100.0 * plan->cpu_load);
  printf("\n  first tap  partitions  each of  computed by\n");
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    printf("  %9u  %10u  %7u  %s, %s\n", level->offset - plan->latency, level->partitions,
           level->partition, pinfold_backend_name(level->executor),
           level->in_call ? "in the call" : "in the background");
}

static void print_text(const Facts *facts) {
  print_source(facts);
  print_figures(facts);
  print_paths(facts);
  print_plan(facts);
  (void)fflush(stdout);
  options_warn(facts->ir);
}

/// JSON has no infinity, which a sum of huge taps can reach.
static json_t *number_json(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

/// Adds the fields of `more` to `object`, and frees it.
static json_t *merged(json_t *object, json_t *more) {
  const bool good = json_object_update(object, more) == 0;
  json_decref(more);
  if (!good)
    json_decref(object);
  return good ? object : NULL;
}

static json_t *analysis_json(const PinfoldAnalysis *analysis) {
  return json_pack(
      "{sI sI so so so so so}", "length", (json_int_t)analysis->length, "peak_position",
      (json_int_t)analysis->peak_position, "peak", number_json(analysis->peak), "peak_gain_db",
      number_json(analysis->peak_gain_db), "peak_gain_hz", number_json(analysis->peak_gain_hz),
      "level_db", number_json(analysis->level_db), "decay_seconds",
      analysis->decay_seconds > 0 ? number_json(analysis->decay_seconds) : json_null());
}

static json_t *plan_json(const PinfoldPlan *plan) {
  json_t *levels = json_array();
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    levels = json_grow(levels, json_pack("{si si si ss sb si}", "first_tap",
                                         (int)(level->offset - plan->latency), "partitions",
                                         (int)level->partitions, "partition", (int)level->partition,
                                         "executor", pinfold_backend_name(level->executor),
                                         "in_call", level->in_call, "slack", (int)level->slack));
  return json_pack("{ss ss so si si sI sI ss so so so}", "backend",
                   pinfold_backend_name(plan->backend), "timing", pinfold_timing_name(plan->timing),
                   "reason", text_json(plan->reason), "block", (int)plan->block, "latency",
                   (int)plan->latency, "host_bytes", (json_int_t)plan->host_bytes, "device_bytes",
                   (json_int_t)plan->device_bytes, "precision",
                   plan->compact_from ? "compact" : "full", "first_compact_tap",
                   plan->compact_from ? json_integer(first_compact_tap(plan)) : json_null(),
                   "cpu_load", number_json(plan->cpu_load), "levels", levels);
}

static json_t *source_json(const Facts *facts) {
  const PinfoldIr *ir = facts->ir;
  json_t *files = json_array(), *warnings = json_array();
  for (size_t i = 0; i < ir->file_count; i++)
    files = json_grow(files, text_json(ir->files[i].path));
  for (size_t i = 0; i < ir->warning_count; i++)
    warnings = json_grow(warnings, text_json(ir->warnings[i]));
  return json_pack("{ss so so si sI so so ss si si si si si si}", "version", pinfold_version(),
                   "files", files, "format", text_json(ir->format), "file_channels",
                   (int)ir->channels, "file_frames", (json_int_t)ir->file_frames, "file_rate",
                   ir->file_rate ? json_integer(ir->file_rate) : json_null(), "warnings", warnings,
                   "layout", pinfold_layout_name(ir->layout), "inputs", (int)facts->inputs,
                   "outputs", (int)facts->outputs, "paths", (int)pinfold_filter_paths(ir->filter),
                   "rate", (int)facts->rate, "added_frames", (int)ir->added_frames, "all_outputs",
                   (int)ir->all_outputs);
}

static json_t *facts_json(const Facts *facts) {
  json_t *matrix = json_array();
  for (const Path *path = facts->paths; path < facts->paths + facts->paths_listed; path++) {
    json_t *ends = json_pack("{si si}", "input", (int)path->input, "output", (int)path->output);
    matrix = json_grow(matrix, merged(ends, analysis_json(&path->analysis)));
  }
  return merged(merged(source_json(facts), analysis_json(&facts->whole)),
                json_pack("{so so}", "matrix", matrix, "plan", plan_json(&facts->plan)));
}

static void check_plot_name(const CommandLine *line, const char *path) {
  static const char *const others[] = {".png", ".jpg",  ".jpeg", ".gif", ".webp", ".avif", ".bmp",
                                       ".tif", ".tiff", ".pdf",  ".eps", ".ps",   ".svgz"};
  const char *extension = path ? strrchr(path, '.') : NULL;
  for (size_t i = 0; extension && i < COUNT_OF(others); i++)
    if (ascii_equal(extension, others[i]))
      flags_refuse(line, "--plot: %s: the plot is SVG, so name it .svg", path);
}

int info_main(int argc, char **argv) {
  bool json = false;
  const char *plot = NULL;
  uint32_t rate = 0;
  CommandLine line = {.name = "info",
                      .synopsis = "--ir FILE [OPTIONS]",
                      .summary = "Describes a filter, and the plan that it would get."};
  const Flag flags[] = {{"json", NULL, "print JSON", flag_switch, .target = &json},
                        {"plot", "FILE", "draw waveform, decay and frequency response as SVG",
                         flag_text, .target = &plot},
                        {"rate", "HZ", "the stream's sample rate; by default the file's",
                         flag_count, .target = &rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
                        {0}};
  flags_add(&line, "Output", flags);
  Options options;
  options_parse(&options, &line, true, argc, argv);
  options.ir.rate = rate;
  check_plot_name(&line, plot);
  const bool plot_is_output = target_is_stdout(plot);
  if (plot_is_output && json)
    flags_refuse(&line, "--plot - and --json cannot share standard output");
  Facts facts = {.ir = options_load(&options)};
  bool good = facts.ir && gather(&facts, &options, json) &&
              (!plot || (options_spared(facts.ir, plot, "plot") &&
                         plot_write(plot, facts.ir, &facts.whole, facts.first_output)));
  if (good && json)
    good = json_print(facts_json(&facts));
  else if (good && !plot_is_output)
    print_text(&facts);
  free(facts.paths);
  pinfold_ir_free(facts.ir);
  options_free(&options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
