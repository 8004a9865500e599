// SPDX-License-Identifier: ISC
#include "row/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAMED(field) [offsetof(RowFigures, field) / sizeof(double)] = #field

static const char *const names[FIGURE_COUNT] = {
    NAMED(calls),         NAMED(p50_us),          NAMED(p99_us),
    NAMED(p999_us),       NAMED(worst_us),        NAMED(misses),
    NAMED(stand_ins),     NAMED(overruns),        NAMED(late_wakeups),
    NAMED(cpu_percent),   NAMED(speed),           NAMED(spectra_bytes_per_second),
    NAMED(host_bytes),    NAMED(peak_host_bytes), NAMED(device_bytes),
    NAMED(bytes_per_tap), NAMED(load_ms),         NAMED(later_load_ms),
    NAMED(latency),       NAMED(error_db),        NAMED(checked_samples),
    NAMED(wrong_samples), NAMED(visits),          NAMED(visitor_misses),
    NAMED(swaps),
};

const char *figure_name(size_t index) {
  return names[index];
}

double figure_value(const RowFigures *figures, size_t index) {
  double value;
  memcpy(&value, (const char *)figures + index * sizeof value, sizeof value);
  return value;
}

double figure_find(const char *text, const char *key) {
  const size_t length = strlen(key);
  for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
    if ((at == text || at[-1] == ' ' || at[-1] == '\n') && at[length] == '=')
      return strtod(at + length + 1, NULL);
  return NAN;
}

RowFigures figures_parse(const char *text) {
  RowFigures figures;
  for (size_t index = 0; index < FIGURE_COUNT; index++) {
    const double value = figure_find(text, names[index]);
    memcpy((char *)&figures + index * sizeof value, &value, sizeof value);
  }
  return figures;
}

RowFigures figures_unknown(void) {
  return figures_parse("");
}
