// SPDX-License-Identifier: ISC
#include "field.h"

#include "text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void field_set(Field *field, const char *text) {
  utf8_printable(field->text, sizeof field->text, text);
  field->caret = strlen(field->text);
  field->selected = field->caret > 0;
}

/// Puts `text` in place of the bytes from `first` to `end`, or of the selection.
static void replace(Field *field, size_t first, size_t end, const char *text) {
  const size_t length = strlen(field->text);
  if (field->selected) {
    first = 0;
    end = length;
  }
  char added[sizeof field->text];
  utf8_printable(added, sizeof added - (length - (end - first)), text);
  field->caret = first + strlen(added);
  memmove(field->text + field->caret, field->text + end, length - end + 1);
  memcpy(field->text + first, added, field->caret - first);
}

/// A copied line often brings its line break along.
static void insert_line(Field *field, const char *text) {
  char line[sizeof field->text];
  snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\r\n"), text);
  replace(field, field->caret, field->caret, line);
}

bool field_edit(Field *field, const Event *event) {
  const size_t caret = field->caret, length = strlen(field->text);
  switch (event->key) {
  case KEY_TEXT:
    if (event->control) {
      field->selected |= !strcmp(event->text, "a") && length > 0;
      return true;
    }
    insert_line(field, event->text);
    break;
  case KEY_BACKSPACE:
    replace(field, text_previous(field->text, caret), caret, "");
    break;
  case KEY_DELETE:
    replace(field, caret, text_next(field->text, caret), "");
    break;
  case KEY_LEFT:
    field->caret = field->selected ? 0 : text_previous(field->text, caret);
    break;
  case KEY_RIGHT:
    field->caret = field->selected ? length : text_next(field->text, caret);
    break;
  case KEY_HOME:
  case KEY_END:
    field->caret = event->key == KEY_HOME ? 0 : length;
    break;
  default:
    return false;
  }
  field->selected = false;
  return true;
}

void field_paint(const Field *field, Painter *painter, Box box, const char *placeholder) {
  paint_box(painter, box, 4, COLOUR_WELL);
  paint_outline(painter, box, 4, COLOUR_ACCENT);
  const Box inside = box_inset(box, 6, 3);
  char before[sizeof field->text] = "";
  strncat(before, field->text, field->caret);
  const double caret = paint_text_width(painter, FONT_BODY, before);
  const double width = paint_text_width(painter, FONT_BODY, field->text);
  const Box line = {inside.x - fmax(0, caret + 2 - inside.w), inside.y, width + 1, inside.h};
  paint_clip(painter, box_inset(box, 4, 1));
  if (field->selected)
    paint_box(painter, box_inset(line, -1, 0), 2, faded(COLOUR_ACCENT, 0.35));
  else
    paint_box(painter, (Box){line.x + caret, line.y + 1, 1, line.h - 2}, 0, COLOUR_ACCENT);
  if (*field->text)
    paint_text(painter, line, FONT_BODY, ALIGN_LEFT, COLOUR_TEXT, field->text);
  else
    paint_text(painter, box_inset(inside, 3, 0), FONT_BODY, ALIGN_LEFT, COLOUR_FAINT, placeholder);
  paint_unclip(painter);
}
