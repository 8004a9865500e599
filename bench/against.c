// SPDX-License-Identifier: ISC
#include "against.h"

#include "base/numbers.h"
#include "common/console.h"
#include "record.h"
#include "report/parts.h"

static bool same_machine(const json_t *one, const json_t *other) {
  const json_t *gpu = json_object_get(one, "gpu"), *other_gpu = json_object_get(other, "gpu");
  // A run on the CPU alone does not look for a GPU.
  return text_is(one, "cpu", text_in(other, "cpu")) &&
         number_in(one, "cores") == number_in(other, "cores") &&
         (!json_is_object(gpu) || !json_is_object(other_gpu) ||
          text_is(gpu, "name", text_in(other_gpu, "name")));
}

bool against_read(json_t *rows, const char *path, const json_t *own) {
  json_t *document = record_read(path);
  if (!document)
    return false;
  bool done = same_machine(json_object_get(document, "machine"), json_object_get(own, "machine")) ||
              FAILED("%s: it was measured on another kind of machine", path);
  if (done && json_array_extend(rows, json_object_get(document, "rows")) != 0)
    done = FAILED("out of memory");
  json_decref(document);
  return done;
}

// On the CPU, every timing that adds no latency is the same.
static const char *timing_of(const json_t *row) {
  const bool any = text_is(row, "backend", "cpu") && !text_is(row, "timing", "pipelined");
  return any ? "" : text_in(row, "timing");
}

static bool same_work(const json_t *one, const json_t *other) {
  static const char *const texts[] = {"backend", "via", "signal", "late"};
  static const char *const flags[] = {"paced", "hog", "visitors", "check_all"};
  static const char *const numbers[] = {"inputs", "outputs",  "ir_seconds", "instances",
                                        "block",  "slack_ms", "stall_ms",   "gpu_memory_bytes"};
  bool same =
      strcmp(timing_of(one), timing_of(other)) == 0 && row_is_compact(one) == row_is_compact(other);
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    same &= text_is(one, texts[i], text_in(other, texts[i]));
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    same &= flag_in(one, flags[i]) == flag_in(other, flags[i]);
  // A file holds six digits.
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    same &= fabs(number_in(one, numbers[i]) - number_in(other, numbers[i])) <=
            1e-5 * number_in(one, numbers[i]);
  return same;
}

double against_cpu_percent(const json_t *rows, const RowSpec *spec) {
  json_t *wanted = record_spec("", spec);
  double least = NAN;
  const json_t *row;
  EACH_OF(row, rows) {
    if (same_work(wanted, row) && !*text_in(row, "failure") && isnan(number_in(row, "swaps")))
      least = fmin(least, number_in(row, "cpu_percent"));
  }
  json_decref(wanted);
  return least;
}
