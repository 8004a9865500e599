// SPDX-License-Identifier: ISC
#include "report/parts.h"

#include "base/numbers.h"

#include <stdarg.h>

void label_append(Label *label, const char *format, ...) {
  const size_t used = strlen(label->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(label->text + used, sizeof label->text - used, format, arguments);
  va_end(arguments);
}

Label label_of(const char *format, ...) {
  Label label;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(label.text, sizeof label.text, format, arguments);
  va_end(arguments);
  return label;
}

static const char *timing_of(const json_t *row) {
  const char *planned = text_in(json_object_get(row, "plan"), "timing");
  return *planned ? planned : text_in(row, "timing");
}

Label row_method(const json_t *row) {
  Label label = {0};
  const bool floor = text_is(row, "backend", "floor");
  label_append(&label, "%s", floor ? "echo floor" : text_in(row, "backend"));
  const bool on_gpu = text_is(row, "backend", "resident") || text_is(row, "backend", "cufft");
  if (on_gpu || text_is(row, "timing", "pipelined"))
    label_append(&label, " %s", timing_of(row));
  const char *picked = text_in(json_object_get(row, "plan"), "backend");
  if (text_is(row, "backend", "auto") && *picked)
    label_append(&label, " on %s", picked);
  if (row_is_compact(row))
    label_append(&label, " compact");
  if (!text_is(row, "via", "api"))
    label_append(&label, " via %s", text_in(row, "via"));
  return label;
}

Label row_work(const json_t *row) {
  Label label = {0};
  if (number_in(row, "instances") > 1)
    label_append(&label, "%g of ", number_in(row, "instances"));
  label_append(&label, "%g\u00D7%g", number_in(row, "inputs"), number_in(row, "outputs"));
  if (number_in(row, "ir_seconds") > 0)
    label_append(&label, ", %g s", number_in(row, "ir_seconds"));
  label_append(&label, ", %g frames", number_in(row, "block"));
  if (!flag_in(row, "paced"))
    label_append(&label, ", flat out");
  if (!text_is(row, "signal", "noise"))
    label_append(&label, ", %s", text_in(row, "signal"));
  if (flag_in(row, "hog"))
    label_append(&label, ", hog");
  if (number_in(row, "stall_ms") > 0)
    label_append(&label, ", stalls");
  if (number_in(row, "gpu_memory_bytes") > 0)
    label_append(&label, ", mapped");
  return label;
}

Label row_classes(const json_t *row) {
  static const char *const known[] = {"cpu", "resident", "cufft", "memcpy", "floor", "zita"};
  const char *colour = "auto";
  for (size_t i = 0; i < COUNT_OF(known); i++)
    colour = text_is(row, "backend", known[i]) ? known[i] : colour;
  const bool dashed = strcmp(timing_of(row), "hybrid") == 0 &&
                      (strcmp(colour, "resident") == 0 || strcmp(colour, "cufft") == 0);
  Label label = {0};
  label_append(&label, "%s%s", colour,
               text_is(row, "timing", "pipelined") ? " dotted"
               : dashed                            ? " dashed"
                                                   : "");
  return label;
}
