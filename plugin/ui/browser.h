// SPDX-License-Identifier: ISC
// A file browser in place of the waveform. A file sounds as soon as it is picked. [UI thread]
#ifndef PINFOLD_UI_BROWSER_H
#define PINFOLD_UI_BROWSER_H

#include "field.h"
#include "gesture.h"
#include "listing.h"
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

/// Opens the host's dialog, or the browser where the host has none.
extern const Gesture opening;

void browser_init(Browser *browser, const char *bundle);
void browser_close(Browser *browser);

/// Opens it at the loaded file, else where it was last, else at home.
void browser_open(View *view);

/// Opens it at `folder`. False where that is no folder that can be read.
bool browser_open_folder(View *view, const char *folder);

/// Takes a key or a paste. False where it is not for the browser.
bool browser_key(View *view, const Event *event);

void browser_paint(View *view, Box box);

#endif
