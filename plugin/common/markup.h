// SPDX-License-Identifier: ISC
// Puts names, which may hold any bytes, into SVG and HTML so that they stay text.
#ifndef PINFOLD_COMMON_MARKUP_H
#define PINFOLD_COMMON_MARKUP_H

#include <stdio.h>

/// Writes `text` for the content or a quoted attribute of an XML or HTML element. What XML cannot
/// hold becomes U+FFFD. [not audio]
void text_put_markup(FILE *file, const char *text);

#endif
