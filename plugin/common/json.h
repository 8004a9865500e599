// SPDX-License-Identifier: ISC
// Making and printing JSON. [main thread]
#ifndef PINFOLD_COMMON_JSON_H
#define PINFOLD_COMMON_JSON_H

#include <jansson.h>

#include <stdbool.h>

/// A JSON string of `text`, in which bytes that are not UTF-8 become U+FFFD. NULL if memory is
/// short.
json_t *text_json(const char *text);

/// Appends `item` and gives the array. If either is NULL, so is the result; json_pack passes that
/// on, so a failure anywhere shows once, in json_print.
json_t *json_grow(json_t *array, json_t *item);

/// Prints and frees the document.
bool json_print(json_t *document);

#endif
