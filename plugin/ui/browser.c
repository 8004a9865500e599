// SPDX-License-Identifier: ISC
#include "browser.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void browser_go(Browser *browser, Place place) {
  if (place == PLACE_UP)
    go_beside(browser, browser->listing.folder);
  else
    go(browser, place == PLACE_HOME ? home() : browser->bundle, "");
}

bool browser_open_folder(Browser *browser, const char *folder) {
  return !go(browser, folder, "");
}

void browser_open(Browser *browser, const Model *model) {
  const char *file = sources_home(&model->sources);
  if ((!*file || go_beside(browser, file)) && go(browser, browser->listing.folder, "") &&
      go(browser, home(), ""))
    go(browser, "/", "");
}

bool browser_has_path(const Browser *browser) {
  return browser->search.text[0] == '/' || browser->search.text[0] == '~';
}

bool browser_shows(const Browser *browser, int entry) {
  return browser_has_path(browser) ||
         ascii_holds(listing_name(&browser->listing, entry), browser->search.text);
}

void browser_audition(Browser *browser, const Model *model, int entry) {
  char path[PATH_MAX];
  if (entry < 0 || entry >= listing_count(&browser->listing))
    return;
  browser->picked = entry;
  browser->reveal = true;
  if (entry >= browser->listing.folder_count &&
      listing_path(&browser->listing, listing_name(&browser->listing, entry), path))
    model_load(model, (const char *[]){path}, 1);
}

/// Enters a folder, or loads a file and closes.
static void take(Browser *browser, const Model *model, const char *path) {
  if (go(browser, path, "") != ENOTDIR)
    return;
  if (strcmp(path, model->sources.files[0]) != 0 || *model->error)
    model_load(model, &path, 1);
  browser_close(browser);
}

void browser_take(Browser *browser, const Model *model, int entry) {
  const Listing *listing = &browser->listing;
  char path[PATH_MAX];
  if (entry >= 0 && entry < listing_count(listing) &&
      listing_path(listing, listing_name(listing, entry), path))
    take(browser, model, path);
}

/// The entry that is `steps` shown entries on from `from`, or the last one on the way.
static int shown_from(const Browser *browser, int from, int steps) {
  const int direction = steps > 0 ? 1 : -1, count = listing_count(&browser->listing);
  int found = from;
  for (int entry = from + direction; steps && entry >= 0 && entry < count; entry += direction) {
    if (browser_shows(browser, entry)) {
      found = entry;
      steps -= direction;
    }
  }
  return found;
}

static void enter(Browser *browser, const Model *model) {
  const char *typed = browser->search.text;
  char path[PATH_MAX];
  if (!browser_has_path(browser))
    browser_take(browser, model, browser->picked);
  else if (snprintf(path, sizeof path, "%s%s", *typed == '~' ? home() : "",
                    typed + (*typed == '~')) < PATH_MAX)
    take(browser, model, path);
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

bool browser_key(Browser *browser, const Model *model, const Event *event) {
  const bool searching = *browser->search.text;
  const int sideways = searching ? 0 : browser->rows;
  const int steps[] = {[KEY_UP] = -1,
                       [KEY_DOWN] = 1,
                       [KEY_LEFT] = -sideways,
                       [KEY_RIGHT] = sideways,
                       [KEY_PAGE_UP] = -browser->rows,
                       [KEY_PAGE_DOWN] = browser->rows};
  if (steps[event->key]) {
    browser_audition(browser, model, shown_from(browser, browser->picked, steps[event->key]));
  } else if (event->key == KEY_ESCAPE) {
    browser_close(browser);
  } else if (event->key == KEY_ENTER) {
    enter(browser, model);
  } else if (event->key == KEY_BACKSPACE && !searching) {
    browser_go(browser, PLACE_UP);
  } else if (event->key == KEY_TEXT && !searching &&
             (event->control || !strcmp(event->text, " "))) {
    return false; // Auditioning needs the host's transport and shortcuts.
  } else {
    edit_search(browser, event);
  }
  return true;
}
