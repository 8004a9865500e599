// SPDX-License-Identifier: ISC
#include "report/report.h"

void report_write(FILE *to, const json_t *document) {
  fputs("<!DOCTYPE html><title>Pinfold benchmark</title><p>", to);
  fprintf(to, "%zu rows\n", json_array_size(json_object_get(document, "rows")));
}
