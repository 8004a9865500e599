// SPDX-License-Identifier: ISC
// The parts of the page. Each writes nothing where the document has nothing for it, and none
// trusts the document: it may come from a file.
#ifndef PINFOLD_BENCH_REPORT_PARTS_H
#define PINFOLD_BENCH_REPORT_PARTS_H

#include "common/json.h"
#include "common/markup.h"
#include "common/svg.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void report_distributions(FILE *to, const json_t *document);
void report_costs(FILE *to, const json_t *document);
void report_link(FILE *to, const json_t *document);
void report_findings(FILE *to, const json_t *document);
void report_figures(FILE *to, const json_t *document);

/// NaN unless it is there.
static inline double number_in(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

/// "" unless it is there.
static inline const char *text_in(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static inline bool text_is(const json_t *object, const char *key, const char *text) {
  return strcmp(text_in(object, key), text) == 0;
}

static inline bool flag_in(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

/// Misses, overruns and, where they were counted, stand-ins.
static inline double row_late_calls(const json_t *row) {
  return number_in(row, "misses") + number_in(row, "overruns") +
         fmax(number_in(row, "stand_ins"), 0);
}

static inline bool row_is_compact(const json_t *row) {
  return text_is(row, "precision", "compact");
}

#define EACH_OF(entry, array)                                                                      \
  for (size_t entry##_index = 0; ((entry) = json_array_get((array), entry##_index));               \
       entry##_index++)

typedef struct {
  char text[160];
} Label;

__attribute__((format(printf, 1, 2))) Label label_of(const char *format, ...);
__attribute__((format(printf, 2, 3))) void label_append(Label *label, const char *format, ...);

/// What ran, such as "resident direct".
Label row_method(const json_t *row);

/// What it ran, such as "4 of 2x2, 10 s, 64 frames".
Label row_work(const json_t *row);

/// The style sheet's classes for the row's colour and line.
Label row_classes(const json_t *row);

#endif
