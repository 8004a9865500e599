// SPDX-License-Identifier: ISC
// Sets text, in the typefaces that are installed. [UI thread]
#ifndef PINFOLD_UI_LETTERING_H
#define PINFOLD_UI_LETTERING_H

#include "paint.h"

enum { LONGEST_LINE = 4200 };

typedef enum { FONT_TINY, FONT_HEADING, FONT_SMALL, FONT_BODY, FONT_TITLE, FONT_BRAND } Font;
typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

/// Frees the typefaces that the painter has found.
void lettering_release(Painter *painter);

double paint_text_width(Painter *painter, Font font, const char *text);

/// One line of any bytes, shortened with an ellipsis to fit. Returns its width.
double paint_text(Painter *painter, Box box, Font font, Align align, Colour colour,
                  const char *text);

/// Writes `name`, cut in the middle to fit `width`, as names differ most at their ends.
void lettering_shorten(Painter *painter, Font font, double width, const char *name,
                       char line[LONGEST_LINE]);

/// A name that is shortened so, from the left. Returns its width.
double paint_name(Painter *painter, Box box, Font font, Colour colour, const char *name);

/// Breaks `text` into lines as wide as `box`, from its top. Returns their height; with a colour of
/// 0 it only measures.
double paint_paragraph(Painter *painter, Box box, Font font, Colour colour, const char *text);

#endif
