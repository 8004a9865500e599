// SPDX-License-Identifier: ISC
// What --json prints. [main thread]
#ifndef PINFOLD_CLI_JSON_H
#define PINFOLD_CLI_JSON_H

#include "common/text.h"

#include <stdbool.h>

/// Appends `item` and gives the array. If either is NULL, so is the result; json_pack passes that
/// on, so a failure anywhere shows once, in json_print.
json_t *json_grow(json_t *array, json_t *item);

/// Prints and frees the document.
bool json_print(json_t *document);

#endif
