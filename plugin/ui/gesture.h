// SPDX-License-Identifier: ISC
// The places in the view that answer to the pointer.
#ifndef PINFOLD_UI_GESTURE_H
#define PINFOLD_UI_GESTURE_H

#include "box.h"
#include "event.h"

typedef struct View View;
typedef struct Spot Spot;

/// How a spot answers. Any function may be NULL. Positions are in points.
typedef struct {
  Pointer pointer;
  bool tracks; ///< It is painted again as the pointer moves over it.
  void (*press)(View *view, const Spot *spot, const Event *event);
  void (*double_click)(View *view, const Spot *spot); ///< In place of the second press.
  void (*drag)(View *view, const Spot *spot, const Event *event, double right, double down);
  void (*release)(View *view, const Spot *spot);
  void (*wheel)(View *view, const Spot *spot, const Event *event);
} Gesture;

struct Spot {
  const char *name; ///< For tests. With `id`, it tells one spot from another.
  const Gesture *gesture;
  int id;
  Box box;
};

#endif
