// SPDX-License-Identifier: ISC
// Charts of cost against block size, IR length and channels, and of the link.
#include "report/chart.h"

#include "base/numbers.h"
#include "report/report.h"

static const char cpu_title[] = "CPU of the whole process, % of one core";

typedef enum { BY_BLOCK, BY_LENGTH, BY_CHANNELS, BY_INSTANCES, SWEEPS } Sweep;

static const struct {
  const char *key, *heading, *x_title;
} sweeps[SWEEPS] = {{"block", "block size", "frames in a callback"},
                    {"ir_seconds", "IR length", "seconds in each path"},
                    {"inputs", "channels", "inputs, and as many outputs"},
                    {"instances", "instances", "instances in one callback"}};

static bool is_plain(const json_t *row, Sweep sweep) {
  return !*text_in(row, "failure") && text_is(row, "signal", "noise") && !flag_in(row, "hog") &&
         !(number_in(row, "stall_ms") > 0) && !(number_in(row, "gpu_memory_bytes") > 0) &&
         (sweep != BY_CHANNELS || number_in(row, "inputs") == number_in(row, "outputs"));
}

// Whether `row` differs from `model` in nothing but what is swept. The floor has no IR.
static bool belongs(const json_t *row, const json_t *model, Sweep sweep) {
  bool same = is_plain(row, sweep) && text_is(row, "section", text_in(model, "section")) &&
              flag_in(row, "paced") == flag_in(model, "paced") &&
              (sweep == BY_CHANNELS || number_in(row, "outputs") == number_in(model, "outputs"));
  for (Sweep other = 0; same && other < SWEEPS; other++)
    same = other == sweep || (other == BY_LENGTH && text_is(row, "backend", "floor")) ||
           number_in(row, sweeps[other].key) == number_in(model, sweeps[other].key);
  return same;
}

static void plot(Chart *chart, const json_t *rows, const json_t *model, Sweep sweep,
                 const char *key) {
  const json_t *row;
  EACH_OF(row, rows) {
    if (belongs(row, model, sweep))
      chart_add(chart, row_method(row).text, row_classes(row).text,
                (ChartPoint){number_in(row, sweeps[sweep].key), number_in(row, key),
                             row_late_calls(row) > 0});
  }
}

// The first row of those that span the most values; NULL unless there are two. The rows of
// most suites differ in more than one way, and make no curve.
static const json_t *widest_sweep(const json_t *rows, Sweep sweep) {
  const json_t *best = NULL;
  size_t most = 1;
  const json_t *model;
  EACH_OF(model, rows) {
    const bool swept = text_is(model, "section", "grid") || text_is(model, "section", "survey") ||
                       text_is(model, "section", "blocks") || text_is(model, "section", "quick") ||
                       text_is(model, "section", "capacity") || text_is(model, "section", "crowds");
    if (!swept || !is_plain(model, sweep) || text_is(model, "backend", "floor"))
      continue;
    Chart chart = {0};
    plot(&chart, rows, model, sweep, "cpu_percent");
    for (size_t s = 0; s < chart.count; s++) {
      best = chart.series[s].count > most ? model : best;
      most = MAX(most, chart.series[s].count);
    }
  }
  return best;
}

static Label conditions_of(const json_t *model, Sweep sweep) {
  Label label = label_of("%s", flag_in(model, "paced") ? "Paced" : "Flat out");
  if (sweep != BY_INSTANCES && number_in(model, "instances") > 1)
    label_append(&label, ", %g instances", number_in(model, "instances"));
  if (sweep != BY_CHANNELS)
    label_append(&label, ", %g\u00D7%g channels", number_in(model, "inputs"),
                 number_in(model, "outputs"));
  if (sweep != BY_LENGTH)
    label_append(&label, ", paths of %g s", number_in(model, "ir_seconds"));
  if (sweep != BY_BLOCK)
    label_append(&label, ", blocks of %g frames", number_in(model, "block"));
  return label;
}

