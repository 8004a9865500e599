// SPDX-License-Identifier: ISC
// Puts names, which may hold any bytes, into JSON, SVG and HTML so that they stay text.
#ifndef PINFOLD_CLI_TEXT_H
#define PINFOLD_CLI_TEXT_H

#include <jansson.h>
#include <stdio.h>

/// A JSON string of `text`, in which bytes that are not UTF-8 become U+FFFD. NULL if memory is
/// short. [not audio]
json_t *text_json(const char *text);

/// Writes `text` for the content or a quoted attribute of an XML or HTML element. What XML cannot
/// hold becomes U+FFFD. [not audio]
void text_put_markup(FILE *file, const char *text);

#endif
