// SPDX-License-Identifier: ISC
// The library: a folder, the favourites or the recent files, and a search in them. A file sounds as
// soon as it is picked. [UI thread]
#ifndef PINFOLD_UI_BROWSER_H
#define PINFOLD_UI_BROWSER_H

#include "field.h"
#include "model.h"
#include "text.h"
#include "user_lists.h"
#include "walk.h"

typedef enum {
  PLACE_FOLDER,
  PLACE_FAVOURITES,
  PLACE_RECENT,
  PLACE_BUNDLE,
  PLACE_HOME,
  PLACE_UP,
} Place;

typedef struct {
  Model *model;
  UserLists *lists;
  char bundle[PATH_MAX]; ///< Where the rooms that come with Pinfold are, or "".
  bool open;
  unsigned layer;    ///< That it loads into.
  LayerFiles before; ///< What that had when the browser opened.
  bool auditioned;
  bool listens; ///< Each file that is picked is played at once.

  Place place;           ///< One of the first three.
  char folder[PATH_MAX]; ///< The one shown, or shown last.
  Entries entries;
  size_t own_count; ///< Those after these lie in folders below, and only a search shows them.
  Walk *walk;       ///< That they come from, or NULL.
  bool cut_short;   ///< There is more below than a search takes in.

  Walk *opening;         ///< A folder that is shown once it has been read, or NULL.
  char wanted[PATH_MAX]; ///< The name to pick there.
  int fallbacks;         ///< The other folders to try, should it fail.
  bool enter_owed;       ///< Enter came before what it is meant for.
  Words trouble;

  Field search; ///< Words, or a whole path.
  Query query;
  const Entry **shown; ///< What the search lets through.
  int shown_count;
  int picked;   ///< One of those, or -1.
  bool unheard; ///< The search picked it, and it has not been loaded.
  int rows;     ///< When it was last painted.
  int first_row, first_bookmark;
  bool reveal; ///< Scroll to the picked entry.
} Browser;

/// `bundle` may be NULL.
void browser_init(Browser *browser, Model *model, UserLists *lists, const char *bundle);

/// Opens it at the layer's file, else at another layer's, else where it was last, else at home.
void browser_open(Browser *browser, unsigned layer);

/// Closes it, if it is open. What sounds stays, as one step to undo; without `keep`, the file that
/// was there comes back.
void browser_close(Browser *browser, bool keep);

/// Takes in what has been read. True if there is anything new to show.
bool browser_tick(Browser *browser);

/// Whether a folder is being read, or those below it searched.
bool browser_is_busy(const Browser *browser);

/// Takes a key or a paste. False where it is not for the browser.
bool browser_key(Browser *browser, const Event *event);

void browser_go(Browser *browser, Place place);
void browser_go_to(Browser *browser, const char *folder);

/// Picks a row, and loads it if it is a file.
void browser_audition(Browser *browser, int row);

/// The same for the row that is `steps` on.
void browser_step(Browser *browser, int steps);

/// Enters a folder, or loads a file and closes.
void browser_take(Browser *browser, int row);

/// Makes a file a favourite or a folder a bookmark, or takes that back.
void browser_mark(Browser *browser, int row);
void browser_mark_folder(Browser *browser);

#endif
