// SPDX-License-Identifier: ISC
#include "notices.h"

#include "widgets.h"

#include <stdio.h>
#include <string.h>

static void accept(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  const Picture *picture = &view->picture;
  const char *files[PINFOLD_PLAYER_FILES];
  for (size_t i = 0; i < picture->partner_count; i++)
    files[i] = picture->partners[i];
  model_load(&view->model, files, picture->partner_count);
}

static void decline(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  snprintf(view->declined, sizeof view->declined, "%s", view->picture.partners[0]);
}

static void acknowledge(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  snprintf(view->acknowledged, sizeof view->acknowledged, "%s", view->model.error);
}

static const Gesture acknowledging = {POINTER_HAND, .press = acknowledge};
static const Gesture accepting = {POINTER_HAND, .press = accept};
static const Gesture declining = {POINTER_HAND, .press = decline};

/// Stacks a card at the top right of `room`, where a tail leaves space. Returns the `spare` points
/// at its right end.
static Box paint_card(View *view, Box *room, const char *text, Colour colour, double spare) {
  Painter *painter = &view->painter;
  const double width = fmin(paint_text_width(painter, FONT_BODY, text) + 2, room->w - spare - 42);
  const double height = paint_paragraph(painter, (Box){.w = width}, FONT_BODY, 0, text);
  Box row = cut_top(room, height + 20);
  cut_top(room, GAP);
  Box card = cut_right(&row, width + spare + 42);
  view_spot(view, (Spot){"notice", &inert, (int)card.y, card}, NULL);
  paint_popup(painter, card);
  paint_dot(painter, card.x + 16, card.y + 18.5, 3, colour);
  paint_paragraph(painter, (Box){card.x + 28, card.y + 10, width, height}, FONT_BODY, COLOUR_TEXT,
                  text);
  return cut_right(&card, spare);
}

static void paint_offer(View *view, Box *room) {
  const Picture *picture = &view->picture;
  const bool first = !strcmp(text_file_name(picture->partners[0]),
                             text_file_name(sources_home(&view->model.sources)));
  const bool pair = picture->partner_count == 2;
  char text[PATH_MAX];
  snprintf(text, sizeof text, "“%s”%s with this file.", text_file_name(picture->partners[first]),
           pair ? " goes" : words(" and %zu more go", picture->partner_count - 2).text);
  const char *label = pair ? "Load both" : "Load all";
  const double width = button_width(view, label);
  Box buttons = paint_card(view, room, text, COLOUR_ACCENT, width + 36);
  buttons = box_centred(buttons, buttons.w, 24);
  button_paint(view, (Spot){"accept", &accepting, 0, cut_left(&buttons, width)}, label, true, NULL);
  icon_button_paint(view, (Spot){"decline", &declining, 0, box_inset(buttons, 6, 0)}, ICON_CLOSE,
                    NULL);
}

void notices_paint(View *view, Box room) {
  const Picture *picture = &view->picture;
  const char *error = view->model.error;
  cut_top(&room, 20);
  if (strcmp(view->acknowledged, error) != 0)
    view->acknowledged[0] = '\0';
  if (picture->loaded && *error && !*view->acknowledged) {
    const Box corner = paint_card(view, &room, model_brief(&view->model, error), COLOUR_ALARM, 28);
    icon_button_paint(
        view, (Spot){"acknowledge", &acknowledging, 0, {corner.x - 2, corner.y + 6, 24, 24}},
        ICON_CLOSE, NULL);
  }
  if (picture->partner_count && strcmp(view->declined, picture->partners[0]) != 0)
    paint_offer(view, &room);
}
