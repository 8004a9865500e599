// SPDX-License-Identifier: ISC
#include "common/json.h"

#include "common/console.h"
#include "common/utf8.h"

#include <stdlib.h>
#include <string.h>

json_t *text_json(const char *text) {
  char *clean = malloc(strlen(text) * strlen("\uFFFD") + UTF8_CHARACTER_SIZE);
  if (!clean)
    return NULL;
  char *end = clean;
  while (*text)
    end = utf8_put(end, utf8_next(&text));
  json_t *string = json_stringn(clean, (size_t)(end - clean));
  free(clean);
  return string;
}

json_t *json_grow(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0)
    return array;
  json_decref(array);
  return NULL;
}

bool json_print(json_t *document) {
  if (!document)
    return FAILED("out of memory");
  // main reports an error in writing. In ASCII, no name can command a terminal.
  json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
  putchar('\n');
  json_decref(document);
  return true;
}
