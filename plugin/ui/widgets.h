// SPDX-License-Identifier: ISC
// Panels, buttons and rulers, of which the parts of the view are made. [UI thread]
#ifndef PINFOLD_UI_WIDGETS_H
#define PINFOLD_UI_WIDGETS_H

#include "view.h"

enum { GAP = 8, PANEL_RADIUS = 8 };

/// A spot that does nothing, but may have a hint, and shields what lies under it.
extern const Gesture inert;

/// Paints a panel. Returns its inside, and in `heading` the room beside its title.
Box panel_paint(View *view, Box box, const char *title, Box *heading);

/// The same for a display, with a button that makes it the large one if it `can_grow`.
Box display_paint(View *view, Box box, const char *title, bool can_grow, Box *heading);

/// Cuts room for "label value" from the right of `row`, and writes it there.
void figure_paint(View *view, Box *row, const char *label, const char *value, Colour colour);

double button_width(View *view, const char *label);
void button_paint(View *view, Spot spot, const char *label, bool lit, const char *hint);
void icon_button_paint(View *view, Spot spot, Icon icon, const char *hint);

/// A button with one letter, or the sign of polarity for NULL, which is `colour` while it is on.
void toggle_paint(View *view, Spot spot, const char *letter, Colour colour, bool on,
                  const char *hint);

void star_paint(Painter *painter, Box box, bool marked, bool hot);

/// Says what a handle at `x` and `y` is, beside it and inside `plot`.
void tag_paint(Painter *painter, Box plot, double x, double y, const char *text);

/// Marks times along the bottom of `plot`, and the rules up from them. `left` and `right` are the
/// seconds at its edges.
void ruler_paint(Painter *painter, Box plot, double left, double right);

/// A rule across `plot` at `y`, labelled to its left.
void level_rule_paint(Painter *painter, Box plot, double y, double level_db);

#endif
