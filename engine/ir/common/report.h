// SPDX-License-Identifier: ISC
// The result of a load while it is being written, and the owner of its text.
#ifndef PINFOLD_IR_COMMON_REPORT_H
#define PINFOLD_IR_COMMON_REPORT_H

#include "ir/common/memo.h"

#include <pinfold/ir.h>

#define MAX_WARNINGS 32u

typedef struct Report {
  PinfoldIr ir; ///< First, as the caller gets its address.
  const char *warnings[MAX_WARNINGS];
  size_t warned; ///< Counts those that were left out too.
  PinfoldIrFile *files;
  PinfoldIrPort input_ports[PINFOLD_MAX_CHANNELS], output_ports[PINFOLD_MAX_CHANNELS];
  char **texts;
  size_t text_count;
  bool incomplete;      ///< Memory ran out for some text. The load checks once, at its end.
  uint32_t bank_inputs; ///< Those of a bank that moves, whose matrix has rows for inputs; else 0.
  Memo memo;
  bool holds_paths;             ///< The filter still has the taps that the memo speaks of.
  const struct Report *earlier; ///< Only while it is being written.
} Report;

Report *report_new(void);

/// The inputs that a user knows, of a first stage or a chain whose matrix has `inputs`.
static inline uint32_t report_inputs(const Report *report, uint32_t inputs) {
  return report->bank_inputs ? report->bank_inputs : inputs;
}

/// Zeroed memory that lasts as long as the report; NULL if there is none.
void *report_take(Report *report, size_t bytes);

/// Formats text that lasts as long as the report.
__attribute__((format(printf, 2, 3))) const char *report_text(Report *report, const char *format,
                                                              ...);

/// Adds a warning, unless it is there already.
__attribute__((format(printf, 2, 3))) void report_warn(Report *report, const char *format, ...);

/// Adds a file, unless it is there already.
void report_file(Report *report, const char *name, const char *path);

/// Notes that a path of the filter is what `key` stands for.
void report_path(Report *report, Key key, uint32_t input, uint32_t output);

/// The taps that the earlier load made for `key`, or NULL.
const float *report_earlier_path(const Report *report, Key key, size_t *length);

#endif
