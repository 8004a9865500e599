// SPDX-License-Identifier: ISC
// The editor's colours, lines and boxes. Lengths are in points; edges land on pixels. [UI thread]
#ifndef PINFOLD_UI_PAINT_H
#define PINFOLD_UI_PAINT_H

#include "box.h"

#include <cairo.h>
#include <fontconfig/fontconfig.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t Colour; ///< 0xRRGGBBAA.

#define COLOUR_BACKDROP 0x131519FFU
#define COLOUR_PANEL 0x1C1F25FFU
#define COLOUR_WELL 0x0D0F12FFU
#define COLOUR_RAISED 0x292D36FFU
#define COLOUR_LIT 0x383E4AFFU
#define COLOUR_RULE 0xFFFFFF10U
#define COLOUR_TEXT 0xE9EBEFFFU
#define COLOUR_SOFT 0xCDD2DAFFU
#define COLOUR_MUTED 0xA9B0BDFFU
#define COLOUR_FAINT 0x838B9AFFU
#define COLOUR_GHOST 0x39404DFFU  ///< The file, before shaping.
#define COLOUR_ACCENT 0x5FD0C5FFU ///< What sounds.
#define COLOUR_HANDLE 0xF3C178FFU ///< What can be dragged, and warnings.
#define COLOUR_ALARM 0xFF7B72FFU

/// What stands for a layer. The first has the accent.
static inline Colour layer_colour(unsigned layer) {
  return (Colour[]){COLOUR_ACCENT, 0xB79CFFFFU, 0xFF9EC4FFU, 0xA9D975FFU}[layer % 4];
}

static inline Colour faded(Colour colour, double opacity) {
  return (colour & ~0xFFU) | (uint32_t)((colour & 0xFFU) * clamp(opacity, 0, 1));
}

typedef enum {
  ICON_LEFT,
  ICON_RIGHT,
  ICON_UP,
  ICON_DOWN,
  ICON_CLOSE,
  ICON_TICK,
  ICON_FOLDER,
  ICON_WAVE,
  ICON_POWER,
  ICON_STAR,
  ICON_FULL_STAR,
  ICON_CLOCK,
  ICON_HOME,
  ICON_PLUS,
  ICON_UNDO,
  ICON_REDO,
  ICON_PLAY,
  ICON_ENLARGE,
  ICON_INVERT,
} Icon;

typedef struct {
  cairo_font_face_t *face;
  FcCharSet *characters;
} Typeface;

typedef struct {
  cairo_t *cr;  ///< Between paint_begin and paint_end.
  double scale; ///< Pixels in a point.
  Typeface regular, bold, other_script;
} Painter;

void paint_begin(Painter *painter, cairo_surface_t *surface, double scale);
void paint_end(Painter *painter);

/// The nearest edge of a pixel.
double paint_snap(const Painter *painter, double at);

void paint_colour(Painter *painter, Colour colour);

/// Sets the source to run from one colour at the top of `box` to another at its bottom.
void paint_gradient(Painter *painter, Box box, Colour top, Colour bottom);

/// Strokes the current path.
void paint_stroke(Painter *painter, double width, Colour colour);

void paint_clip(Painter *painter, Box box);
void paint_unclip(Painter *painter);

void paint_box(Painter *painter, Box box, double radius, Colour colour);
void paint_outline(Painter *painter, Box box, double radius, Colour colour);
void paint_dot(Painter *painter, double x, double y, double radius, Colour colour);
void paint_icon(Painter *painter, Box box, Icon icon, Colour colour);

/// A panel that floats above the rest.
void paint_popup(Painter *painter, Box box);

#endif
