// SPDX-License-Identifier: ISC
#include "parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW = 22, LEAST_COLUMN = 240 };
enum { PLACE_UP, PLACE_HOME, PLACE_BUNDLE };

void browser_init(Browser *browser, const char *bundle) {
  snprintf(browser->bundle, sizeof browser->bundle, "%s", bundle ? bundle : "");
}

void browser_close(Browser *browser) {
  browser->open = false;
  listing_clear(&browser->listing);
}

static const char *home(void) {
  const char *folder = getenv("HOME");
  return folder && *folder ? folder : "/";
}

/// Shows `folder` with `name` picked. Returns 0 or an errno.
static int go(Browser *browser, const char *folder, const char *name) {
  const int failure = listing_read(&browser->listing, folder);
  browser->trouble = words("%s", failure ? strerror(failure) : "");
  if (failure)
    return failure;
  field_set(&browser->search, "");
  browser->open = browser->reveal = true;
  browser->first_column = 0;
  browser->picked = listing_count(&browser->listing) - 1;
  while (browser->picked >= 0 &&
         strcmp(listing_name(&browser->listing, browser->picked), name) != 0)
    browser->picked--;
  return 0;
}

/// Shows the folder that holds `path`.
static int go_beside(Browser *browser, const char *path) {
  char folder[PATH_MAX], name[PATH_MAX];
  text_folder(folder, sizeof folder, path);
  snprintf(name, sizeof name, "%s", text_file_name(path));
  return go(browser, folder, name);
}

bool browser_open_folder(View *view, const char *folder) {
  return !go(&view->browser, folder, "");
}

void browser_open(View *view) {
  Browser *browser = &view->browser;
  const char *file = sources_home(&view->model.sources);
  if ((!*file || go_beside(browser, file)) && go(browser, browser->listing.folder, "") &&
      go(browser, home(), ""))
    go(browser, "/", "");
}

static bool is_path(const Field *search) {
  return search->text[0] == '/' || search->text[0] == '~';
}

static bool is_shown(const Browser *browser, int entry) {
  return is_path(&browser->search) ||
         strcasestr(listing_name(&browser->listing, entry), browser->search.text);
}

/// Picks an entry, and loads it if it is a file.
static void audition(View *view, int entry) {
  Browser *browser = &view->browser;
  char path[PATH_MAX];
  if (entry < 0 || entry >= listing_count(&browser->listing))
    return;
  browser->picked = entry;
  browser->reveal = true;
  if (entry >= browser->listing.folder_count &&
      listing_path(&browser->listing, listing_name(&browser->listing, entry), path))
    model_load(&view->model, (const char *[]){path}, 1);
}

/// Enters a folder, or loads a file and closes.
static void take(View *view, const char *path) {
  if (go(&view->browser, path, "") != ENOTDIR)
    return;
  if (strcmp(path, view->model.sources.files[0]) != 0 || *view->model.error)
    model_load(&view->model, &path, 1);
  browser_close(&view->browser);
}

static void take_entry(View *view, int entry) {
  const Listing *listing = &view->browser.listing;
  char path[PATH_MAX];
  if (entry >= 0 && entry < listing_count(listing) &&
      listing_path(listing, listing_name(listing, entry), path))
    take(view, path);
}

/// The entry that is `steps` shown entries on from `from`, or the last one on the way.
static int shown_from(const Browser *browser, int from, int steps) {
  const int direction = steps > 0 ? 1 : -1, count = listing_count(&browser->listing);
  int found = from;
  for (int entry = from + direction; steps && entry >= 0 && entry < count; entry += direction) {
    if (is_shown(browser, entry)) {
      found = entry;
      steps -= direction;
    }
  }
  return found;
}

static void enter(View *view) {
  const Browser *browser = &view->browser;
  const char *typed = browser->search.text;
  char path[PATH_MAX];
  if (!is_path(&browser->search))
    take_entry(view, browser->picked);
  else if (snprintf(path, sizeof path, "%s%s", *typed == '~' ? home() : "",
                    typed + (*typed == '~')) < PATH_MAX)
    take(view, path);
}

static void edit_search(Browser *browser, const Event *event) {
  const Field before = browser->search;
  field_edit(&browser->search, event);
  if (!strcmp(before.text, browser->search.text))
    return;
  browser->trouble = (Words){""};
  browser->picked = shown_from(browser, -1, 1);
  browser->reveal = true;
}

bool browser_key(View *view, const Event *event) {
  Browser *browser = &view->browser;
  const bool searching = *browser->search.text;
  const int sideways = searching ? 0 : browser->rows;
  const int steps[] = {[KEY_UP] = -1,
                       [KEY_DOWN] = 1,
                       [KEY_LEFT] = -sideways,
                       [KEY_RIGHT] = sideways,
                       [KEY_PAGE_UP] = -browser->rows,
                       [KEY_PAGE_DOWN] = browser->rows};
  if (steps[event->key]) {
    audition(view, shown_from(browser, browser->picked, steps[event->key]));
  } else if (event->key == KEY_ESCAPE) {
    browser_close(browser);
  } else if (event->key == KEY_ENTER) {
    enter(view);
  } else if (event->key == KEY_BACKSPACE && !searching) {
    go_beside(browser, browser->listing.folder);
  } else if (event->key == KEY_TEXT && !searching &&
             (event->control || !strcmp(event->text, " "))) {
    return false; // Auditioning needs the host's transport and shortcuts.
  } else {
    edit_search(browser, event);
  }
  return true;
}

static void open_on_release(View *view, const Spot *spot) {
  const Link *link = &view->model.link;
  if (box_holds(spot->box, view->x, view->y) && !link->open_dialog(link->context))
    browser_open(view);
}

static void click_entry(View *view, const Spot *spot, const Event *event) {
  (void)event;
  audition(view, spot->id);
}

static void double_click_entry(View *view, const Spot *spot) {
  take_entry(view, spot->id);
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
  Browser *browser = &view->browser;
  if (spot->id == PLACE_UP)
    go_beside(browser, browser->listing.folder);
  else
    go(browser, spot->id == PLACE_HOME ? home() : browser->bundle, "");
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
  field_paint(&browser->search, painter, cut_right(&bar, is_path(&browser->search) ? 340 : 170),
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
    shown += is_shown(browser, entry);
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
    if (!is_shown(browser, entry))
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
