// SPDX-License-Identifier: ISC
#include "browser_panel.h"

#include "widgets.h"

#include <stdio.h>
#include <string.h>

enum { ROW = 22, PLACES_WIDTH = 148, WHEEL_ROWS = 3 };

static void click_entry(View *view, const Spot *spot, const Event *event) {
  (void)event;
  browser_audition(&view->browser, spot->id);
}

static void double_click_entry(View *view, const Spot *spot) {
  browser_take(&view->browser, spot->id);
}

static void mark(View *view, const Spot *spot, const Event *event) {
  (void)event;
  browser_mark(&view->browser, spot->id);
}

static void mark_folder(View *view, const Spot *spot) {
  (void)spot;
  browser_mark_folder(&view->browser);
}

static void scroll(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  view->browser.first_row -= WHEEL_ROWS * event->steps;
}

static void slide(View *view, const Spot *spot, const Event *event) {
  Browser *browser = &view->browser;
  const double along = clamp((event->y - spot->box.y) / spot->box.h, 0, 1);
  browser->first_row = (int)lround(along * browser->shown_count) - browser->rows / 2;
}

static void slide_on(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)right, (void)down;
  slide(view, spot, event);
}

static void visit(View *view, const Spot *spot) {
  browser_go(&view->browser, (Place)spot->id);
}

/// NULL where another editor has just removed it.
static const char *bookmark_of(const View *view, const Spot *spot) {
  const Entries *bookmarks = &view->lists.paths[LIST_BOOKMARKS];
  return (size_t)spot->id < bookmarks->count ? bookmarks->at[spot->id]->path : NULL;
}

static void visit_bookmark(View *view, const Spot *spot) {
  if (bookmark_of(view, spot))
    browser_go_to(&view->browser, bookmark_of(view, spot));
}

static void drop_bookmark(View *view, const Spot *spot) {
  if (bookmark_of(view, spot))
    user_lists_set(&view->lists, LIST_BOOKMARKS, bookmark_of(view, spot), false);
}

static void scroll_bookmarks(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  view->browser.first_bookmark -= event->steps;
}

static void leave(View *view, const Spot *spot) {
  browser_close(&view->browser, spot->id);
}

static void switch_listening(View *view, const Spot *spot) {
  (void)spot;
  view->browser.listens = !view->browser.listens;
  if (view->browser.listens)
    model_listen(&view->model);
}

static const Gesture auditioning = {
    .press = click_entry, .double_click = double_click_entry, .wheel = scroll};
static const Gesture marking = {POINTER_HAND, .pointer_only = true, .press = mark, .wheel = scroll};
static const Gesture marking_folder = {POINTER_HAND, .click = mark_folder};
static const Gesture scrolling = {.wheel = scroll};
static const Gesture sliding = {.press = slide, .drag = slide_on, .wheel = scroll};
static const Gesture visiting = {POINTER_HAND, .click = visit};
static const Gesture following = {POINTER_HAND, .click = visit_bookmark, .wheel = scroll_bookmarks};
static const Gesture dropping = {POINTER_HAND, .click = drop_bookmark, .wheel = scroll_bookmarks};
static const Gesture leaving = {POINTER_HAND, .click = leave};
static const Gesture listening = {POINTER_HAND, .click = switch_listening};

static void paint_place(View *view, Spot spot, Icon icon, const char *label, bool here,
                        const char *hint) {
  Painter *painter = &view->painter;
  const bool hot = view_spot(view, spot, hint);
  Box row = spot.box;
  if (here || hot)
    paint_box(painter, row, 4, here ? COLOUR_LIT : COLOUR_RAISED);
  paint_icon(painter, cut_left(&row, 28), icon, here ? COLOUR_ACCENT : COLOUR_MUTED);
  paint_name(painter, row, FONT_BODY, here || hot ? COLOUR_TEXT : COLOUR_MUTED, label);
}

static bool is_at(const Browser *browser, const char *folder) {
  const size_t length = strlen(browser->folder);
  return browser->place == PLACE_FOLDER && length && !strncmp(browser->folder, folder, length) &&
         (!folder[length] || !strcmp(folder + length, "/"));
}

