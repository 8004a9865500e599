// SPDX-License-Identifier: ISC
// The plugin's controls. controls.c answers to the user, and knobs.c paints. [UI thread]
#ifndef PINFOLD_UI_CONTROLS_H
#define PINFOLD_UI_CONTROLS_H

#include "field.h"
#include "gesture.h"
#include "travel.h"

enum { KNOB_PANELS_HEIGHT = 128, ENGINE_PANEL_HEIGHT = 142 };

/// Each port is PORT_COUNT where there is none.
typedef struct {
  PortId focus;
  bool focus_shown; ///< Only once the keyboard is used.
  PortId typing;
  Field field;
  bool refused; ///< What was typed is no value.
  PortId menu;
  Box menu_anchor;
  double position; ///< Of the knob in hand, before rounding.
} Controls;

// The id of each of their spots is a PortId, but for picking, where it is the choice.
extern const Gesture turning, entering, switching, unfolding, picking, dismissing;

void controls_init(Controls *controls);
void control_reset(View *view, const Spot *spot);

/// A press elsewhere ends typing, and moves the focus.
void controls_before_press(View *view, const Spot *spot);
void controls_blur(View *view);

/// Takes a key or a paste. False where it is not for a control.
bool controls_key(View *view, const Event *event);

void knob_panels_paint(View *view, Box box);
void engine_panel_paint(View *view, Box box);
void power_paint(View *view, Box box);

/// A named choice, cut from the right of a panel's heading.
void chooser_paint(View *view, Box *heading, PortId id);

/// The choices of the chooser that is open, if any.
void menu_paint(View *view);

#endif
