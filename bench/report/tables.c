// SPDX-License-Identifier: ISC
#include "report/parts.h"

#include "table.h"

typedef struct {
  const char *title, *key;
  double unit; ///< 0 for text.
} Column;

static void put_cell(FILE *to, const json_t *entry, const Column *column) {
  if (column->unit == 0) {
    fputs("<td class=words>", to);
    text_put_markup(to, text_in(entry, column->key));
    return;
  }
  const double value = number_in(entry, column->key) / column->unit;
  if (isnan(value))
    fputs("<td>\u2013", to);
  else
    fprintf(to, "<td>%.*f", table_decimals(value), value);
}

// `lead` writes the cells that stand before those of `columns`, which end with an empty one.
static void put_table(FILE *to, const json_t *entries, const char *heading, const char *lead_titles,
                      void (*lead)(FILE *, const json_t *), const Column *columns) {
  if (!json_array_size(entries))
    return;
  fprintf(to, "<h2>%s</h2><div class=scroll><table><tr>%s", heading, lead_titles);
  for (const Column *column = columns; column->key; column++)
    fprintf(to, "<th%s>%s", column->unit == 0 ? " class=words" : "", column->title);
  const json_t *entry;
  EACH_OF(entry, entries) {
    fputs("\n<tr>", to);
    if (lead)
      lead(to, entry);
    for (const Column *column = columns; column->key; column++)
      put_cell(to, entry, column);
  }
  fputs("</table></div>\n", to);
}

static void put_verdict(FILE *to, const json_t *target) {
  const json_t *met = json_object_get(target, "met");
  fputs(json_is_true(met)    ? "<td class='words good'>met"
        : json_is_false(met) ? "<td class='words bad'>not met"
                             : "<td class=words>not measured",
        to);
}

void report_findings(FILE *to, const json_t *document) {
  static const Column failures[] = {
      {"section", "section", 0}, {"what", "what", 0}, {"why", "why", 0}, {0}};
  static const Column capacity[] = {{"back end", "backend", 0},
                                    {"timing", "timing", 0},
                                    {"block", "block", 1},
                                    {"IR s", "ir_seconds", 1},
                                    {"most instances", "most_instances", 1},
                                    {"of inputs", "inputs", 1},
                                    {"and outputs", "outputs", 1},
                                    {"largest N\u00D7N matrix", "largest_matrix", 1},
                                    {0}};
  static const Column targets[] = {{"suite", "section", 0},  {"what", "what", 0},
                                   {"measured", "value", 1}, {"target", "bound", 0},
                                   {"", "limit", 1},         {0}};
  put_table(to, json_object_get(document, "failures"), "Failures", "", NULL, failures);
  put_table(to, json_object_get(document, "capacity"), "Capacity", "", NULL, capacity);
  put_table(to, json_object_get(document, "targets"), "Targets", "<th>", put_verdict, targets);
}

static void put_row_name(FILE *to, const json_t *row) {
  fprintf(to, "<td class='words%s'>", *text_in(row, "failure") ? " bad" : "");
  text_put_markup(to, row_method(row).text);
  fputs("<td class=words>", to);
  text_put_markup(to, row_work(row).text);
}

void report_figures(FILE *to, const json_t *document) {
  static const Column loads[] = {{"back end", "backend", 0},
                                 {"IR s", "ir_seconds", 1},
                                 {"file Hz", "file_rate", 1},
                                 {"ms", "ms", 1},
                                 {"CPU ms", "cpu_ms", 1},
                                 {"peak MB", "peak_host_bytes", BYTES_PER_MB},
                                 {0}};
  static const Column renders[] = {
      {"program", "program", 0},       {"IR s", "ir_seconds", 1},
      {"audio s", "audio_seconds", 1}, {"seconds", "seconds", 1},
      {"CPU s", "cpu_seconds", 1},     {"peak MB", "peak_host_bytes", BYTES_PER_MB},
      {"error dB", "error_db", 1},     {0}};
  static const Column ffts[] = {{"size", "size", 1},
                                {"Pinfold \u00B5s", "pinfold_us", 1},
                                {"FFTW \u00B5s", "fftw_us", 1},
                                {0}};
  static const Column rows[] = {{"p50 \u00B5s", "p50_us", 1},
                                {"p99", "p99_us", 1},
                                {"p99.9", "p999_us", 1},
                                {"worst", "worst_us", 1},
                                {"miss", "misses", 1},
                                {"over", "overruns", 1},
                                {"stand-in", "stand_ins", 1},
                                {"late", "late_wakeups", 1},
                                {"CPU %", "cpu_percent", 1},
                                {"host MB", "host_bytes", BYTES_PER_MB},
                                {"GPU MB", "device_bytes", BYTES_PER_MB},
                                {"error dB", "error_db", 1},
                                {0}};
  put_table(to, json_object_get(document, "loads"), "Loading a true-stereo file", "", NULL, loads);
  put_table(to, json_object_get(document, "renders"), "Rendering", "", NULL, renders);
  static const Column levels[] = {
      {"back end", "backend", 0},      {"inputs", "inputs", 1},
      {"outputs", "outputs", 1},       {"IR s", "ir_seconds", 1},
      {"partitions", "partitions", 1}, {"of taps", "partition", 1},
      {"\u00B5s a job", "job_us", 1},  {"GB/s", "bytes_per_second", 1e9},
      {"error dB", "error_db", 1},     {0}};
  put_table(to, json_object_get(document, "levels"), "The tail's last level, flat out", "", NULL,
            levels);
  put_table(
      to, json_object_get(document, "ffts"),
      "A forward and an inverse FFT: unordered with half the output, against ordered and whole", "",
      NULL, ffts);
  const json_t *all = json_object_get(document, "rows");
  put_table(to, all, "Every row", "<th class=words>back end<th class=words>work", put_row_name,
            rows);
  if (json_array_size(all))
    fputs("<p><b>miss</b>: calls that left out a late part. <b>over</b>: callbacks longer than the "
          "period. <b>stand-in</b>: calls in which the CPU stood in for a late GPU. <b>late</b>: "
          "deadlines lost because the system woke the benchmark late. "
          "<b>error</b>: against a float64 convolution.\n",
          to);
}
