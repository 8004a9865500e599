// SPDX-License-Identifier: ISC
// The editor's face, free of any window system: the state that events change, and that is painted.
//
// Each part paints itself and, as it does, marks the spots that answer to the pointer. A later spot
// lies over an earlier one. [UI thread]
#ifndef PINFOLD_UI_VIEW_H
#define PINFOLD_UI_VIEW_H

#include "browser.h"
#include "focus.h"
#include "gesture.h"
#include "meters.h"
#include "picture_worker.h"
#include "text.h"
#include "time_axis.h"

enum {
  VIEW_WIDTH = 1040,
  VIEW_HEIGHT = 660,
  VIEW_LEAST_WIDTH = 900,
  VIEW_LEAST_HEIGHT = 560,
  VIEW_MOST_SPOTS = 256,
};

struct View {
  Model model;
  PictureWorker *worker;
  Picture picture;
  Selection selection;
  Painter painter;
  Box bounds;
  bool dirty;
  bool readings_dirty; ///< Only the meters and figures are out of date.
  bool drawing;        ///< The picture is being made.
  Box figures;

  Spot spots[VIEW_MOST_SPOTS];
  size_t spot_count;
  Spot hovered, pressed, last_clicked; ///< With no gesture where there is none.
  uint32_t last_click_ms;
  double last_click_x, last_click_y;
  double x, y; ///< Of the pointer.
  bool away;   ///< It has left the window, which still gets the keys.
  bool files_held;

  double now, hint_at; ///< In seconds; hint_at is 0 where no hint is due.
  bool hint_shown;
  char hint[1024];

  Focus controls;
  Meters meters;
  TimeAxis axis;
  Browser browser;
  char acknowledged[sizeof(PinfoldError)]; ///< An error whose card was closed.
  char declined[PATH_MAX]; ///< The first file of a set of partners that was not wanted.
};

/// `view` starts as zeros. Call view_stop even where it fails. `bundle` may be NULL.
bool view_start(View *view, const PluginInfo *plugin, const Link *link, const char *bundle);
void view_stop(View *view);

/// Takes a value from the host.
void view_note(View *view, PortId id, float value);

void view_tick(View *view, double now);

Pointer view_pointer(const View *view);

// For the parts

/// Marks a spot, and says whether it is in the user's hand or under the pointer. `hint` may be
/// NULL.
bool view_spot(View *view, Spot spot, const char *hint);

/// Finds what is under the pointer among the spots as they are now.
void view_update_hover(View *view);

/// Ends the gesture in the user's hand, if any.
void view_release(View *view);

bool same_spot(const Spot *a, const Spot *b);

#endif
