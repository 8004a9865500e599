// SPDX-License-Identifier: ISC
#include "controls.h"

#include "taper.h"

#include <string.h>

/// The points of dragging that turn a knob from end to end.
#define FULL_TURN 220.0

static void step(View *view, PortId id, int steps, bool fine) {
  // A list reads downwards.
  const int direction = port_info(id).kind == PORT_KIND_CHOICE ? -1 : 1;
  model_set(&view->model, id, control_step(id, view->model.values[id], direction * steps, fine));
}

static void wheel(View *view, const Spot *spot, const Event *event) {
  step(view, (PortId)spot->id, event->steps, event_is_fine(event));
}

void control_reset(View *view, const Spot *spot) {
  const PortId id = (PortId)spot->id;
  model_set(&view->model, id, port_info(id).initial);
}

static void grasp(View *view, const Spot *spot, const Event *event) {
  (void)event;
  const PortId id = (PortId)spot->id;
  view->controls.position = control_position(id, view->model.values[id]);
  model_touch(&view->model, id, true);
}

static void turn(View *view, const Spot *spot, const Event *event, double right, double down) {
  const PortId id = (PortId)spot->id;
  double *position = &view->controls.position;
  *position = clamp(*position + (right - down) / FULL_TURN * event_gearing(event), 0, 1);
  model_move(&view->model, id, control_value(id, *position, event_is_fine(event)));
}

static void release(View *view, const Spot *spot) {
  model_touch(&view->model, (PortId)spot->id, false);
}

static void start_typing(View *view, PortId id) {
  Focus *controls = &view->controls;
  controls->typing = id;
  controls->refused = false;
  field_set(&controls->field, control_text(id, view->model.values[id]).text);
}

/// Ends typing, unless what was typed is no value.
static bool finish_typing(View *view) {
  Focus *controls = &view->controls;
  const PortId id = controls->typing;
  float value = 0;
  controls->refused = !control_parse(id, controls->field.text, &value);
  if (controls->refused)
    return false;
  // The text is rounded, so leaving it as it was must not change the value.
  if (strcmp(controls->field.text, control_text(id, view->model.values[id]).text) != 0)
    model_set(&view->model, id, value);
  controls->typing = PORT_COUNT;
  return true;
}

static void enter(View *view, const Spot *spot, const Event *event) {
  (void)event;
  if (view->controls.typing != (PortId)spot->id)
    start_typing(view, (PortId)spot->id);
}

static void toggle(View *view, const Spot *spot, const Event *event) {
  (void)event;
  model_set(&view->model, (PortId)spot->id, 1 - view->model.values[spot->id]);
}

static void unfold(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view->controls.menu = view->controls.menu == PORT_COUNT ? (PortId)spot->id : PORT_COUNT;
  view->controls.menu_anchor = spot->box;
}

static void reset_choice(View *view, const Spot *spot) {
  view->controls.menu = PORT_COUNT;
  control_reset(view, spot);
}

static void dismiss(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  view->controls.menu = PORT_COUNT;
}

static void pick(View *view, const Spot *spot, const Event *event) {
  if (view->controls.menu != PORT_COUNT)
    model_set(&view->model, view->controls.menu, (float)spot->id);
  dismiss(view, spot, event);
}

const Gesture turning = {POINTER_UPRIGHT, .press = grasp,     .double_click = control_reset,
                         .drag = turn,    .release = release, .wheel = wheel};
const Gesture entering = {POINTER_TEXT, .press = enter, .wheel = wheel};
const Gesture switching = {POINTER_HAND, .press = toggle};
const Gesture unfolding = {POINTER_HAND, .press = unfold, .double_click = reset_choice,
                           .wheel = wheel};
const Gesture picking = {POINTER_HAND, .press = pick};
const Gesture dismissing = {POINTER_ARROW, .press = dismiss};

static bool takes_focus(const Spot *spot) {
  return spot->gesture == &entering || spot->gesture == &switching || spot->gesture == &unfolding;
}

static void stop_typing(View *view) {
  if (view->controls.typing != PORT_COUNT)
    finish_typing(view);
  view->controls.typing = PORT_COUNT;
}

void controls_before_press(View *view, const Spot *spot) {
  Focus *controls = &view->controls;
  if (spot->gesture != &entering || (PortId)spot->id != controls->typing)
    stop_typing(view);
  controls->focus = takes_focus(spot) || spot->gesture == &turning ? (PortId)spot->id : PORT_COUNT;
  controls->focus_shown = false;
}

void controls_blur(View *view) {
  stop_typing(view);
  view->controls.menu = PORT_COUNT;
  view->controls.focus_shown = false;
}

static const Spot *focused_spot(const View *view) {
  for (size_t i = 0; i < view->spot_count; i++)
    if (takes_focus(&view->spots[i]) && (PortId)view->spots[i].id == view->controls.focus)
      return &view->spots[i];
  return NULL;
}

static void move_focus(View *view, bool backwards) {
  const size_t count = view->spot_count;
  const Spot *from = focused_spot(view);
  size_t at = from ? (size_t)(from - view->spots) : 0;
  for (size_t tried = 0; tried < count; tried++) {
    at = (at + (backwards ? count - 1 : 1)) % count;
    if (takes_focus(&view->spots[at])) {
      view->controls.focus = (PortId)view->spots[at].id;
      return;
    }
  }
}

static void key_while_typing(View *view, const Event *event) {
  Focus *controls = &view->controls;
  if (field_edit(&controls->field, event))
    controls->refused = false;
  else if (event->key == KEY_ESCAPE)
    controls->typing = PORT_COUNT;
  else if (event->key == KEY_ENTER)
    finish_typing(view);
  else if (event->key == KEY_TAB && finish_typing(view))
    move_focus(view, event->shift);
}

static bool key_on_spot(View *view, const Spot *spot, const Event *event) {
  const PortId id = (PortId)spot->id;
  switch (event->key) {
  case KEY_UP:
  case KEY_DOWN:
    step(view, id, event->key == KEY_UP ? 1 : -1, event_is_fine(event));
    return true;
  case KEY_ENTER:
    spot->gesture->press(view, spot, event);
    return true;
  case KEY_HOME:
    control_reset(view, spot);
    return true;
  case KEY_ESCAPE:
    view->controls = NO_FOCUS;
    return true;
  case KEY_TEXT:
    if (spot->gesture != &entering || event->kind != EVENT_KEY || event->control ||
        !strchr("0123456789+-.,", *event->text))
      return false;
    start_typing(view, id);
    return field_edit(&view->controls.field, event);
  default:
    return false;
  }
}

bool controls_key(View *view, const Event *event) {
  Focus *controls = &view->controls;
  const Spot *spot = focused_spot(view);
  if (controls->typing != PORT_COUNT) {
    key_while_typing(view, event);
  } else if (event->key == KEY_TAB) {
    controls->menu = PORT_COUNT;
    move_focus(view, event->shift);
  } else if (!spot || !key_on_spot(view, spot, event)) {
    return false;
  }
  controls->focus_shown = true;
  return true;
}
