// SPDX-License-Identifier: ISC
// The places in the view that answer to the pointer.
#ifndef PINFOLD_UI_GESTURE_H
#define PINFOLD_UI_GESTURE_H

#include "box.h"
#include "field.h"

typedef struct View View;
typedef struct Spot Spot;

/// How a spot answers. Any function may be NULL. Positions are in points.
///
/// Tab reaches each spot whose pointer is a hand or a text cursor. There Enter is a press and a
/// click.
typedef struct {
  Pointer pointer;
  bool tracks;       ///< It is painted again as the pointer moves over it.
  bool pointer_only; ///< Tab passes it by, as there is another key for it.
  void (*press)(View *view, const Spot *spot, const Event *event);
  void (*double_click)(View *view, const Spot *spot); ///< In place of the second press.
  void (*drag)(View *view, const Spot *spot, const Event *event, double right, double down);
  void (*release)(View *view, const Spot *spot);
  void (*click)(View *view, const Spot *spot); ///< After a release that is still over it.
  void (*wheel)(View *view, const Spot *spot, const Event *event);
  void (*nudge)(View *view, const Spot *spot, const Event *event); ///< Up or Down; else the wheel.
  void (*reset)(View *view, const Spot *spot);                     ///< Home.
  /// Takes what was typed there. False where that is no value.
  bool (*take_text)(View *view, const Spot *spot, const char *text);
} Gesture;

struct Spot {
  const char *name; ///< For tests. With `id`, it tells one spot from another.
  const Gesture *gesture;
  int id;
  Box box;
};

#endif