void report_costs(FILE *to, const json_t *document) {
  const json_t *rows = json_object_get(document, "rows");
  for (Sweep sweep = 0; sweep < SWEEPS; sweep++) {
    const json_t *model = widest_sweep(rows, sweep);
    if (!model)
      continue;
    fprintf(to, "<h2>Cost against %s</h2><p>%s.\n", sweeps[sweep].heading,
            conditions_of(model, sweep).text);
    fputs("<div class=charts>\n", to);
    Chart chart = {.title = cpu_title, .x_title = sweeps[sweep].x_title};
    plot(&chart, rows, model, sweep, "cpu_percent");
    chart_write(to, &chart);
    chart = (Chart){.title = "Callback time, p99 in \u00B5s", .x_title = sweeps[sweep].x_title};
    plot(&chart, rows, model, sweep, "p99_us");
    const json_t *row;
    EACH_OF(row, rows) {
      if (belongs(row, model, sweep))
        chart_add(
            &chart, "the period", "period dashed",
            (ChartPoint){.x = number_in(row, sweeps[sweep].key), .y = number_in(row, "period_us")});
    }
    chart_write(to, &chart);
    fputs("</div>\n", to);
  }
}

bool report_has_chart(const json_t *document) {
  return widest_sweep(json_object_get(document, "rows"), BY_INSTANCES) != NULL;
}

void report_write_chart(FILE *to, const json_t *document) {
  const json_t *rows = json_object_get(document, "rows");
  const json_t *model = widest_sweep(rows, BY_INSTANCES);
  const json_t *machine = json_object_get(document, "machine");
  const char *gpu = text_in(json_object_get(machine, "gpu"), "name");
  char hardware[512];
  snprintf(hardware, sizeof hardware, "%s%s%s", text_in(machine, "cpu"), *gpu ? " and " : "", gpu);
  Chart chart = {.title = cpu_title, .x_title = sweeps[BY_INSTANCES].x_title};
  plot(&chart, rows, model, BY_INSTANCES, "cpu_percent");
  chart_write_file(to, &chart, conditions_of(model, BY_INSTANCES).text, hardware);
}

static void put_transfers(FILE *to, const json_t *transfers, const char *title, const char *key,
                          double unit) {
  Chart chart = {.title = title, .x_title = "size of a transfer", .x_in_bytes = true};
  const json_t *entry;
  EACH_OF(entry, transfers) {
    const bool up = text_is(entry, "direction", "to_gpu");
    const char *colour = text_is(entry, "method", "zero-copy") ? "resident"
                         : text_is(entry, "method", "pinned")  ? "memcpy"
                                                               : "floor";
    Label name;
    Label classes;
    snprintf(name.text, sizeof name.text, "%s %s GPU", text_in(entry, "method"),
             up ? "to" : "from");
    snprintf(classes.text, sizeof classes.text, "%s%s", colour, up ? "" : " dashed");
    chart_add(&chart, name.text, classes.text,
              (ChartPoint){.x = number_in(entry, "bytes"), .y = number_in(entry, key) / unit});
  }
  chart_write(to, &chart);
}

void report_link(FILE *to, const json_t *document) {
  const json_t *transfers = json_object_get(document, "transfers");
  if (!json_array_size(transfers))
    return;
  fputs("<h2>The link to the GPU</h2><p>cudaMemcpy from pageable and from pinned memory, against a "
        "resident kernel that reads and writes host memory in place.\n<div class=charts>\n",
        to);
  put_transfers(to, transfers, "Time for one transfer, \u00B5s", "us", 1);
  put_transfers(to, transfers, "Bandwidth, GB/s", "bytes_per_second", 1e9);
  Chart chart = {.title = "Scattered reads of host memory, GB/s",
                 .x_title = "size of a read",
                 .x_in_bytes = true};
  const json_t *entry;
  EACH_OF(entry, json_object_get(document, "scattered_reads")) {
    chart_add(&chart, "zero-copy", "resident",
              (ChartPoint){.x = number_in(entry, "bytes"),
                           .y = number_in(entry, "bytes_per_second") / 1e9});
  }
  chart_write(to, &chart);
  fputs("</div>\n", to);
}
