// SPDX-License-Identifier: ISC
// The view's life and its input. scene.c paints it.
#include "view.h"

#include <stdio.h>
#include <string.h>

enum {
  DOUBLE_CLICK_MS = 400,
  CLICK_SLIP = 3, ///< The points that the pointer may move in a click.
};

#define HINT_DELAY 0.7

bool view_start(View *view, const PluginInfo *plugin, const Link *link, const char *bundle) {
  model_init(&view->model, plugin, link);
  view->selection = (Selection){PINFOLD_ALL, PINFOLD_ALL};
  view->painter.scale = 1;
  view->x = view->y = -1;
  view->dirty = true;
  controls_init(&view->controls);
  meters_init(&view->meters);
  browser_init(&view->browser, bundle);
  view->studio = studio_new();
  return view->studio;
}

static void let_go(View *view) {
  const Spot spot = view->pressed;
  view->pressed = (Spot){0};
  if (spot.gesture && spot.gesture->release)
    spot.gesture->release(view, &spot);
}

void view_stop(View *view) {
  view->x = view->y = -1; // So that letting go of a button is no click.
  let_go(view);
  view->model.steps_owed = 0;
  model_tick(&view->model, INFINITY); // Lowers a trigger that is still up.
  studio_free(view->studio);
  browser_close(&view->browser);
  paint_release(&view->painter);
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

static bool same_spot(const Spot *a, const Spot *b) {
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

static void move(View *view, const Event *event) {
  const double right = event->x - view->x, down = event->y - view->y;
  view->x = event->x;
  view->y = event->y;
  view_update_hover(view);
  const Spot held = view->pressed;
  if (held.gesture && held.gesture->drag && (right != 0 || down != 0)) {
    held.gesture->drag(view, &held, event, right, down);
    if (hypot(view->x - view->last_click_x, view->y - view->last_click_y) > CLICK_SLIP)
      view->last_clicked = (Spot){0};
    view->dirty = true;
  }
  view->dirty |= view->hovered.gesture && view->hovered.gesture->tracks;
  view->hint_at = view->hovered.gesture && !held.gesture ? view->now + HINT_DELAY : 0;
}

static void press(View *view, const Event *event) {
  let_go(view);
  const Spot spot = view->hovered;
  const bool again = same_spot(&spot, &view->last_clicked) &&
                     event->time_ms - view->last_click_ms < DOUBLE_CLICK_MS;
  view->last_clicked = again ? (Spot){0} : spot;
  view->last_click_ms = event->time_ms;
  view->last_click_x = event->x;
  view->last_click_y = event->y;
  controls_before_press(view, &spot);
  if (!spot.gesture)
    return;
  if (again && spot.gesture->double_click) {
    spot.gesture->double_click(view, &spot);
    return;
  }
  view->pressed = spot;
  if (spot.gesture->press)
    spot.gesture->press(view, &spot, event);
}

/// Loads the files in a URI list, side by side; a folder is opened in the browser. False where the
/// list has no path.
static bool take_files(View *view, const char *list) {
  char paths[PINFOLD_PLAYER_FILES][PATH_MAX];
  const char *files[PINFOLD_PLAYER_FILES];
  size_t count = 0;
  for (; count < PINFOLD_PLAYER_FILES && text_next_path(&list, paths[count], PATH_MAX); count++)
    files[count] = paths[count];
  if (count > 0 && !browser_open_folder(view, files[0])) {
    browser_close(&view->browser);
    model_load(&view->model, files, count);
  }
  return count > 0;
}

static bool key(View *view, const Event *event) {
  const bool in_control = view->controls.typing != PORT_COUNT || view->controls.menu != PORT_COUNT;
  const bool in_browser = view->browser.open && !in_control;
  const bool mid_text =
      in_browser ? *view->browser.search.text : view->controls.typing != PORT_COUNT;
  if (event->kind == EVENT_PASTE && !mid_text && take_files(view, event->text))
    return true;
  if (in_browser ? browser_key(view, event) : controls_key(view, event))
    return true;
  if (event->key == KEY_PAGE_UP || event->key == KEY_PAGE_DOWN)
    model_step(&view->model, event->key == KEY_PAGE_UP ? -1 : 1);
  else if (event->key == KEY_TEXT && event->control && !strcmp(event->text, "o"))
    browser_open(view);
  else
    return false;
  return true;
}

bool view_handle(View *view, const Event *in_pixels) {
  Event event = *in_pixels;
  event.x /= view->painter.scale;
  event.y /= view->painter.scale;
  if (event.kind == EVENT_LEAVE && !view->pressed.gesture)
    move(view, &(Event){.x = -1, .y = -1});
  else if (event.kind == EVENT_MOTION || event.kind == EVENT_PRESS || event.kind == EVENT_WHEEL)
    move(view, &event);
  if (event.kind == EVENT_MOTION || event.kind == EVENT_LEAVE)
    return true;
  view->dirty = true;
  view->hint_shown = false;
  view->hint_at = 0;
  view->files_held = event.kind == EVENT_DRAG_ENTER;
  const Spot under = view->hovered;
  switch (event.kind) {
  case EVENT_PRESS:
    press(view, &event);
    break;
  case EVENT_RELEASE:
    let_go(view);
    break;
  case EVENT_WHEEL:
    if (under.gesture && under.gesture->wheel && !view->pressed.gesture)
      under.gesture->wheel(view, &under, &event);
    break;
  case EVENT_KEY:
  case EVENT_PASTE:
    return key(view, &event);
  case EVENT_BLUR:
    controls_blur(view);
    break;
  case EVENT_DROP:
    take_files(view, event.text);
    break;
  default:
    break;
  }
  return true;
}

void view_tick(View *view, double now) {
  const double seconds = now - view->now;
  view->now = now;
  view->readings_dirty |= meters_follow(view, seconds);
  model_tick(&view->model, now);
  if (view->model.picture_due)
    studio_order(view->studio, &view->model, view->selection);
  view->model.picture_due = false;
  view->dirty |= studio_collect(view->studio, &view->picture);
  view->drawing = studio_busy(view->studio);
  if (view->hint_at > 0 && now >= view->hint_at) {
    view->dirty |= *view->hint && !view->hint_shown;
    view->hint_shown = true;
    view->hint_at = 0;
  }
}