static void paint_bookmarks(View *view, Box box) {
  Browser *browser = &view->browser;
  const Entries *bookmarks = &view->lists.paths[LIST_BOOKMARKS];
  const int rows = (int)(box.h / ROW) - 1, count = (int)bookmarks->count;
  paint_text(&view->painter, box_inset(cut_top(&box, ROW), 8, 0), FONT_TINY, ALIGN_LEFT,
             COLOUR_FAINT,
             count > rows ? words("Bookmarks (%d; scroll)", count).text : "Bookmarks");
  browser->first_bookmark = (int)fmax(fmin(browser->first_bookmark, count - rows), 0);
  for (int i = browser->first_bookmark; i < count && i < browser->first_bookmark + rows; i++) {
    const char *path = bookmarks->at[i]->path;
    Box row = cut_top(&box, ROW);
    const Box corner = cut_right(&row, 20);
    paint_place(view, (Spot){"bookmark", &following, i, row}, ICON_FOLDER,
                path[1] ? text_file_name(path) : path, is_at(browser, path), path);
    if (view_spot(view, (Spot){"drop bookmark", &dropping, i, corner}, "Remove this bookmark") ||
        box_holds(row, view->x, view->y))
      paint_icon(&view->painter, corner, ICON_CLOSE, COLOUR_MUTED);
  }
}

static void paint_places(View *view, Box box) {
  const Browser *browser = &view->browser;
  paint_place(view, (Spot){"place", &visiting, PLACE_FAVOURITES, cut_top(&box, ROW)}, ICON_STAR,
              "Favourites", browser->place == PLACE_FAVOURITES, NULL);
  paint_place(view, (Spot){"place", &visiting, PLACE_RECENT, cut_top(&box, ROW)}, ICON_CLOCK,
              "Recent", browser->place == PLACE_RECENT, NULL);
  if (*browser->bundle)
    paint_place(view, (Spot){"place", &visiting, PLACE_BUNDLE, cut_top(&box, ROW)}, ICON_WAVE,
                "Built-in", is_at(browser, browser->bundle), "The rooms that come with Pinfold");
  paint_place(view, (Spot){"place", &visiting, PLACE_HOME, cut_top(&box, ROW)}, ICON_HOME, "Home",
              is_at(browser, text_home()), NULL);
  cut_top(&box, 6);
  paint_bookmarks(view, box);
}

static void paint_bar(View *view, Box bar) {
  const Browser *browser = &view->browser;
  button_paint(view, (Spot){"done", &leaving, true, cut_right(&bar, 56)}, "Done", true,
               "Keep what sounds now (Enter)");
  cut_right(&bar, 6);
  button_paint(view, (Spot){"cancel", &leaving, false, cut_right(&bar, 60)}, "Cancel", false,
               "Bring back the file that was there (Escape)");
  cut_right(&bar, 14);
  button_paint(view, (Spot){"listen to each", &listening, 0, cut_right(&bar, 96)}, "Listen to each",
               browser->listens, "Plays a short sound through each file that you pick");
  cut_right(&bar, 14);
  const Words title = plugin_layers(view->model.sound.plugin) > 1
                          ? words("Layer %u", browser->layer + 1)
                          : words("Library");
  paint_text(&view->painter, box_inset(cut_left(&bar, PLACES_WIDTH + GAP), 8, 0), FONT_HEADING,
             ALIGN_LEFT, layer_colour(browser->layer), title.text);
  field_paint(&browser->search, &view->painter, bar,
              browser->place == PLACE_FOLDER ? "Search here and below, or type a path" : "Search");
}

static Words tally(const Browser *browser) {
  if (browser_is_busy(browser))
    return browser->opening ? words("Reading…") : words("%d so far…", browser->shown_count);
  if (browser->cut_short && *browser->query.words)
    return words("%d in the nearest %zu", browser->shown_count, browser->entries.count);
  return browser->picked >= 0 ? words("%d of %d", browser->picked + 1, browser->shown_count)
                              : words("%d", browser->shown_count);
}

static void paint_location(View *view, Box row) {
  const Browser *browser = &view->browser;
  Painter *painter = &view->painter;
  const char *trouble = browser->trouble.text, *where = browser->folder;
  icon_button_paint(view, (Spot){"place", &visiting, PLACE_UP, cut_left(&row, 28)}, ICON_UP,
                    "The folder above (Backspace)");
  cut_right(&row, 14);
  cut_right(&row, 10 + paint_text(painter, row, FONT_SMALL, ALIGN_RIGHT,
                                  *trouble ? COLOUR_ALARM : COLOUR_FAINT,
                                  *trouble ? trouble : tally(browser).text));
  if (browser->place != PLACE_FOLDER) {
    where = browser->place == PLACE_RECENT ? "Recent files" : "Favourites";
  } else if (*where) {
    const bool marked = user_lists_has(&view->lists, LIST_BOOKMARKS, where);
    const Spot spot = {"mark folder", &marking_folder, 0, box_inset(cut_right(&row, 84), 0, 2)};
    button_paint(view, spot, marked ? "Bookmarked" : "Bookmark", marked,
                 "Keeps this folder in the list at the left (Ctrl+B)");
  }
  paint_name(painter, box_inset(row, 4, 0), FONT_BODY, COLOUR_MUTED, where);
}

