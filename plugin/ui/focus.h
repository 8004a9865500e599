// SPDX-License-Identifier: ISC
// Which control has the keyboard, and how far its editing has come. [UI thread]
#ifndef PINFOLD_UI_FOCUS_H
#define PINFOLD_UI_FOCUS_H

#include "common/ports.h"
#include "gesture.h"

/// A spot has no gesture, and a port is PORT_COUNT, where there is none.
typedef struct {
  Spot focus;
  bool focus_shown; ///< Only once the keyboard is used.
  Spot typing;
  Field field;
  bool refused; ///< What was typed is no value.
  PortId menu;
  Box menu_anchor;
  double position; ///< Of the knob in hand, before rounding.
} Focus;

#define NO_FOCUS ((Focus){.menu = PORT_COUNT})

#endif
