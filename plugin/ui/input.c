// SPDX-License-Identifier: ISC
#include "input.h"

#include "controls.h"

#include <string.h>

enum {
  DOUBLE_CLICK_MS = 400,
  CLICK_SLIP = 3, ///< The points that the pointer may move in a click.
};

#define HINT_DELAY 0.7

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
  view_release(view);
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
  if (count > 0 && !browser_open_folder(&view->browser, files[0])) {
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
  view->away &= event->key != KEY_TAB && event->kind != EVENT_PASTE;
  if (view->away && !in_control && !in_browser)
    return false;
  if (event->kind == EVENT_PASTE && !mid_text && take_files(view, event->text))
    return true;
  if (in_browser ? browser_key(&view->browser, &view->model, event) : controls_key(view, event))
    return true;
  if (event->key == KEY_PAGE_UP || event->key == KEY_PAGE_DOWN)
    model_step(&view->model, event->key == KEY_PAGE_UP ? -1 : 1);
  else if (event->key == KEY_TEXT && event->control && !strcmp(event->text, "o"))
    browser_open(&view->browser, &view->model);
  else
    return false;
  return true;
}

/// A click took the keyboard from the host, and the user now means the host again.
static void leave(View *view) {
  move(view, &(Event){.x = -1, .y = -1});
  view->away = true;
  if (view->controls.typing != PORT_COUNT || view->controls.menu != PORT_COUNT)
    return;
  view->dirty |= view->controls.focus_shown;
  view->controls = NO_FOCUS;
}

bool view_handle(View *view, const Event *in_pixels) {
  Event event = *in_pixels;
  event.x /= view->painter.scale;
  event.y /= view->painter.scale;
  if (event.kind == EVENT_LEAVE && !view->pressed.gesture) {
    leave(view);
  } else if (event.kind == EVENT_MOTION || event.kind == EVENT_PRESS || event.kind == EVENT_WHEEL) {
    view->away = false;
    move(view, &event);
  }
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
    view_release(view);
    if (!box_holds(view->bounds, event.x, event.y))
      leave(view);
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
    view->away = false; // If the keys come back, the user has sent them.
    break;
  case EVENT_DROP:
    take_files(view, event.text);
    break;
  default:
    break;
  }
  return true;
}