static void paint_entry(View *view, Box row, int index) {
  const Browser *browser = &view->browser;
  const Entry *entry = browser->shown[index];
  Painter *painter = &view->painter;
  const Colour colour = layer_colour(browser->layer);
  const bool picked = index == browser->picked, near = box_holds(row, view->x, view->y);
  view_spot(view, (Spot){"entry", &auditioning, index, row}, entry->path);
  if (picked || near)
    paint_box(painter, row, 4,
              picked ? faded(colour, browser->unheard ? 0.1 : 0.22) : COLOUR_RAISED);
  paint_icon(painter, cut_left(&row, 28), entry->is_folder ? ICON_FOLDER : ICON_WAVE,
             entry->is_folder ? faded(COLOUR_HANDLE, 0.8)
             : picked         ? colour
                              : COLOUR_FAINT);
  const Box star = cut_right(&row, 26);
  const bool marked = user_lists_has(
      &view->lists, entry->is_folder ? LIST_BOOKMARKS : LIST_FAVOURITES, entry->path);
  const bool hot = view_spot(view, (Spot){"mark", &marking, index, star},
                             entry->is_folder ? "Bookmark (Ctrl+D)" : "Favourite (Ctrl+D)");
  if (marked || picked || near)
    star_paint(painter, star, marked, hot);
  const char *name = text_file_name(entry->path);
  cut_left(&row, 20 + paint_name(painter, row, FONT_BODY,
                                 picked || near ? COLOUR_TEXT : COLOUR_SOFT, name));
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%.*s",
           (int)fmax((double)(name - entry->path) - (double)entry->below - 1, 0),
           entry->path + entry->below);
  const double width = fmin(paint_text_width(painter, FONT_SMALL, folder), row.w);
  paint_name(painter, cut_right(&row, width), FONT_SMALL, COLOUR_FAINT, folder);
}

static const char *why_empty(const Browser *browser) {
  return browser_is_busy(browser)             ? ""
         : *browser->query.words              ? "Nothing matches"
         : browser->place == PLACE_FAVOURITES ? "The star beside a file makes it a favourite"
         : browser->place == PLACE_RECENT     ? "The files that you use will be here"
                                              : "No impulse responses here";
}

static void paint_list(View *view, Box box) {
  Browser *browser = &view->browser;
  const Box track = cut_right(&box, 14);
  const int rows = browser->rows = (int)clamp(box.h / ROW, 1, 60), count = browser->shown_count;
  const int margin =
      rows > 6 && !view->pressed.gesture && !box_holds(box, view->x, view->y) ? 2 : 0;
  if (browser->reveal && browser->picked >= 0)
    browser->first_row = (int)clamp(browser->first_row, browser->picked - rows + 1 + margin,
                                    browser->picked - margin);
  browser->reveal = false;
  browser->first_row = (int)fmax(fmin(browser->first_row, count - rows), 0);
  if (count == 0)
    paint_text(&view->painter, box, FONT_BODY, ALIGN_CENTRE, COLOUR_FAINT, why_empty(browser));
  for (int row = browser->first_row; row < count && row < browser->first_row + rows; row++)
    paint_entry(view, cut_top(&box, ROW), row);
  if (count <= rows)
    return;
  const bool hot = view_spot(view, (Spot){"scroll", &sliding, 0, track}, NULL);
  const double thumb = fmax(track.h * rows / count, 24);
  const double y = track.y + (track.h - thumb) * browser->first_row / (count - rows);
  paint_box(&view->painter, (Box){track.x + 6, y, 5, thumb}, 2.5,
            hot ? COLOUR_MUTED : COLOUR_FAINT);
}

void browser_paint(View *view, Box box) {
  paint_box(&view->painter, box, PANEL_RADIUS, COLOUR_PANEL);
  view_spot(view, (Spot){"browser", &scrolling, 0, box}, NULL);
  box = box_inset(box, 8, 8);
  const Box bar = cut_top(&box, 26);
  cut_top(&box, 6);
  paint_places(view, cut_left(&box, PLACES_WIDTH));
  cut_left(&box, GAP);
  paint_location(view, cut_top(&box, 24));
  paint_box(&view->painter, box_inset(cut_top(&box, 5), 0, 2), 0, COLOUR_RULE);
  paint_list(view, box);
  paint_bar(view, bar);
}
