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

/// Cuts room for "label value" from the right of `row`, and writes it there.
void figure_paint(View *view, Box *row, const char *label, const char *value, Colour colour);

double button_width(View *view, const char *label);
void button_paint(View *view, Spot spot, const char *label, bool lit, const char *hint);
void icon_button_paint(View *view, Spot spot, Icon icon, const char *hint);

/// Marks times along the bottom of `plot`, and the rules up from them. `left` and `right` are the
/// seconds at its edges.
void ruler_paint(Painter *painter, Box plot, double left, double right);

/// A rule across `plot` at `y`, labelled to its left.
void level_rule_paint(Painter *painter, Box plot, double y, double level_db);

#endif
