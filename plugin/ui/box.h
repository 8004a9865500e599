// SPDX-License-Identifier: ISC
// Rectangles, and layout by cutting pieces off them.
#ifndef PINFOLD_UI_BOX_H
#define PINFOLD_UI_BOX_H

#include <math.h>
#include <stdbool.h>

typedef struct {
  double x, y, w, h;
} Box;

static inline double clamp(double value, double lowest, double highest) {
  return fmin(fmax(value, lowest), highest);
}

static inline bool box_holds(Box box, double x, double y) {
  return x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
}

static inline Box box_inset(Box box, double x, double y) {
  return (Box){box.x + x, box.y + y, box.w - 2 * x, box.h - 2 * y};
}

static inline Box box_around(double x, double y, double w, double h) {
  return (Box){x - w / 2, y - h / 2, w, h};
}

static inline Box box_centred(Box box, double w, double h) {
  return box_around(box.x + box.w / 2, box.y + box.h / 2, w, h);
}

static inline Box cut_left(Box *from, double w) {
  from->x += w;
  from->w -= w;
  return (Box){from->x - w, from->y, w, from->h};
}

static inline Box cut_right(Box *from, double w) {
  from->w -= w;
  return (Box){from->x + from->w, from->y, w, from->h};
}

static inline Box cut_top(Box *from, double h) {
  from->y += h;
  from->h -= h;
  return (Box){from->x, from->y - h, from->w, h};
}

static inline Box cut_bottom(Box *from, double h) {
  from->h -= h;
  return (Box){from->x, from->y + from->h, from->w, h};
}

#endif
