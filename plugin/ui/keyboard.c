// SPDX-License-Identifier: ISC
// Xlib's input methods would do this too, but they need the locale set, which is the host's.
#include "keyboard.h"

#include <stdlib.h>
#include <xkbcommon/xkbcommon-compose.h>

static Key key_of(xkb_keysym_t symbol) {
  static const struct {
    xkb_keysym_t main, other;
  } keys[] = {
      [KEY_ENTER] = {XKB_KEY_Return, XKB_KEY_KP_Enter},
      [KEY_ESCAPE] = {XKB_KEY_Escape, XKB_KEY_Cancel},
      [KEY_TAB] = {XKB_KEY_Tab, XKB_KEY_ISO_Left_Tab},
      [KEY_BACKSPACE] = {XKB_KEY_BackSpace, XKB_KEY_BackSpace},
      [KEY_DELETE] = {XKB_KEY_Delete, XKB_KEY_KP_Delete},
      [KEY_LEFT] = {XKB_KEY_Left, XKB_KEY_KP_Left},
      [KEY_RIGHT] = {XKB_KEY_Right, XKB_KEY_KP_Right},
      [KEY_UP] = {XKB_KEY_Up, XKB_KEY_KP_Up},
      [KEY_DOWN] = {XKB_KEY_Down, XKB_KEY_KP_Down},
      [KEY_HOME] = {XKB_KEY_Home, XKB_KEY_KP_Home},
      [KEY_END] = {XKB_KEY_End, XKB_KEY_KP_End},
      [KEY_PAGE_UP] = {XKB_KEY_Prior, XKB_KEY_KP_Prior},
      [KEY_PAGE_DOWN] = {XKB_KEY_Next, XKB_KEY_KP_Next},
  };
  for (Key key = KEY_ENTER; key <= KEY_PAGE_DOWN; key++)
    if (symbol == keys[key].main || symbol == keys[key].other)
      return key;
  return KEY_TEXT;
}

static bool starts_sequence(xkb_keysym_t symbol) {
  return symbol == XKB_KEY_Multi_key ||
         (symbol >= XKB_KEY_dead_grave && symbol <= XKB_KEY_dead_longsolidusoverlay);
}

static const char *users_locale(void) {
  static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG", NULL};
  for (const char *const *name = names; *name; name++) {
    const char *locale = getenv(*name);
    if (locale && *locale)
      return locale;
  }
  return "C";
}

static struct xkb_compose_state *new_sequence(void) {
  struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
  if (!context)
    return NULL;
  xkb_context_set_log_level(context, XKB_LOG_LEVEL_CRITICAL);
  struct xkb_compose_table *table = xkb_compose_table_new_from_locale(context, users_locale(), 0);
  if (!table)
    table = xkb_compose_table_new_from_locale(context, "en_US.UTF-8", 0);
  struct xkb_compose_state *sequence = table ? xkb_compose_state_new(table, 0) : NULL;
  xkb_compose_table_unref(table);
  xkb_context_unref(context);
  return sequence;
}

Keystroke keyboard_press(Keyboard *keyboard, uint32_t symbol) {
  // The table has thousands of lines, and most users never need it.
  if (!keyboard->sequence && starts_sequence(symbol))
    keyboard->sequence = new_sequence();
  enum xkb_compose_status status = XKB_COMPOSE_NOTHING;
  if (keyboard->sequence &&
      xkb_compose_state_feed(keyboard->sequence, symbol) == XKB_COMPOSE_FEED_ACCEPTED)
    status = xkb_compose_state_get_status(keyboard->sequence);

  Keystroke stroke = {.key = KEY_TEXT};
  if (status == XKB_COMPOSE_NOTHING) {
    stroke.key = key_of(symbol);
    const uint32_t character = xkb_keysym_to_utf32(symbol);
    if (utf8_is_printable(character))
      utf8_put(stroke.text, character);
  } else if (status == XKB_COMPOSE_COMPOSED) {
    char composed[4 * UTF8_CHARACTER_SIZE];
    xkb_compose_state_get_utf8(keyboard->sequence, composed, sizeof composed);
    utf8_printable(stroke.text, sizeof stroke.text, composed);
  } else {
    stroke.is_in_sequence = true;
  }
  return stroke;
}

void keyboard_reset(Keyboard *keyboard) {
  if (keyboard->sequence)
    xkb_compose_state_reset(keyboard->sequence);
}

void keyboard_free(Keyboard *keyboard) {
  xkb_compose_state_unref(keyboard->sequence);
}
