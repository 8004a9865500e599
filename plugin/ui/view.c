// SPDX-License-Identifier: ISC
#include "view.h"

#include <stdio.h>
#include <string.h>

bool view_start(View *view, const PluginInfo *plugin, const Link *link, const char *bundle) {
  model_init(&view->model, plugin, link);
  view->selection = (Selection){PINFOLD_ALL, PINFOLD_ALL};
  view->painter.scale = 1;
  view->x = view->y = -1;
  view->dirty = true;
  view->controls = NO_FOCUS;
  meters_init(&view->meters);
  browser_init(&view->browser, bundle);
  view->worker = picture_worker_new();
  return view->worker;
}

void view_release(View *view) {
  const Spot spot = view->pressed;
  view->pressed = (Spot){0};
  if (spot.gesture && spot.gesture->release)
    spot.gesture->release(view, &spot);
}

void view_stop(View *view) {
  view->x = view->y = -1; // So that letting go of a button is no click.
  view_release(view);
  view->model.steps_owed = 0;
  model_tick(&view->model, INFINITY); // Lowers a trigger that is still up.
  picture_worker_free(view->worker);
  browser_close(&view->browser);
  lettering_release(&view->painter);
}

void view_note(View *view, PortId id, float value) {
  const bool metered = id >= PORT_LEVEL_IN && id <= PORT_LOAD; // view_tick follows these.
  if (!model_note(&view->model, id, value) || metered)
    return;
  if (id == PORT_LATENCY || id == PORT_MISSES || id == PORT_CLIPPING)
    view->readings_dirty = true;
  else
    view->dirty = true;
}

bool same_spot(const Spot *a, const Spot *b) {
  return a->gesture == b->gesture && a->id == b->id && (!a->gesture || !strcmp(a->name, b->name));
}

bool view_spot(View *view, Spot spot, const char *hint) {
  if (view->spot_count < VIEW_MOST_SPOTS)
    view->spots[view->spot_count++] = spot;
  const bool hot = same_spot(&spot, view->pressed.gesture ? &view->pressed : &view->hovered);
  if (hot && hint)
    snprintf(view->hint, sizeof view->hint, "%s", hint);
  return hot;
}

void view_update_hover(View *view) {
  Spot found = {0};
  for (size_t i = 0; i < view->spot_count; i++)
    if (box_holds(view->spots[i].box, view->x, view->y))
      found = view->spots[i];
  if (!same_spot(&found, &view->hovered)) {
    view->dirty = true;
    view->hint_shown = false;
  }
  view->hovered = found;
}

Pointer view_pointer(const View *view) {
  const Gesture *gesture = view->pressed.gesture ? view->pressed.gesture : view->hovered.gesture;
  return gesture ? gesture->pointer : POINTER_ARROW;
}

void view_tick(View *view, double now) {
  const double seconds = now - view->now;
  view->now = now;
  view->readings_dirty |= meters_follow(&view->meters, view->model.values, now, seconds);
  model_tick(&view->model, now);
  if (view->model.picture_due)
    picture_worker_order(view->worker, &view->model, view->selection);
  view->model.picture_due = false;
  view->dirty |= picture_worker_collect(view->worker, &view->picture);
  view->drawing = picture_worker_busy(view->worker);
  if (view->hint_at > 0 && now >= view->hint_at) {
    view->dirty |= *view->hint && !view->hint_shown;
    view->hint_shown = true;
    view->hint_at = 0;
  }
}
