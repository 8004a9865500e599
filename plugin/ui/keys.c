// SPDX-License-Identifier: ISC
#include "keys.h"

#include <string.h>

void keys_start_typing(View *view, const Spot *spot, const char *text) {
  Focus *controls = &view->controls;
  if (same_spot(spot, &controls->typing))
    return;
  controls->typing = *spot;
  controls->refused = false;
  field_set(&controls->field, text);
}

/// Ends typing, unless what was typed is no value.
static bool finish_typing(View *view) {
  Focus *controls = &view->controls;
  const Spot spot = controls->typing;
  controls->refused = !spot.gesture->take_text(view, &spot, controls->field.text);
  if (!controls->refused)
    controls->typing = (Spot){0};
  return !controls->refused;
}

static void stop_typing(View *view) {
  if (view->controls.typing.gesture)
    finish_typing(view);
  view->controls.typing = (Spot){0};
}

static bool takes_focus(const Spot *spot) {
  const Gesture *gesture = spot->gesture;
  return gesture && !gesture->pointer_only &&
         (gesture->pointer == POINTER_HAND || gesture->pointer == POINTER_TEXT);
}

void keys_before_press(View *view, const Spot *spot) {
  Focus *controls = &view->controls;
  if (!same_spot(spot, &controls->typing))
    stop_typing(view);
  controls->focus = takes_focus(spot) ? *spot : (Spot){0};
  controls->focus_shown = false;
}

// A menu stays open: a window manager gives the keys to the host's frame just before each click.
void keys_blur(View *view) {
  stop_typing(view);
  view->controls.focus_shown = false;
}

static const Spot *focused_spot(const View *view) {
  for (size_t i = 0; i < view->spot_count; i++)
    if (same_spot(&view->spots[i], &view->controls.focus))
      return &view->spots[i];
  return NULL;
}

static void move_focus(View *view, bool backwards) {
  const size_t count = view->spot_count;
  const Spot *from = focused_spot(view);
  size_t at = from ? (size_t)(from - view->spots) : backwards ? 0 : count - 1;
  for (size_t tried = 0; tried < count; tried++) {
    at = (at + (backwards ? count - 1 : 1)) % count;
    // The chooser whose menu was open is marked twice.
    if (takes_focus(&view->spots[at]) && !same_spot(&view->spots[at], &view->controls.focus)) {
      view->controls.focus = view->spots[at];
      return;
    }
  }
}

static void key_while_typing(View *view, const Event *event) {
  Focus *controls = &view->controls;
  if (field_edit(&controls->field, event))
    controls->refused = false;
  else if (event->key == KEY_ESCAPE)
    controls->typing = (Spot){0};
  else if (event->key == KEY_ENTER)
    finish_typing(view);
  else if (event->key == KEY_TAB && finish_typing(view))
    move_focus(view, event->shift);
}

static bool nudge(View *view, const Spot *spot, Event event) {
  const Gesture *gesture = spot->gesture;
  event.steps = event.key == KEY_UP ? 1 : -1;
  if (gesture->nudge || gesture->wheel)
    (gesture->nudge ? gesture->nudge : gesture->wheel)(view, spot, &event);
  return gesture->nudge || gesture->wheel;
}

static bool key_on_spot(View *view, const Spot *spot, const Event *event) {
  const Gesture *gesture = spot->gesture;
  switch (event->key) {
  case KEY_UP:
  case KEY_DOWN:
    return nudge(view, spot, *event);
  case KEY_ENTER:
    if (gesture->press)
      gesture->press(view, spot, event);
    if (gesture->click)
      gesture->click(view, spot);
    return true;
  case KEY_HOME:
    if (gesture->reset)
      gesture->reset(view, spot);
    return gesture->reset;
  case KEY_ESCAPE:
    view->controls = NO_FOCUS;
    return true;
  case KEY_TEXT:
    if (!gesture->take_text || event->kind != EVENT_KEY || event->control ||
        !strchr("0123456789+-.,", *event->text))
      return false;
    gesture->press(view, spot, event);
    return field_edit(&view->controls.field, event);
  default:
    return false;
  }
}

bool keys_handle(View *view, const Event *event) {
  Focus *controls = &view->controls;
  const Spot *spot = focused_spot(view);
  if (controls->typing.gesture) {
    key_while_typing(view, event);
  } else if (event->key == KEY_TAB) {
    controls->menu = PORT_COUNT;
    move_focus(view, event->shift);
  } else if (!spot || !key_on_spot(view, spot, event)) {
    return false;
  }
  controls->focus_shown = controls->focus.gesture;
  return true;
}

bool keys_paint_field(View *view, const Spot *spot) {
  const Focus *controls = &view->controls;
  if (!same_spot(spot, &controls->typing))
    return false;
  field_paint(&controls->field, &view->painter, box_inset(spot->box, -3, -1), "");
  if (controls->refused)
    paint_outline(&view->painter, box_inset(spot->box, -3, -1), 4, COLOUR_ALARM);
  return true;
}

void keys_paint_focus(View *view) {
  const Spot *spot = focused_spot(view);
  if (!spot) // It has been folded away, or its layer emptied.
    view->controls.typing = (Spot){0};
  else if (view->controls.focus_shown && !view->controls.typing.gesture)
    paint_outline(&view->painter, spot->box, 5, COLOUR_TEXT);
}
