// SPDX-License-Identifier: ISC
#include "facts_json.h"

#include <math.h>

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
  PinfoldIr *const *layers = facts->loaded->blended.layers;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    for (size_t i = 0; layers[l] && i < layers[l]->warning_count; i++)
      warnings = json_grow(warnings, text_json(layers[l]->warnings[i]));
  return json_pack("{ss so so si sI so so ss si si si si si si}", "version", pinfold_version(),
                   "files", files, "format", text_json(ir->format), "file_channels",
                   (int)ir->channels, "file_frames", (json_int_t)ir->file_frames, "file_rate",
                   ir->file_rate ? json_integer(ir->file_rate) : json_null(), "warnings", warnings,
                   "layout", pinfold_layout_name(ir->layout), "inputs", (int)facts->inputs,
                   "outputs", (int)facts->outputs, "paths",
                   (int)pinfold_filter_paths(facts->filter), "rate", (int)facts->rate,
                   "added_frames", (int)ir->added_frames, "all_outputs", (int)ir->all_outputs);
}

static json_t *bank_json(const PinfoldBankInfo *bank) {
  if (!bank)
    return json_null();
  json_t *chosen = json_array();
  for (const PinfoldChosenSet *set = bank->chosen; set < bank->chosen + bank->chosen_count; set++)
    chosen = json_grow(chosen, json_pack("{si si si sf ss}", "input", (int)set->input + 1, "set",
                                         (int)set->set, "emitter", (int)set->emitter, "weight",
                                         (double)set->weight, "place", set->place));
  return json_pack("{ss ss si si si so}", "convention", bank->convention, "grid", bank->grid,
                   "sets", (int)bank->sets, "emitters", (int)bank->emitters, "receivers",
                   (int)bank->receivers, "chosen", chosen);
}

static json_t *chain_json(const Facts *facts) {
  const PinfoldIr *ir = facts->ir;
  json_t *stages = json_array();
  for (size_t i = 0; i < ir->stage_count; i++) {
    const PinfoldIrStage *stage = &ir->stages[i];
    stages = json_grow(stages,
                       json_pack("{so so si si sI}", "name", text_json(stage->name), "format",
                                 text_json(stage->format), "inputs", (int)stage->inputs, "outputs",
                                 (int)stage->outputs, "length", (json_int_t)stage->frames));
  }
  return json_pack("{so si so}", "stages", stages, "filter_latency", (int)facts->delay,
                   "suggested_latency",
                   facts->suggested_delay ? json_integer(facts->suggested_delay) : json_null());
}

static json_t *layers_json(const Blended *blended) {
  json_t *layers = json_array();
  for (uint32_t l = 0; l < PINFOLD_LAYERS && blended->layers[l]; l++) {
    const PinfoldLive *live = &blended->live;
    layers = json_grow(
        layers,
        json_pack("{so sf sf sb}", "file", text_json(blended->layers[l]->files[0].path), "gain_db",
                  pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_GAIN)), "delay_ms",
                  pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_DELAY)), "inverted",
                  pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_INVERT)) != 0));
  }
  return layers;
}

static json_t *levels_json(const Facts *facts) {
  json_t *outputs = json_array();
  for (uint32_t o = 0; o < facts->outputs; o++)
    outputs = json_grow(outputs, json_pack("{si so so}", "output", (int)(facts->first_output + o),
                                           "gain_db", number_json(facts->output_gains_db[o]), "hz",
                                           number_json(facts->output_gains_hz[o])));
  return json_pack("{so so}", "loudness_db", number_json(facts->loudness_db), "worst_case",
                   outputs);
}

json_t *facts_json(const Facts *facts) {
  json_t *matrix = json_array();
  const Path *paths = facts->chosen.input ? &facts->chosen : facts->paths;
  for (const Path *path = paths; path < paths + (facts->chosen.input ? 1 : facts->path_count);
       path++) {
    json_t *ends = json_pack("{si si}", "input", (int)path->input, "output", (int)path->output);
    matrix = json_grow(matrix, merged(ends, analysis_json(&path->analysis)));
  }
  json_t *all = merged(source_json(facts), chain_json(facts));
  all = merged(all, json_pack("{so so}", "bank", bank_json(facts->ir->bank), "layers",
                              layers_json(&facts->loaded->blended)));
  all = merged(merged(all, analysis_json(&facts->whole)), levels_json(facts));
  return merged(all, json_pack("{so so}", "matrix", matrix, "plan", plan_json(&facts->plan)));
}
