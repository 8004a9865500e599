// SPDX-License-Identifier: ISC
// pinfold info: what was read, and the plan that it would get.
#include "base/ascii.h"
#include "base/numbers.h"
#include "commands.h"
#include "common/console.h"
#include "common/target.h"
#include "facts_json.h"
#include "facts_text.h"
#include "plot.h"

#include <stdlib.h>
#include <string.h>

static bool read_path(const Flag *flag, const char *text, PinfoldError *why) {
  char *end;
  const long input = strtol(text, &end, 10);
  const long output = *end && strchr(":,", *end) ? strtol(end + 1, &end, 10) : 0;
  if (*end || MIN(input, output) < 1 || MAX(input, output) > (long)PINFOLD_MAX_CHANNELS)
    return flag_error(why, "'%s' is not an input and an output, such as 1:2", text);
  *(Path *)flag->target = (Path){.input = (uint32_t)input, .output = (uint32_t)output};
  return true;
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
  Facts facts = {0};
  bool json = false;
  const char *plot = NULL;
  uint32_t rate = 0;
  CommandLine line = {.name = "info",
                      .synopsis = "--ir FILE [OPTIONS]",
                      .summary = "Describes a filter, and the plan that it would get."};
  const Flag flags[] = {
      {"json", NULL, "print JSON", flag_switch, .target = &json},
      {"plot", "FILE", "draw waveform, response, phase and the paths as SVG", flag_text,
       .target = &plot},
      {"path", "IN:OUT", "list and draw this path alone", read_path, .target = &facts.chosen},
      {"rate", "HZ", "the stream's sample rate; by default the file's", flag_count, .target = &rate,
       PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
      {0}};
  flags_add(&line, "Output", flags);
  Options options;
  options_parse(&options, &line, true, argc, argv);
  options.ir.rate = rate;
  check_plot_name(&line, plot);
  const bool plot_is_output = target_is_stdout(plot);
  if (plot_is_output && json)
    flags_refuse(&line, "--plot - and --json cannot share standard output");
  Loaded loaded;
  PinfoldError why;
  bool good = (!loaded_read(&loaded, &options, &why) || FAILED("%s", why.message)) &&
              (!plot || loaded_is_spared(&loaded, plot, "plot")) &&
              facts_gather(&facts, &options, &loaded, json || plot) &&
              (!plot || plot_write(plot, &facts));
  if (good && json)
    good = json_print(facts_json(&facts));
  else if (good && !plot_is_output)
    facts_print(&facts);
  free(facts.paths);
  loaded_clear(&loaded);
  options_free(&options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
