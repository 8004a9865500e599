// SPDX-License-Identifier: ISC
#include "facts.h"

#include "base/memory.h"
#include "common/console.h"

#include <math.h>
#include <stdlib.h>

static PinfoldStatus analyse_path(const Facts *facts, Path *path, PinfoldError *why) {
  return pinfold_analyse(facts->filter, path->input - 1, path->output - facts->first_output,
                         &path->analysis, why);
}

static PinfoldStatus analyse_paths(Facts *facts, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t cell = 0; !status && cell < facts->inputs * facts->outputs; cell++) {
    const uint32_t input = cell / facts->outputs, output = cell % facts->outputs;
    if (!pinfold_filter_path_length(facts->filter, input, output))
      continue;
    Path *path = &facts->paths[facts->path_count++];
    *path = (Path){.input = input + 1, .output = facts->first_output + output};
    status = analyse_path(facts, path, why);
  }
  return status;
}

static bool has_chosen_path(const Facts *facts) {
  const Path *path = &facts->chosen;
  const uint32_t output = path->output - facts->first_output;
  if (path->input <= facts->inputs && output < facts->outputs &&
      pinfold_filter_path_length(facts->filter, path->input - 1, output))
    return true;
  return FAILED(
      "%s: has no path from input %u to output %u; its inputs are 1-%u, and its outputs %u-%u",
      facts->options->files[0], path->input, path->output, facts->inputs, facts->first_output,
      facts->first_output + facts->outputs - 1);
}

static PinfoldStatus measure_outputs(Facts *facts, PinfoldError *why) {
  const Loaded *loaded = facts->loaded;
  PinfoldFilter *mixed;
  PinfoldStatus status = pinfold_mix_down(loaded->filter, loaded->dry, loaded->wet, &mixed, why);
  if (!status)
    status = pinfold_output_gains(mixed, facts->output_gains_db, facts->output_gains_hz, why);
  pinfold_filter_unref(mixed);
  return status;
}

bool facts_gather(Facts *facts, const Options *options, const Loaded *loaded, bool every_path) {
  const PinfoldFilter *filter = facts->filter = loaded->filter;
  facts->options = options;
  facts->loaded = loaded;
  facts->ir = loaded->ir;
  facts->delay = pinfold_filter_latency(filter);
  facts->suggested_delay = loaded->blended.is_shaped ? loaded->ir->suggested_latency : 0;
  facts->inputs = pinfold_filter_inputs(filter);
  facts->outputs = pinfold_filter_outputs(filter);
  facts->rate = pinfold_filter_rate(filter);
  facts->first_output = options->ir.slice_first + 1;
  if (facts->chosen.input && !has_chosen_path(facts))
    return false;
  const uint32_t paths = pinfold_filter_paths(filter);
  facts->paths = calloc(paths + 1, sizeof *facts->paths);
  if (!facts->paths)
    return FAILED("out of memory");
  const bool list = every_path || (paths > 1 && paths <= MOST_ROWS_LISTED);
  facts->loudness_db = NAN;
  PinfoldError why;
  if (pinfold_plan(filter, &options->settings, &facts->plan, &why) ||
      memory_check(facts->plan.host_bytes, &why) ||
      pinfold_analyse(filter, PINFOLD_ALL, PINFOLD_ALL, &facts->whole, &why) ||
      (paths <= MOST_ROWS_LISTED && pinfold_loudness(filter, &facts->loudness_db, &why)) ||
      measure_outputs(facts, &why) ||
      (facts->chosen.input && analyse_path(facts, &facts->chosen, &why)) ||
      (list && analyse_paths(facts, &why))) {
    options_blame(options, &why);
    return false;
  }
  return true;
}
