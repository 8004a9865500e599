// SPDX-License-Identifier: ISC
// The numbers that a row gives, and their names in JSON. docs/benchmark.md explains the columns.
#ifndef PINFOLD_BENCH_FIGURES_H
#define PINFOLD_BENCH_FIGURES_H

#include <stddef.h>

/// All doubles, and NaN for what was not measured.
typedef struct {
  double calls, p50_us, p99_us, p999_us, worst_us;
  double misses, stand_ins, overruns, late_wakeups;
  double cpu_percent;
  double speed;                    ///< Audio time over clock time.
  double spectra_bytes_per_second; ///< What the plan reads at that speed: worked out, not measured.
  double host_bytes, peak_host_bytes, device_bytes, bytes_per_tap;
  double load_ms, later_load_ms; ///< Of the first instance, and the mean of the others.
  double latency;
  double error_db, checked_samples, wrong_samples;
  double visits, visitor_misses, swaps;
} RowFigures;

#define FIGURE_COUNT (sizeof(RowFigures) / sizeof(double))

const char *figure_name(size_t index);
double figure_value(const RowFigures *figures, size_t index);

/// Figures that are all NaN.
RowFigures figures_unknown(void);

/// The number in the word `key`=number of `text`; NaN if there is none.
double figure_find(const char *text, const char *key);

/// Reads words of that kind.
RowFigures figures_parse(const char *text);

#endif
