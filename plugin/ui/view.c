// SPDX-License-Identifier: ISC
#include "view.h"

#include "memo.h"

#include <stdio.h>
#include <string.h>

#define RECENT_AFTER_SECONDS 3.0

bool view_start(View *view, const PluginInfo *plugin, const Link *link, const char *bundle) {
  model_init(&view->model, plugin, link);
  view->painter.scale = 1;
  view->x = view->y = -1;
  view->dirty = true;
  view->controls = NO_FOCUS;
  view->band = PINFOLD_BANDS / 2;
  meters_init(&view->meters);
  browser_init(&view->browser, &view->model, &view->lists, bundle);
  exporter_init(&view->exporter);
  return picture_worker_start(&view->worker);
}

void view_release(View *view) {
  const Spot spot = view->pressed;
  view->pressed = (Spot){0};
  if (spot.gesture && spot.gesture->release)
    spot.gesture->release(view, &spot);
  if (spot.gesture && spot.gesture->click && box_holds(spot.box, view->x, view->y))
    spot.gesture->click(view, &spot);
}

static void note_recent(View *view) {
  for (unsigned layer = LAYERS; layer-- > 0;) {
    const char *path = layer_home(&view->model.named[layer]);
    const Entries *recent = &view->lists.paths[LIST_RECENT];
    bool is_latest = false;
    for (size_t i = 0; i < recent->count && i <= layer; i++)
      is_latest |= !strcmp(recent->at[i]->path, path);
    if (view->picture.layers[layer].loaded && *path == '/' && !is_latest)
      user_lists_set(&view->lists, LIST_RECENT, path, true);
  }
  view->recent_at = 0;
}

void view_stop(View *view) {
  view->x = view->y = -1; // So that letting go of a button is no click.
  view_release(view);
  view->model.steps_owed = 0;
  view->model.listen_owed = view->model.recentre_owed = false;
  model_tick(&view->model, INFINITY); // Lowers a trigger that is still up.
  browser_close(&view->browser, true);
  if (view->recent_at > 0)
    note_recent(view);
  user_lists_close(&view->lists);
  measurements_stop(&view->measurements);
  stepper_stop(&view->stepper);
  exporter_stop(&view->exporter);
  picture_worker_stop(&view->worker);
  history_clear(&view->model.history);
  history_clear(&view->compare.history);
  lettering_release(&view->painter);
}

void view_note(View *view, PortId id, float value) {
  const bool metered = id >= PORT_LEVEL_IN && id <= PORT_LOAD; // view_tick follows these.
  if (!model_note(&view->model, id, value) || metered)
    return;
  *(id == PORT_CLIPPING || id == PORT_STAND_INS ? &view->readings_dirty : &view->dirty) = true;
}

bool view_shows_head(const View *view) {
  return plugin_has_head(view->model.sound.plugin) && view->picture.loaded &&
         !view->curves_wanted && !view->browser.open && !view->exporter.open && !view->engine_open;
}

void view_choose_layer(View *view, unsigned layer) {
  if (view->browser.layer != layer)
    browser_close(&view->browser, true);
  view->layer = layer;
}

void view_browse(View *view, unsigned layer) {
  if (view->recent_at > 0 && !view->browser.open)
    note_recent(view);
  view->layer = layer;
  view->engine_open = view->exporter.open = false;
  view->controls = NO_FOCUS;
  browser_open(&view->browser, layer);
}

void view_step(View *view, unsigned layer, int steps) {
  view_choose_layer(view, layer);
  if (view->browser.open)
    browser_step(&view->browser, steps);
  else if (layer == 0)
    model_step(&view->model, steps);
  else
    view->stepper.owed[layer] += steps;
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

/// Files that are only passed on the way, by the arrows or in the browser, are not recent ones.
static void follow_files(View *view) {
  if (view->worker.reading)
    view->recent_at = view->now + RECENT_AFTER_SECONDS;
  else if (view->recent_at > 0 && view->now >= view->recent_at && !view->browser.open)
    note_recent(view);
}

/// An empty layer is the chosen one only while a file is sought for it.
static void leave_empty_layer(View *view) {
  const LayerFiles *named = view->model.named;
  if (view->browser.open || layer_is_named(&named[view->layer]))
    return;
  const unsigned before = view->layer;
  view->layer = 0;
  for (unsigned layer = LAYERS; layer-- > 0;)
    view->layer = layer_is_named(&named[layer]) ? layer : view->layer;
  view->dirty |= view->layer != before;
}

void view_tick(View *view, double now) {
  Model *model = &view->model;
  const double seconds = now - view->now;
  view->now = now;
  view->readings_dirty |= meters_follow(&view->meters, model->values, now, seconds);
  if (model->memo_is_new)
    memo_read(model, &view->compare, &view->exporter);
  model->memo_is_new = false;
  view->dirty |= browser_tick(&view->browser);
  view->dirty |= user_lists_tick(&view->lists, now);
  stepper_tick(&view->stepper, model);
  follow_files(view);
  leave_empty_layer(view);
  model_tick(model, now);
  view->dirty |= picture_worker_tick(&view->worker, model, &view->picture, now);
  view->measurements.busy = view->measurements.running = false;
  if (view_shows_head(view))
    view->dirty |= measurements_tick(&view->measurements, &model->sound, &view->picture,
                                     view->pressed.gesture, now);
  if (exporter_tick(&view->exporter)) {
    memo_write(model, &view->compare, &view->exporter);
    view->dirty = true;
  }
  if (!view->pressed.gesture)
    history_end_step(&model->history, model->values, false, now);
  if (view->hint_at > 0 && now >= view->hint_at) {
    view->dirty |= *view->hint && !view->hint_shown;
    view->hint_shown = true;
    view->hint_at = 0;
  }
}

bool view_is_busy(const View *view) {
  return view->worker.busy || view->measurements.busy || browser_is_busy(&view->browser) ||
         view->lists.visit || view->stepper.task || view->exporter.task;
}
