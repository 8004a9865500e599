// SPDX-License-Identifier: ISC
#include "notices.h"

#include "widgets.h"

#include <stdio.h>
#include <string.h>

enum { DISMISSED = sizeof((View *)0)->dismissed / sizeof(int), LEAST_LEFT = 190 };

/// The strips that are stacked so far.
typedef struct {
  View *view;
  Box *room;
  int waiting;          ///< Those that there is no room for, until others are closed.
  bool seen[DISMISSED]; ///< Which of the closed ones still stand.
} Stack;

static void accept(View *view, const Spot *spot) {
  (void)spot;
  const Picture *picture = &view->picture;
  const char *files[PINFOLD_PLAYER_FILES];
  for (size_t i = 0; i < picture->partner_count; i++)
    files[i] = picture->partners[i];
  browser_close(&view->browser, true);
  model_load(&view->model, 0, files, picture->partner_count);
}

static void dismiss(View *view, const Spot *spot) {
  size_t place = 0;
  while (place < DISMISSED - 1 && view->dismissed[place])
    place++;
  view->dismissed[place] = spot->id;
}

static const Gesture accepting = {POINTER_HAND, .click = accept};
static const Gesture dismissing = {POINTER_HAND, .click = dismiss};

/// Above 0.
static int digest_of(const char *text) {
  uint32_t digest = 2166136261U;
  for (; *text; text++)
    digest = (digest ^ (unsigned char)*text) * 16777619U;
  return (int)(digest >> 1 | 1);
}

/// Returns the `spare` points at its right end; no width where it is not shown.
static Box paint_strip(Stack *stack, const char *text, Colour colour, double spare) {
  View *view = stack->view;
  Painter *painter = &view->painter;
  const int digest = digest_of(text);
  for (size_t i = 0; i < DISMISSED; i++) {
    stack->seen[i] |= view->dismissed[i] == digest;
    if (view->dismissed[i] == digest)
      return (Box){0};
  }
  const double width = stack->room->w - spare - 62;
  const double height = paint_paragraph(painter, (Box){.w = width}, FONT_BODY, 0, text);
  if (*view->notices && stack->room->h - height - 18 < LEAST_LEFT) {
    stack->waiting++;
    return (Box){0};
  }
  const size_t used = strlen(view->notices);
  snprintf(view->notices + used, sizeof view->notices - used, "%s\n", text);
  Box strip = cut_bottom(stack->room, height + 14);
  cut_bottom(stack->room, 4);
  paint_box(painter, strip, PANEL_RADIUS, faded(colour, 0.14));
  paint_dot(painter, strip.x + 15, strip.y + 15.5, 3, colour);
  paint_paragraph(painter, (Box){strip.x + 28, strip.y + 7, width, height}, FONT_BODY, COLOUR_TEXT,
                  text);
  const Box corner = box_centred(cut_right(&strip, 32), 22, 22);
  icon_button_paint(view, (Spot){"dismiss", &dismissing, digest, corner}, ICON_CLOSE, NULL);
  return cut_right(&strip, spare);
}

const char *notice_without_folder(const char *message) {
  const char *end = *message == '/' ? strstr(message, ": ") : NULL;
  return end ? (const char *)memrchr(message, '/', (size_t)(end - message)) + 1 : message;
}

/// The name of a layer's file is in sight above, so a warning goes without it.
static void paint_warning(Stack *stack, const char *warning) {
  const Sources *sources = &stack->view->model.sound.sources;
  const char *rest = notice_without_folder(warning);
  unsigned named = 0, about = LAYERS;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    const char *path = sources->layers[layer].files[0];
    named += layer_is_named(&sources->layers[layer]);
    if (*path && about == LAYERS && !strncmp(warning, path, strlen(path)) &&
        !strncmp(warning + strlen(path), ": ", 2)) {
      rest = warning + strlen(path) + 2;
      about = layer;
    }
  }
  char text[LONGEST_LINE];
  snprintf(text, sizeof text, "%s%s",
           about < LAYERS && named > 1 ? words("Layer %u: ", about + 1).text : "", rest);
  if (about < LAYERS)
    *text = ascii_upper(*text);
  paint_strip(stack, text, COLOUR_HANDLE, 0);
}

static void paint_offer(Stack *stack) {
  View *view = stack->view;
  const Picture *picture = &view->picture;
  const bool first = !strcmp(text_file_name(picture->partners[0]),
                             text_file_name(layer_home(&view->model.sound.sources.layers[0])));
  const bool pair = picture->partner_count == 2;
  char text[PATH_MAX];
  snprintf(text, sizeof text, "“%s”%s with this file.", text_file_name(picture->partners[first]),
           pair ? " goes" : words(" and %zu more go", picture->partner_count - 2).text);
  const char *label = pair ? "Load both" : "Load all";
  const Box place = paint_strip(stack, text, COLOUR_ACCENT, button_width(view, label));
  if (place.w > 0)
    button_paint(view, (Spot){"accept", &accepting, 0, box_centred(place, place.w, 22)}, label,
                 true, NULL);
}

const char *invitation_error(const View *view) {
  const Picture *picture = &view->picture;
  const char *error = *view->model.error ? view->model.error : picture->error.message;
  for (unsigned layer = 0; layer < LAYERS && !*error; layer++)
    error = picture->layers[layer].error.message;
  return error;
}

void notices_paint(View *view, Box *room) {
  Stack stack = {.view = view, .room = room};
  const bool invites =
      !view->picture.loaded && !view->browser.open && !view->exporter.open && !view->engine_open;
  const char *const errors[] = {invites ? "" : invitation_error(view),
                                view->worker.trouble.message};
  *view->notices = '\0';
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
    if (*errors[i])
      paint_strip(&stack, notice_without_folder(errors[i]), COLOUR_ALARM, 0);
  char warnings[sizeof view->model.warnings], *rest = warnings;
  memcpy(warnings, view->model.warnings, sizeof warnings);
  for (const char *line; (line = strsep(&rest, "\n"));)
    if (*line)
      paint_warning(&stack, line);
  if (view->picture.partner_count)
    paint_offer(&stack);
  if (*view->lists.trouble.message)
    paint_strip(&stack, view->lists.trouble.message, COLOUR_HANDLE, 0);
  if (stack.waiting)
    paint_text(&view->painter, box_inset(cut_bottom(room, 18), 12, 0), FONT_SMALL, ALIGN_LEFT,
               COLOUR_HANDLE, words("%d more, which show as you close these", stack.waiting).text);
  for (size_t i = 0; i < DISMISSED; i++) // What comes back later is news again.
    view->dismissed[i] *= stack.seen[i];
}
