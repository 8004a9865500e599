// SPDX-License-Identifier: ISC
#include "controls.h"

#include "common/port_settings.h"

#include "keys.h"
#include "taper.h"

#include <string.h>

/// The points of dragging that turn a knob from end to end.
#define FULL_TURN 220.0

float control_shown(const Model *model, PortId id) {
  return id == PORT_NORMALISE  ? (float)port_normalise(model->values)
         : id == PORT_PREDELAY ? port_predelay(model->values)
                               : model->values[id];
}

int control_choices(const View *view, PortId id) {
  const double last = id == PORT_NORMALISE
                          ? pinfold_shaping_parameter(PINFOLD_SHAPE_NORMALISE)->maximum
                          : port_info(id).maximum;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if (id == PORT_OF_LAYER(layer, PINFOLD_LAYER_CHANNEL) && view->picture.layers[layer].loaded)
      return 1 + (int)clamp(view->picture.layers[layer].channels, view->model.values[id], last);
  return 1 + (int)last;
}

/// A hand on Predelay takes it back from the tempo.
static void leave_tempo(Model *model, PortId id) {
  if (id == PORT_PREDELAY && model->values[PORT_PREDELAY_NOTE] > 0)
    model_set(model, PORT_PREDELAY_NOTE, 0);
}

static void set(View *view, PortId id, float value) {
  Model *model = &view->model;
  leave_tempo(model, id);
  if (id != PORT_NORMALISE) {
    model_set(model, id, value);
    return;
  }
  model_set(model, PORT_LEVEL_BY, port_normalise_value(PORT_LEVEL_BY, (PinfoldNormalise)value));
  model_set(model, id, port_normalise_value(id, (PinfoldNormalise)value));
}

static void step(View *view, PortId id, int steps, bool fine) {
  const float value = control_shown(&view->model, id);
  if (port_info(id).kind == PORT_KIND_CHOICE) // A list reads downwards.
    set(view, id, (float)clamp(value - (float)steps, 0, control_choices(view, id) - 1));
  else
    set(view, id, control_step(id, value, steps, fine));
}

static void wheel(View *view, const Spot *spot, const Event *event) {
  step(view, (PortId)spot->id, event->steps, event_is_fine(event));
}

void control_reset(View *view, const Spot *spot) {
  const PortId id = (PortId)spot->id;
  set(view, id, port_info(id).initial);
}

static void grasp(View *view, const Spot *spot, const Event *event) {
  (void)event;
  const PortId id = (PortId)spot->id;
  view->controls.focus = (Spot){"value", &entering, spot->id, spot->box};
  view->controls.position = control_position(id, control_shown(&view->model, id));
  model_touch(&view->model, id, true);
}

static void turn(View *view, const Spot *spot, const Event *event, double right, double down) {
  const PortId id = (PortId)spot->id;
  double *position = &view->controls.position;
  *position = clamp(*position + (right - down) / FULL_TURN * event_gearing(event), 0, 1);
  leave_tempo(&view->model, id);
  model_move(&view->model, id, control_value(id, *position, event_is_fine(event)));
}

static void release(View *view, const Spot *spot) {
  model_touch(&view->model, (PortId)spot->id, false);
}

static void enter(View *view, const Spot *spot, const Event *event) {
  (void)event;
  const PortId id = (PortId)spot->id;
  keys_start_typing(view, spot, control_text(id, control_shown(&view->model, id)).text);
}

static bool take_value(View *view, const Spot *spot, const char *text) {
  const PortId id = (PortId)spot->id;
  float value = 0;
  if (!control_parse(id, text, &value))
    return false;
  // The text is rounded, so leaving it as it was must not change the value.
  if (strcmp(text, control_text(id, control_shown(&view->model, id)).text) != 0)
    set(view, id, value);
  return true;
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
    set(view, view->controls.menu, (float)spot->id);
  dismiss(view, spot, event);
}

static void flip(View *view, const Spot *spot, const Event *event) {
  model_set(&view->model, (PortId)spot->id, event->steps > 0 ? 1.0F : 0.0F);
}

const Gesture turning = {POINTER_UPRIGHT, .press = grasp,     .double_click = control_reset,
                         .drag = turn,    .release = release, .wheel = wheel};
const Gesture entering = {POINTER_TEXT, .press = enter, .wheel = wheel, .reset = control_reset,
                          .take_text = take_value};
const Gesture switching = {POINTER_HAND, .press = toggle, .nudge = flip, .reset = control_reset};
const Gesture unfolding = {POINTER_HAND, .press = unfold, .double_click = reset_choice,
                           .wheel = wheel, .reset = control_reset};
const Gesture picking = {POINTER_HAND, .pointer_only = true, .press = pick};
const Gesture dismissing = {POINTER_ARROW, .press = dismiss};
