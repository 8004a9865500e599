// SPDX-License-Identifier: ISC
#include "lettering.h"

#include "text.h"

#include <cairo-ft.h>
#include <stdio.h>
#include <string.h>

#define ELLIPSIS "…"

static const struct {
  double size;
  bool bold;
} fonts[] = {
    [FONT_TINY] = {10, false}, [FONT_HEADING] = {12, true}, [FONT_SMALL] = {11, false},
    [FONT_BODY] = {12, false}, [FONT_TITLE] = {14, true},   [FONT_BRAND] = {18, true},
};

static void drop(Typeface *typeface) {
  cairo_font_face_destroy(typeface->face);
  if (typeface->characters)
    FcCharSetDestroy(typeface->characters);
  *typeface = (Typeface){0};
}

void lettering_release(Painter *painter) {
  drop(&painter->regular);
  drop(&painter->bold);
  drop(&painter->other_script);
}

/// Makes `typeface` the best installed match. `needed` may be NULL.
static void find(Typeface *typeface, int weight, const FcCharSet *needed) {
  drop(typeface);
  FcPattern *wanted = FcNameParse((const FcChar8 *)"Inter,Noto Sans,Cantarell,sans-serif");
  if (!wanted)
    return;
  FcPatternAddInteger(wanted, FC_WEIGHT, weight);
  if (needed)
    FcPatternAddCharSet(wanted, FC_CHARSET, needed);
  FcConfigSubstitute(NULL, wanted, FcMatchPattern);
  FcDefaultSubstitute(wanted);
  FcResult result = FcResultNoMatch;
  FcPattern *match = FcFontMatch(NULL, wanted, &result);
  FcPatternDestroy(wanted);
  if (!match)
    return;
  FcCharSet *characters = NULL;
  if (FcPatternGetCharSet(match, FC_CHARSET, 0, &characters) == FcResultMatch)
    typeface->characters = FcCharSetCopy(characters);
  typeface->face = cairo_ft_font_face_create_for_pattern(match);
  FcPatternDestroy(match);
}

static bool covers(const Typeface *typeface, const FcCharSet *needed) {
  return typeface->characters && FcCharSetIsSubset(needed, typeface->characters);
}

/// cairo has no fallback of its own, so a name in another script is set whole in another face.
static const Typeface *typeface_for(Painter *painter, bool bold, const char *text) {
  Typeface *usual = bold ? &painter->bold : &painter->regular;
  if (!usual->face)
    find(usual, bold ? FC_WEIGHT_SEMIBOLD : FC_WEIGHT_REGULAR, NULL);
  FcCharSet *needed = FcCharSetCreate();
  if (!needed)
    return usual;
  FcChar32 character = 0;
  for (int left = (int)strlen(text), used = 0; left > 0; text += used, left -= used) {
    used = FcUtf8ToUcs4((const FcChar8 *)text, &character, left);
    FcCharSetAddChar(needed, character);
  }
  Typeface *chosen = covers(usual, needed) ? usual : &painter->other_script;
  if (!covers(chosen, needed))
    find(chosen, FC_WEIGHT_REGULAR, needed);
  FcCharSetDestroy(needed);
  return chosen;
}

/// Selects the font, and writes what is to be drawn to `line`, leaving room for an ellipsis.
static void prepare(Painter *painter, Font font, const char *text, char line[LONGEST_LINE]) {
  utf8_printable(line, LONGEST_LINE - sizeof ELLIPSIS, text);
  cairo_set_font_face(painter->cr, typeface_for(painter, fonts[font].bold, line)->face);
  cairo_set_font_size(painter->cr, fonts[font].size);
}

static double width_of(const Painter *painter, char *line, size_t length) {
  const char kept = line[length];
  line[length] = '\0';
  cairo_text_extents_t extents;
  cairo_text_extents(painter->cr, line, &extents);
  line[length] = kept;
  return extents.x_advance;
}

/// How many bytes of `line` fit in `width`.
static size_t fitting(const Painter *painter, char *line, double width) {
  size_t length = 0;
  double used = 0;
  while (line[length]) {
    const size_t next = text_next(line, length);
    used += width_of(painter, line + length, next - length);
    if (used > width)
      break;
    length = next;
  }
  return length;
}

double paint_text_width(Painter *painter, Font font, const char *text) {
  char line[LONGEST_LINE];
  prepare(painter, font, text, line);
  return width_of(painter, line, strlen(line));
}

double paint_text(Painter *painter, Box box, Font font, Align align, Colour colour,
                  const char *text) {
  char line[LONGEST_LINE];
  prepare(painter, font, text, line);
  double width = width_of(painter, line, strlen(line));
  if (width > box.w + 0.5) {
    if (box.w < 2 * fonts[font].size)
      return 0;
    memcpy(line + fitting(painter, line, box.w - fonts[font].size), ELLIPSIS, sizeof ELLIPSIS);
    width = width_of(painter, line, strlen(line));
  }
  const double capital_height = 0.73 * fonts[font].size;
  cairo_new_path(painter->cr);
  cairo_move_to(painter->cr, paint_snap(painter, box.x + (box.w - width) * (int)align / 2),
                paint_snap(painter, box.y + (box.h + capital_height) / 2));
  paint_colour(painter, colour);
  cairo_show_text(painter->cr, line);
  cairo_new_path(painter->cr);
  return width;
}

void lettering_shorten(Painter *painter, Font font, double width, const char *name,
                       char line[LONGEST_LINE]) {
  prepare(painter, font, name, line);
  if (width_of(painter, line, strlen(line)) > width + 0.5) {
    const double room = width - width_of(painter, (char[]){ELLIPSIS}, strlen(ELLIPSIS)) - 1;
    const size_t head = fitting(painter, line, 0.22 * room);
    size_t tail = strlen(line);
    for (double used = width_of(painter, line, head); tail > head;) {
      const size_t previous = text_previous(line, tail);
      used += width_of(painter, line + previous, tail - previous);
      if (used > room)
        break;
      tail = previous;
    }
    memmove(line + head + strlen(ELLIPSIS), line + tail, strlen(line + tail) + 1);
    memcpy(line + head, ELLIPSIS, sizeof ELLIPSIS - 1);
  }
}

double paint_name(Painter *painter, Box box, Font font, Colour colour, const char *name) {
  char line[LONGEST_LINE];
  lettering_shorten(painter, font, box.w, name, line);
  return paint_text(painter, box, font, ALIGN_LEFT, colour, line);
}

double paint_paragraph(Painter *painter, Box box, Font font, Colour colour, const char *text) {
  char all[LONGEST_LINE];
  prepare(painter, font, text, all);
  Box row = {box.x, box.y, box.w, round(1.45 * fonts[font].size)};
  for (char *rest = all; *rest; row.y += row.h) {
    size_t length = fitting(painter, rest, box.w);
    const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
    if (space && space > rest)
      length = (size_t)(space - rest);
    else if (length == 0)
      length = text_next(rest, 0);
    char line[LONGEST_LINE];
    snprintf(line, sizeof line, "%.*s", (int)length, rest);
    cairo_save(painter->cr);
    if (colour)
      paint_text(painter, row, font, ALIGN_LEFT, colour, line);
    cairo_restore(painter->cr);
    rest += length + strspn(rest + length, " ");
  }
  return row.y - box.y;
}
