// SPDX-License-Identifier: ISC
#include "json.h"

#include "common/console.h"

json_t *json_grow(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0)
    return array;
  json_decref(array);
  return NULL;
}

bool json_print(json_t *document) {
  if (!document)
    return FAILED("out of memory");
  // main reports an error in writing.
  json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
  putchar('\n');
  json_decref(document);
  return true;
}
