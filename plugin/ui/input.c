// SPDX-License-Identifier: ISC
#include "input.h"

#include "header.h"
#include "keys.h"
#include "layers.h"

#include <string.h>
#include <sys/stat.h>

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
  keys_before_press(view, &spot);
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

/// Loads the files in a URI list; a folder is opened in the browser. Several go side by side into
/// the first layer, or one each into any other and those after it. False where the list has no
/// path.
static bool take_files(View *view, unsigned layer, const char *list) {
  char paths[PINFOLD_PLAYER_FILES][PATH_MAX];
  const char *files[PINFOLD_PLAYER_FILES];
  size_t count = 0;
  for (; count < PINFOLD_PLAYER_FILES && text_next_path(&list, paths[count], PATH_MAX); count++)
    files[count] = paths[count];
  if (count == 0)
    return false;
  struct stat first;
  if (!stat(files[0], &first) && S_ISDIR(first.st_mode)) {
    view_browse(view, layer);
    browser_go_to(&view->browser, files[0]);
    return true;
  }
  browser_close(&view->browser, true);
  view->layer = layer;
  for (size_t i = 0; i < (layer == 0 ? 1 : count) && layer + i < LAYERS; i++)
    model_load(&view->model, layer + (unsigned)i, files + i, layer == 0 ? count : 1);
  return true;
}

static bool shortcut(View *view, const Event *event) {
  if (event->key == KEY_PAGE_UP || event->key == KEY_PAGE_DOWN)
    view_step(view, view->layer, event->key == KEY_PAGE_UP ? -1 : 1);
  else if (event_is_shortcut(event, "o"))
    view_browse(view, view->layer);
  else if (event_is_shortcut(event, "z") || event_is_shortcut(event, "y"))
    header_undo(view, *event->text == 'z' && !event->shift);
  else if (event_is_shortcut(event, "l"))
    model_listen(&view->model);
  else if (event_is_shortcut(event, "t"))
    header_switch_sides(view);
  else if (event_is_shortcut(event, "d"))
    layer_mark(view, view->layer);
  else if (event->key == KEY_ESCAPE && (view->exporter.open || view->engine_open))
    view->exporter.open = view->engine_open = false;
  else
    return false;
  return true;
}

static bool is_in_control(const View *view) {
  return view->controls.typing.gesture || view->controls.menu != PORT_COUNT;
}

/// The browser has the keys, but for Tab, and those that work the spot that Tab has reached.
static bool browser_takes(View *view, const Event *event) {
  Focus *controls = &view->controls;
  const bool on_spot = event->key == KEY_ENTER || event->key == KEY_UP || event->key == KEY_DOWN;
  if ((event->key == KEY_TAB || (on_spot && controls->focus_shown)) && keys_handle(view, event))
    return true;
  *controls = NO_FOCUS;
  return browser_key(&view->browser, event);
}

static bool key(View *view, const Event *event) {
  const bool in_control = is_in_control(view), in_browser = view->browser.open && !in_control;
  const bool mid_text = in_browser ? *view->browser.search.text : !!view->controls.typing.gesture;
  view->away &= event->key != KEY_TAB && event->kind != EVENT_PASTE;
  if (view->away && !in_control && !in_browser)
    return false;
  if (event->kind == EVENT_PASTE && !mid_text && take_files(view, view->layer, event->text))
    return true;
  if (event->key == KEY_ESCAPE && !in_control && !in_browser && shortcut(view, event))
    return true;
  return (in_browser ? browser_takes(view, event) : keys_handle(view, event)) ||
         shortcut(view, event);
}

/// A click took the keyboard from the host, and the user now means the host again.
static void leave(View *view) {
  move(view, &(Event){.x = -1, .y = -1});
  view->away = true;
  if (is_in_control(view))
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
  } else if (event.kind == EVENT_DRAG_ENTER) {
    view->x = event.x;
    view->y = event.y;
  }
  if (event.kind == EVENT_MOTION || event.kind == EVENT_LEAVE)
    return true;
  view->dirty = true;
  view->hint_shown = false;
  view->hint_at = 0;
  view->files_held = event.kind == EVENT_DRAG_ENTER;
  const Spot under = view->hovered;
  bool taken = true;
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
    taken = key(view, &event);
    break;
  case EVENT_BLUR:
    keys_blur(view);
    view->away = false; // If the keys come back, the user has sent them.
    break;
  case EVENT_DROP:
    take_files(view, layer_under_pointer(view), event.text);
    break;
  default:
    break;
  }
  const bool is_nudge = event.kind == EVENT_WHEEL || event.key == KEY_UP || event.key == KEY_DOWN;
  if (!view->pressed.gesture)
    history_end_step(&view->model.history, view->model.values, is_nudge, view->now);
  return taken;
}
