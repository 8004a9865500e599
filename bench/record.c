// SPDX-License-Identifier: ISC
#include "record.h"

#include "common/console.h"

#include <math.h>
#include <time.h>

enum { FORMAT_VERSION = 1, BINS_TO_A_STEP = 8 };

json_t *record_number(double value) {
  if (!isfinite(value))
    return json_null();
  return value == trunc(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

const char *record_row_name(const RowSpec *spec) {
  if (spec->kind >= ROW_FLOOR)
    return spec->kind == ROW_FLOOR ? "floor" : "zita";
  return pinfold_backend_name(spec->settings.backend);
}

const char *record_via_name(RowKind kind) {
  return kind == ROW_LADSPA ? "ladspa" : kind == ROW_LV2 ? "lv2" : "api";
}

const char *record_signal_name(RowSignal signal) {
  return signal == SIGNAL_SILENCE ? "silence" : signal == SIGNAL_FADING ? "fading" : "noise";
}

static json_t *record_gpu(const PinfoldDevice *gpu) {
  return json_pack("{so sI si si}", "name", text_json(gpu->name), "memory_bytes",
                   (json_int_t)gpu->memory_bytes, "pcie_generation", (int)gpu->pcie_generation,
                   "pcie_lanes", (int)gpu->pcie_lanes);
}

json_t *record_document(const Machine *machine) {
  char date[32];
  struct tm fields;
  const time_t now = time(NULL);
  strftime(date, sizeof date, "%FT%TZ", gmtime_r(&now, &fields));
  json_t *about =
      json_pack("{so si ss sb so}", "cpu", text_json(machine->cpu), "cores", (int)machine->cores,
                "instructions", pinfold_cpu_instructions(), "realtime", machine->realtime, "gpu",
                machine->has_gpu ? record_gpu(&machine->gpu) : json_null());
  json_t *document =
      json_pack("{si ss ss si so}", "format", FORMAT_VERSION, "pinfold", pinfold_version(), "date",
                date, "rate", BENCH_RATE, "machine", about);
  static const char *const lists[] = {
      "sections", "rows",  "targets", "failures", "transfers", "scattered_reads",
      "capacity", "loads", "renders", "levels",   "ffts",      "motion",
      NULL};
  for (const char *const *list = lists; *list; list++)
    json_object_set_new(document, *list, json_array());
  return document;
}

json_t *record_read(const char *path) {
  json_error_t error;
  json_t *document = json_load_file(path, 0, &error);
  if (json_is_array(json_object_get(document, "rows")))
    return document;
  console_fail("%s: %s", path, document ? "it is not from pinfold bench --json" : error.text);
  json_decref(document);
  return NULL;
}

static json_t *record_plan(const PinfoldPlan *plan) {
  if (!plan->level_count)
    return json_null();
  json_t *levels = json_array();
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    json_array_append_new(levels, json_pack("{ss sb si si si si}", "executor",
                                            pinfold_backend_name(level->executor), "in_call",
                                            level->in_call, "partition", (int)level->partition,
                                            "partitions", (int)level->partitions, "offset",
                                            (int)level->offset, "slack", (int)level->slack));
  return json_pack("{ss ss so so}", "backend", pinfold_backend_name(plan->backend), "timing",
                   pinfold_timing_name(plan->timing), "reason", text_json(plan->reason), "levels",
                   levels);
}

// Pairs of an upper bound in microseconds and the calls up to it that no earlier pair holds.
static json_t *record_histogram(const Histogram *calls) {
  json_t *steps = json_array();
  uint64_t count = 0;
  for (size_t end = 1; end <= HISTOGRAM_BINS; end++) {
    count += calls->bins[end - 1];
    if (end % BINS_TO_A_STEP || !count)
      continue;
    json_array_append_new(
        steps, json_pack("[fI]", (double)histogram_edge_ns(end) / 1000, (json_int_t)count));
    count = 0;
  }
  return steps;
}

static void set_number(json_t *object, const char *key, double value) {
  json_object_set_new(object, key, record_number(value));
}

json_t *record_spec(const char *section, const RowSpec *spec) {
  json_t *entry =
      json_pack("{ss ss ss ss ss ss sb sb sb sb}", "section", section, "backend",
                record_row_name(spec), "timing", pinfold_timing_name(spec->settings.timing), "via",
                record_via_name(spec->kind), "signal", record_signal_name(spec->signal), "late",
                pinfold_late_name(spec->settings.late), "paced", !spec->free_running, "hog",
                spec->hog, "visitors", spec->visitors, "check_all", spec->check_all);
  json_object_set_new(entry, "precision",
                      json_string(row_wants_compact(spec) ? "compact" : "full"));
  set_number(entry, "inputs", spec->inputs);
  set_number(entry, "outputs", spec->outputs);
  set_number(entry, "ir_seconds", spec->ir_seconds);
  set_number(entry, "instances", spec->instances);
  set_number(entry, "sets", spec->sets ? (double)spec->sets : NAN);
  set_number(entry, "block", spec->settings.block);
  set_number(entry, "period_us", row_period_us(spec));
  set_number(entry, "seconds", spec->seconds);
  set_number(entry, "slack_ms", spec->settings.slack_ms);
  set_number(entry, "gpu_memory_bytes", (double)spec->settings.gpu_memory);
  set_number(entry, "stall_ms", spec->stall_ms);
  return entry;
}

json_t *record_row(const char *section, const Row *row, const Ratios *ratios) {
  json_t *entry = record_spec(section, &row->spec);
  json_object_set_new(entry, "failure", row->failed ? text_json(row->why.message) : json_null());
  for (size_t index = 0; index < FIGURE_COUNT; index++)
    set_number(entry, figure_name(index), figure_value(&row->result.figures, index));
  set_number(entry, "p50_to_floor", ratios->p50_to_floor);
  set_number(entry, "p99_to_floor", ratios->p99_to_floor);
  set_number(entry, "p50_to_memcpy", ratios->p50_to_memcpy);
  set_number(entry, "cpu_to_zita", ratios->cpu_to_zita);
  json_object_set_new(entry, "plan", record_plan(&row->result.plan));
  json_object_set_new(entry, "histogram", record_histogram(&row->result.calls));
  return entry;
}
