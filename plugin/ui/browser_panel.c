// SPDX-License-Identifier: ISC
#include "browser_panel.h"

#include "widgets.h"

#include <string.h>

enum { ROW = 22, LEAST_COLUMN = 240 };

static void open_on_release(View *view, const Spot *spot) {
  const Link *link = &view->model.link;
  if (box_holds(spot->box, view->x, view->y) && !link->open_dialog(link->context))
    browser_open(&view->browser, &view->model);
}

static void click_entry(View *view, const Spot *spot, const Event *event) {
  (void)event;
  browser_audition(&view->browser, &view->model, spot->id);
}

static void double_click_entry(View *view, const Spot *spot) {
  browser_take(&view->browser, &view->model, spot->id);
}

static void scroll(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  view->browser.first_column -= event->steps;
}

static void slide(View *view, const Spot *spot, const Event *event) {
  const double along = (event->x - spot->box.x) / spot->box.w;
  view->browser.first_column = (int)lround(along * spot->id);
}

static void slide_on(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)right, (void)down;
  slide(view, spot, event);
}

static void visit(View *view, const Spot *spot, const Event *event) {
  (void)event;
  browser_go(&view->browser, (Place)spot->id);
}

static void leave(View *view, const Spot *spot) {
  (void)spot;
  browser_close(&view->browser);
}

// A host's dialog takes the pointer, so it opens only once the button is up.
const Gesture opening = {POINTER_HAND, .release = open_on_release};
static const Gesture auditioning = {
    .press = click_entry, .double_click = double_click_entry, .wheel = scroll};
static const Gesture scrolling = {.wheel = scroll};
static const Gesture sliding = {.press = slide, .drag = slide_on, .wheel = scroll};
static const Gesture visiting = {POINTER_HAND, .press = visit};
static const Gesture leaving = {POINTER_HAND, .release = leave};

static void paint_place(View *view, Box *bar, int place, const char *label, const char *hint) {
  const Box box = cut_right(bar, button_width(view, label));
  cut_right(bar, 6);
  button_paint(view, (Spot){"place", &visiting, place, box}, label, false, hint);
}

static void paint_bar(View *view, Box bar) {
  const Browser *browser = &view->browser;
  Painter *painter = &view->painter;
  icon_button_paint(view, (Spot){"place", &visiting, PLACE_UP, cut_left(&bar, 28)}, ICON_UP,
                    "The folder above (Backspace)");
  button_paint(view, (Spot){"done", &leaving, 0, cut_right(&bar, 52)}, "Done", true, NULL);
  cut_right(&bar, 6);
  field_paint(&browser->search, painter, cut_right(&bar, browser_has_path(browser) ? 340 : 170),
              "Search, or type a path");
  cut_right(&bar, 6);
  if (*browser->bundle)
    paint_place(view, &bar, PLACE_BUNDLE, "Built-in", "The rooms that come with Pinfold");
  paint_place(view, &bar, PLACE_HOME, "Home", NULL);
  bar = box_inset(bar, 6, 0);
  const char *trouble = browser->trouble.text, *shown = browser->listing.folder;
  // The end of a path says the most.
  while (paint_text_width(painter, FONT_BODY, words("…%s", shown).text) > bar.w &&
         strchr(shown + 1, '/'))
    shown = strchr(shown + 1, '/');
  if (shown != browser->listing.folder && !*trouble)
    cut_left(&bar, paint_text(painter, bar, FONT_BODY, ALIGN_LEFT, COLOUR_FAINT, "…"));
  paint_text(painter, bar, FONT_BODY, ALIGN_LEFT, *trouble ? COLOUR_ALARM : COLOUR_MUTED,
             *trouble ? trouble : shown);
}

static void paint_entry(View *view, Box row, int entry) {
  const Browser *browser = &view->browser;
  Painter *painter = &view->painter;
  const bool is_folder = entry < browser->listing.folder_count, picked = entry == browser->picked;
  const bool hot = view_spot(view, (Spot){"entry", &auditioning, entry, row}, NULL);
  if (picked || hot)
    paint_box(painter, row, 4, picked ? faded(COLOUR_ACCENT, 0.2) : COLOUR_RAISED);
  paint_icon(painter, cut_left(&row, 30), is_folder ? ICON_FOLDER : ICON_WAVE,
             is_folder ? faded(COLOUR_HANDLE, 0.8)
             : picked  ? COLOUR_ACCENT
                       : COLOUR_FAINT);
  cut_right(&row, 4);
  paint_text(painter, row, FONT_BODY, ALIGN_LEFT, picked || hot ? COLOUR_TEXT : COLOUR_MUTED,
             listing_name(&browser->listing, entry));
}

/// Holds the scrolling to what there is. Returns the number of columns in all.
static int settle(Browser *browser, int columns) {
  int shown = 0;
  for (int entry = 0; entry < listing_count(&browser->listing); entry++) {
    const int column = shown / browser->rows;
    if (entry == browser->picked && browser->reveal)
      browser->first_column = (int)clamp(browser->first_column, column - columns + 1, column);
    shown += browser_shows(browser, entry);
  }
  const int all = (shown + browser->rows - 1) / browser->rows;
  browser->first_column = (int)fmax(fmin(browser->first_column, all - columns), 0);
  browser->reveal = false;
  return all;
}

void browser_paint(View *view, Box box) {
  Browser *browser = &view->browser;
  Painter *painter = &view->painter;
  paint_box(painter, box, PANEL_RADIUS, COLOUR_PANEL);
  view_spot(view, (Spot){"browser", &scrolling, 0, box}, NULL);
  box = box_inset(box, 8, 0);
  paint_bar(view, box_inset(cut_top(&box, 42), 0, 9));
  const Box track = cut_bottom(&box, 16);
  const int columns = (int)clamp(box.w / LEAST_COLUMN, 1, 4);
  browser->rows = (int)clamp(box.h / ROW, 1, 40);
  const int all = settle(browser, columns);
  const double width = box.w / clamp(all, 1, columns);
  int place = -browser->first_column * browser->rows;
  for (int entry = 0; entry < listing_count(&browser->listing); entry++) {
    if (!browser_shows(browser, entry))
      continue;
    const int column = place / browser->rows, row = place % browser->rows;
    if (place++ >= 0 && column < columns)
      paint_entry(view, (Box){box.x + column * width, box.y + row * ROW, width - 4, ROW}, entry);
  }
  if (all == 0)
    paint_text(painter, box, FONT_BODY, ALIGN_CENTRE, COLOUR_FAINT,
               *browser->search.text ? "Nothing here matches" : "No impulse responses here");
  if (all > columns) {
    const bool hot = view_spot(view, (Spot){"scroll", &sliding, all - columns, track}, NULL);
    const double thumb = fmax(track.w * columns / all, 24);
    const double x = track.x + (track.w - thumb) * browser->first_column / (all - columns);
    paint_box(painter, (Box){x, track.y + 5, thumb, 5}, 2.5, hot ? COLOUR_FAINT : COLOUR_LIT);
  }
}
