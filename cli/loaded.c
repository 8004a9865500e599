// SPDX-License-Identifier: ISC
#include "loaded.h"

#include "common/console.h"
#include "common/target.h"

#include <pinfold/analysis.h>

/// As shaping.h states.
#define SHORTEST_REVERB_SECONDS 0.15F

PinfoldStatus loaded_read(Loaded *loaded, const Options *options, PinfoldError *why) {
  *loaded = (Loaded){.dry = options->dry, .wet = options->wet};
  pinfold_live_mix(&options->blend.live, &loaded->dry, &loaded->wet);
  PinfoldStatus status = blend_load(&options->blend, &options->ir, false, &loaded->blended, why);
  if (!status)
    status = blend_filter(&loaded->blended, &options->ir, &loaded->filter, why);
  loaded->seeks_reverb = blend_changes_reverb(&options->ir) && !loaded->blended.is_shaped;
  loaded->ir = status ? NULL : loaded->blended.layers[0];
  return status;
}

void loaded_clear(Loaded *loaded) {
  pinfold_filter_unref(loaded->filter);
  blend_clear(&loaded->blended);
  *loaded = (Loaded){0};
}

bool loaded_is_spared(const Loaded *loaded, const char *path, const char *result) {
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldIr *ir = loaded->blended.layers[l];
    for (size_t i = 0; ir && i < ir->file_count; i++)
      if (target_replaces(path, ir->files[i].path))
        return FAILED("%s: the %s would replace a file of the filter", path, result);
  }
  return true;
}

static bool is_reverb(const PinfoldFilter *filter) {
  PinfoldAnalysis analysis;
  return pinfold_analyse(filter, PINFOLD_ALL, PINFOLD_ALL, &analysis, NULL) ||
         analysis.decay_seconds >= SHORTEST_REVERB_SECONDS;
}

void loaded_warn(const Loaded *loaded) {
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldIr *ir = loaded->blended.layers[l];
    for (size_t i = 0; ir && i < ir->warning_count; i++)
      console_say("warning: %s", ir->warnings[i]);
    if (ir && loaded->seeks_reverb && !is_reverb(ir->filter))
      console_say("warning: %s: is no reverb, so its time stays as it is", ir->files[0].name);
  }
  const size_t length = pinfold_filter_length(loaded->filter);
  if (length && pinfold_filter_latency(loaded->filter) >= length)
    console_say("warning: %s: has only %zu taps, so its delay cannot be the %u frames of --latency",
                loaded->ir->files[0].name, length, pinfold_filter_latency(loaded->filter));
}
