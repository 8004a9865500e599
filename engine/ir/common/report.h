// SPDX-License-Identifier: ISC
// The result of a load while it is being written, and the owner of its text.
#ifndef PINFOLD_IR_COMMON_REPORT_H
#define PINFOLD_IR_COMMON_REPORT_H

#include <pinfold/ir.h>

#define MAX_WARNINGS 32u

typedef struct {
  PinfoldIr ir; ///< First, as the caller gets its address.
  const char *warnings[MAX_WARNINGS];
  PinfoldIrFile *files;
  PinfoldIrPort input_ports[PINFOLD_MAX_CHANNELS], output_ports[PINFOLD_MAX_CHANNELS];
  char **texts;
  size_t text_count;
  bool incomplete; ///< Memory ran out for some text. The load checks once, at its end.
} Report;

Report *report_new(void);

/// Formats text that lasts as long as the report.
__attribute__((format(printf, 2, 3))) const char *report_text(Report *report, const char *format,
                                                              ...);

/// Adds a warning, unless it is there already.
__attribute__((format(printf, 2, 3))) void report_warn(Report *report, const char *format, ...);

void report_file(Report *report, const char *name, const char *path);

#endif
