// SPDX-License-Identifier: ISC
#include "ir/common/report.h"

#include "base/error.h"
#include "ir/common/list.h"
#include "ir/common/path.h"
#include "lane/filter.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Report *report_new(void) {
  Report *report = calloc(1, sizeof *report);
  if (report)
    report->ir = (PinfoldIr){.format = "",
                             .warnings = report->warnings,
                             .input_ports = report->input_ports,
                             .output_ports = report->output_ports};
  return report;
}

void pinfold_ir_free(PinfoldIr *ir) {
  Report *report = (Report *)ir;
  if (!report)
    return;
  pinfold_filter_unref(ir->filter);
  for (size_t i = 0; i < report->text_count; i++)
    free(report->texts[i]);
  free(report->texts);
  free(report->files);
  memo_clear(&report->memo);
  free(report);
}

void *report_take(Report *report, size_t bytes) {
  char **texts = list_grow(report->texts, report->text_count, sizeof *texts);
  report->texts = texts ? texts : report->texts;
  char *taken = texts ? calloc(1, bytes) : NULL;
  if (taken)
    texts[report->text_count++] = taken;
  report->incomplete |= !taken;
  return taken;
}

const char *report_text(Report *report, const char *format, ...) {
  char **texts = list_grow(report->texts, report->text_count, sizeof *texts);
  int written = -1;
  if (texts) {
    report->texts = texts;
    va_list arguments;
    va_start(arguments, format);
    written = vasprintf(&texts[report->text_count], format, arguments);
    va_end(arguments);
  }
  if (written >= 0)
    return texts[report->text_count++];
  report->incomplete = true;
  return "";
}

void report_warn(Report *report, const char *format, ...) {
  size_t *count = &report->ir.warning_count;
  report->warned++;
  char *text;
  va_list arguments;
  va_start(arguments, format);
  const int written = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (written < 0) {
    report->incomplete = true;
    return;
  }
  PinfoldError line;
  error_format(&line, "%s", text); // Makes it one line.
  free(text);
  for (size_t i = 0; i < *count; i++)
    if (strcmp(report->warnings[i], line.message) == 0)
      return;
  if (*count == MAX_WARNINGS)
    report->warnings[MAX_WARNINGS - 1] = "further warnings are left out";
  else
    report->warnings[(*count)++] = report_text(report, "%s", line.message);
}

void report_file(Report *report, const char *name, const char *path) {
  Path absolute;
  path_absolute(&absolute, path);
  Key key = {0};
  key_add(&key, name, strlen(name));
  key_add(&key, absolute.text, strlen(absolute.text));
  if (memo_get(&report->memo, key))
    return;
  report->incomplete |= !memo_put(&report->memo, key, "", 1);
  PinfoldIrFile *files = list_grow(report->files, report->ir.file_count, sizeof *files);
  if (!files) {
    report->incomplete = true;
    return;
  }
  report->ir.files = report->files = files;
  files[report->ir.file_count++] =
      (PinfoldIrFile){report_text(report, "%s", name), report_text(report, "%s", absolute.text)};
}

void report_path(Report *report, Key key, uint32_t input, uint32_t output) {
  const uint32_t place[] = {input, output};
  report->incomplete |= !memo_put(&report->memo, key, place, sizeof place);
}

const float *report_earlier_path(const Report *report, Key key, size_t *length) {
  const Report *earlier = report->earlier;
  const PinfoldFilter *filter = earlier && earlier->holds_paths ? earlier->ir.filter : NULL;
  const uint32_t *place = filter ? memo_get(&earlier->memo, key) : NULL;
  const uint32_t response = place ? filter_response_of(filter, place[0], place[1]) : NO_RESPONSE;
  if (response == NO_RESPONSE)
    return NULL;
  *length = filter->responses[response].length;
  return filter->responses[response].taps;
}
