// SPDX-License-Identifier: ISC
// What the user does, free of any window system.
#ifndef PINFOLD_UI_EVENT_H
#define PINFOLD_UI_EVENT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
  EVENT_PRESS,
  EVENT_RELEASE,
  EVENT_MOTION,
  EVENT_LEAVE,
  EVENT_WHEEL,
  EVENT_KEY,
  EVENT_BLUR,       ///< The keyboard went to another window.
  EVENT_DRAG_ENTER, ///< Files are held over the window, or have moved there.
  EVENT_DRAG_LEAVE,
  EVENT_DROP,
  EVENT_PASTE,
} EventKind;

typedef enum {
  KEY_TEXT,
  KEY_ENTER,
  KEY_ESCAPE,
  KEY_TAB,
  KEY_BACKSPACE,
  KEY_DELETE,
  KEY_LEFT,
  KEY_RIGHT,
  KEY_UP,
  KEY_DOWN,
  KEY_HOME,
  KEY_END,
  KEY_PAGE_UP,
  KEY_PAGE_DOWN,
} Key;

typedef struct {
  EventKind kind;
  double x, y;      ///< In pixels of the window.
  uint32_t time_ms; ///< Of a press.
  int steps;        ///< Of the wheel; up is positive.
  bool shift, control;
  Key key;
  const char *text; ///< UTF-8 of KEY_TEXT or a paste; the URI list of a drop.
} Event;

static inline bool event_is_fine(const Event *event) {
  return event->shift || event->control;
}

/// Whether it is Ctrl with that small letter.
static inline bool event_is_shortcut(const Event *event, const char *letter) {
  return event->kind == EVENT_KEY && event->key == KEY_TEXT && event->control &&
         !strcmp(event->text, letter);
}

/// The share of the pointer's way that a knob or a handle follows.
static inline double event_gearing(const Event *event) {
  return event_is_fine(event) ? 0.1 : 1;
}

/// What the pointer looks like.
typedef enum {
  POINTER_ARROW,
  POINTER_HAND,
  POINTER_SIDEWAYS,
  POINTER_UPRIGHT,
  POINTER_TEXT,
  POINTER_COUNT,
} Pointer;

#endif
