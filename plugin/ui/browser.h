// SPDX-License-Identifier: ISC
// A file browser. A file sounds as soon as it is picked. [UI thread]
#ifndef PINFOLD_UI_BROWSER_H
#define PINFOLD_UI_BROWSER_H

#include "field.h"
#include "listing.h"
#include "model.h"
#include "text.h"

typedef struct {
  bool open;
  char bundle[PATH_MAX]; ///< Where the rooms that come with Pinfold are, or "".
  Listing listing;
  Field search; ///< Part of a name, or a whole path.
  int picked;   ///< An entry of the listing, or -1.
  int rows;     ///< In each column, when it was last painted.
  int first_column;
  bool reveal; ///< Scroll to the picked entry.
  Words trouble;
} Browser;

typedef enum { PLACE_UP, PLACE_HOME, PLACE_BUNDLE } Place;

void browser_init(Browser *browser, const char *bundle);
void browser_close(Browser *browser);

/// Opens it at the loaded file, else where it was last, else at home.
void browser_open(Browser *browser, const Model *model);

/// Opens it at `folder`. False where that is no folder that can be read.
bool browser_open_folder(Browser *browser, const char *folder);

/// Takes a key or a paste. False where it is not for the browser.
bool browser_key(Browser *browser, const Model *model, const Event *event);

void browser_go(Browser *browser, Place place);

/// Whether the search field holds a path, and not part of a name.
bool browser_has_path(const Browser *browser);

/// Whether the search lets an entry through.
bool browser_shows(const Browser *browser, int entry);

/// Picks an entry, and loads it if it is a file.
void browser_audition(Browser *browser, const Model *model, int entry);

/// Enters a folder, or loads a file and closes.
void browser_take(Browser *browser, const Model *model, int entry);

#endif
