// SPDX-License-Identifier: ISC
#include "header.h"

#include "browser_panel.h"
#include "knobs.h"
#include "widgets.h"

#include <stdio.h>

static void step(View *view, const Spot *spot, const Event *event) {
  (void)event;
  model_step(&view->model, spot->id);
}

static void step_by_wheel(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  model_step(&view->model, -event->steps);
}

static void browse(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  if (view->browser.open)
    browser_close(&view->browser);
  else
    browser_open(&view->browser, &view->model);
}

static void unload(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  model_load(&view->model, NULL, 0);
}

static const Gesture stepping = {POINTER_HAND, .press = step, .wheel = step_by_wheel};
static const Gesture browsing = {POINTER_HAND, .press = browse, .wheel = step_by_wheel};
static const Gesture unloading = {POINTER_HAND, .press = unload};

static void paint_brand(View *view, Box box) {
  Painter *painter = &view->painter;
  // The mark is an impulse response in five strokes.
  static const double heights[] = {26, 10, 17, 8, 4};
  const Box mark = cut_left(&box, 36);
  for (int i = 0; i < 5; i++)
    paint_box(painter, box_around(mark.x + 4.5 + 5 * i, mark.y + mark.h / 2, 3, heights[i]), 1.5,
              faded(COLOUR_ACCENT, 1 - 0.13 * i));
  paint_text(painter, cut_top(&box, 25), FONT_BRAND, ALIGN_LEFT, COLOUR_TEXT, "Pinfold");
  paint_text(painter, cut_top(&box, 14), FONT_SMALL, ALIGN_LEFT, COLOUR_FAINT,
             view->model.plugin->name + sizeof "Pinfold");
}

static void describe_file(const Picture *picture, char *text, size_t size) {
  const uint32_t rate = picture->file_rate ? picture->file_rate : picture->rate;
  snprintf(
      text, size, "%s  ·  %u channel%s  ·  %g kHz%s  ·  %s", picture->format, picture->channels,
      picture->channels == 1 ? "" : "s", rate / 1000.0, rate == picture->rate ? "" : ", resampled",
      text_from_quantity(1000.0 * (double)picture->original.frames / picture->rate, "ms").text);
}

static void paint_file_name(View *view, Box box) {
  Painter *painter = &view->painter;
  const Picture *picture = &view->picture;
  const char *files[PINFOLD_PLAYER_FILES];
  const size_t count = sources_list(&view->model.sources, files);
  const char *home = sources_home(&view->model.sources);
  if (view_spot(view, (Spot){"file", &browsing, 0, box}, count ? home : "Browse for a file") ||
      view->browser.open)
    paint_box(painter, box, 6, COLOUR_RAISED);
  box = box_inset(box, 10, 2);
  if (count == 0) {
    paint_text(painter, box, FONT_BODY, ALIGN_LEFT, COLOUR_MUTED, "No impulse response");
    return;
  }
  if (picture->place)
    cut_right(&box, 10 + paint_text(painter, box, FONT_SMALL, ALIGN_RIGHT, COLOUR_FAINT,
                                    words("%zu of %zu", picture->place, picture->siblings).text));
  char text[PATH_MAX + sizeof(Words)];
  snprintf(text, sizeof text, "%s%s", text_file_name(home),
           count == 1   ? ""
           : count == 2 ? words("  +  %s", text_file_name(files[1])).text
                        : words("  +  %zu more", count - 1).text);
  paint_text(painter, picture->loaded ? cut_top(&box, 20) : box, FONT_TITLE, ALIGN_LEFT,
             COLOUR_TEXT, text);
  if (picture->loaded) {
    describe_file(picture, text, sizeof text);
    paint_text(painter, box, FONT_TINY, ALIGN_LEFT, COLOUR_FAINT, text);
  }
}

static void paint_file(View *view, Box box) {
  paint_box(&view->painter, box, PANEL_RADIUS, COLOUR_PANEL);
  box = box_inset(box, 3, 3);
  icon_button_paint(view, (Spot){"previous", &stepping, -1, cut_left(&box, 30)}, ICON_LEFT,
                    "The previous file in the folder (Page Up)");
  icon_button_paint(view, (Spot){"next", &stepping, 1, cut_left(&box, 30)}, ICON_RIGHT,
                    "The next file in the folder (Page Down)");
  const Box open = box_inset(cut_right(&box, 76), 5, 5);
  button_paint(view, (Spot){"open", &opening, 0, open}, "Open…", false, NULL);
  if (*view->model.sources.files[0])
    icon_button_paint(view, (Spot){"unload", &unloading, 0, cut_right(&box, 30)}, ICON_CLOSE,
                      "Unload, and let audio pass through");
  paint_file_name(view, box);
}

void header_paint(View *view, Box box) {
  box = box_inset(box, 0, 11);
  paint_brand(view, cut_left(&box, 140));
  power_paint(view, box_centred(cut_right(&box, 36), 36, 36));
  view->meters.box = box_inset(cut_right(&box, 212), 16, 0);
  meters_paint(&view->meters, &view->painter, view->model.values);
  paint_file(view, box);
}
