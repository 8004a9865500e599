// SPDX-License-Identifier: ISC
#include "header.h"

#include "knobs.h"
#include "memo.h"
#include "widgets.h"

void header_undo(View *view, bool back) {
  if (view->pressed.gesture) // A gesture is not a step until it ends.
    return;
  browser_close(&view->browser, true);
  model_undo(&view->model, back);
}

void header_switch_sides(View *view) {
  if (view->pressed.gesture)
    return;
  browser_close(&view->browser, true);
  compare_switch(&view->compare, &view->model);
  memo_write(&view->model, &view->compare, &view->exporter);
}

static void undo(View *view, const Spot *spot) {
  header_undo(view, spot->id);
}

static void take_side(View *view, const Spot *spot) {
  (void)spot;
  header_switch_sides(view);
}

static void copy_side(View *view, const Spot *spot) {
  (void)spot;
  compare_copy(&view->compare, &view->model);
  memo_write(&view->model, &view->compare, &view->exporter);
}

static void listen(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  model_listen(&view->model);
}

static void show_export(View *view, const Spot *spot) {
  (void)spot;
  browser_close(&view->browser, true);
  view->engine_open = false;
  view->exporter.open = !view->exporter.open;
  if (!view->exporter.task)
    view->exporter.state = EXPORT_IDLE;
}

static const Gesture undoing = {POINTER_HAND, .click = undo};
static const Gesture comparing = {POINTER_HAND, .click = take_side};
static const Gesture copying = {POINTER_HAND, .click = copy_side};
static const Gesture listening = {POINTER_HAND, .press = listen};
static const Gesture exporting = {POINTER_HAND, .click = show_export};

static void paint_brand(View *view, Box box) {
  Painter *painter = &view->painter;
  // The mark is an impulse response in five strokes.
  static const double heights[] = {26, 10, 17, 8, 4};
  const Box mark = cut_left(&box, 36);
  for (int i = 0; i < 5; i++)
    paint_box(painter, box_around(mark.x + 4.5 + 5 * i, mark.y + mark.h / 2, 3, heights[i]), 1.5,
              faded(COLOUR_ACCENT, 1 - 0.13 * i));
  paint_text(painter, cut_top(&box, 23), FONT_BRAND, ALIGN_LEFT, COLOUR_TEXT, "Pinfold");
  paint_text(painter, cut_top(&box, 14), FONT_SMALL, ALIGN_LEFT, COLOUR_FAINT,
             view->model.sound.plugin->name + sizeof "Pinfold");
}

static void paint_undo(View *view, Box box, bool back) {
  const History *history = &view->model.history;
  const bool can =
      back ? history->done > 0 || view->browser.auditioned : history->done < history->count;
  const bool hot = view_spot(view, (Spot){back ? "undo" : "redo", &undoing, back, box},
                             back ? "Undo (Ctrl+Z)" : "Redo (Ctrl+Shift+Z)");
  paint_box(&view->painter, box, 5, hot && can ? COLOUR_LIT : can ? COLOUR_RAISED : COLOUR_PANEL);
  paint_icon(&view->painter, box, back ? ICON_UNDO : ICON_REDO,
             can ? COLOUR_TEXT : faded(COLOUR_FAINT, 0.5));
}

static void paint_sides(View *view, Box *row) {
  Painter *painter = &view->painter;
  const bool on_b = view->compare.on_b;
  Box pair = cut_left(row, 64);
  const bool hot = view_spot(view, (Spot){"sides", &comparing, 0, pair},
                             "Switches between two settings, files and all (Ctrl+T)");
  paint_box(painter, pair, 5, hot ? COLOUR_LIT : COLOUR_RAISED);
  for (int side = 0; side < 2; side++) {
    const Box half = cut_left(&pair, 32);
    if (side == on_b)
      paint_box(painter, half, 5, COLOUR_ACCENT);
    paint_text(painter, half, FONT_HEADING, ALIGN_CENTRE, side == on_b ? COLOUR_WELL : COLOUR_SOFT,
               side ? "B" : "A");
  }
  cut_left(row, 4);
  button_paint(view, (Spot){"copy side", &copying, 0, cut_left(row, 74)},
               on_b ? "Copy to A" : "Copy to B", false, NULL);
}

static void paint_listen(View *view, Box *row) {
  Box box = cut_left(row, 76);
  const bool hot = view_spot(view, (Spot){"listen", &listening, 0, box},
                             "Plays a short sound, also while the transport stands still (Ctrl+L)");
  paint_box(&view->painter, box, 5, hot ? COLOUR_LIT : COLOUR_RAISED);
  paint_icon(&view->painter, box_inset(cut_left(&box, 28), 2, 0), ICON_PLAY, COLOUR_ACCENT);
  paint_text(&view->painter, box, FONT_SMALL, ALIGN_LEFT, COLOUR_TEXT, "Listen");
  cut_left(row, 4);
  choice_paint(view, cut_left(row, 76), PORT_LISTEN_SOUND);
}

void header_paint(View *view, Box box) {
  box = box_inset(box, 0, 8);
  paint_brand(view, cut_left(&box, 168));
  const Box power = box_centred(cut_right(&box, 36), 34, 34);
  view->meters.box = box_inset(cut_right(&box, 212), 16, 0);
  meters_paint(&view->meters, &view->painter, view->model.values);
  Box row = box_centred(box, box.w, 26);
  paint_undo(view, cut_left(&row, 34), true);
  cut_left(&row, 4);
  paint_undo(view, cut_left(&row, 34), false);
  cut_left(&row, 24);
  paint_sides(view, &row);
  cut_left(&row, 24);
  paint_listen(view, &row);
  cut_left(&row, 24);
  button_paint(view, (Spot){"export", &exporting, 0, cut_left(&row, 72)}, "Export…",
               view->exporter.open,
               "Saves what sounds as one file, for a pedal or another program");
  power_paint(view, power);
}
