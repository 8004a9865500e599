// SPDX-License-Identifier: ISC
// The editor's face, free of any window system: the state that events change, and that is painted.
//
// Each part paints itself and, as it does, marks the spots that answer to the pointer. A later spot
// lies over an earlier one. [UI thread]
#ifndef PINFOLD_UI_VIEW_H
#define PINFOLD_UI_VIEW_H

#include "browser.h"
#include "compare.h"
#include "exporter.h"
#include "focus.h"
#include "gesture.h"
#include "graph.h"
#include "measurements.h"
#include "meters.h"
#include "picture_worker.h"
#include "stepper.h"
#include "text.h"
#include "time_axis.h"
#include "window_size.h"

enum { VIEW_MOST_SPOTS = 512 };

struct View {
  Model model;
  PictureWorker worker;
  Picture picture;
  Painter painter;
  Box bounds;
  bool dirty;
  bool readings_dirty; ///< Only the meters and figures are out of date.
  Box figures;         ///< The engine's; empty while they are folded away.
  Box body;            ///< Between the header and the status line.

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
  char hint[PATH_MAX];

  Focus controls;
  Meters meters;
  TimeAxis axis;
  unsigned layer; ///< That the waveform shows, and that files and keys go to.
  unsigned band;  ///< Of the equaliser, that its knobs show.
  bool swapped;   ///< The user has made the other display the large one.
  bool engine_open;
  bool curves_wanted;     ///< In place of the head, where the plugin has one.
  unsigned source;        ///< The input whose direction and measurement are shown.
  Graph tone;             ///< Where the equaliser is drawn.
  double held_x, held_y;  ///< Where the handle in hand would be if nothing stopped it.
  double response_top_db; ///< It holds still while a handle is dragged.
  Box map;                ///< Around the horizon.
  Measurements measurements;
  Browser browser;
  UserLists lists;
  double recent_at; ///< When files that still sound become recent ones; 0 if they are.
  Stepper stepper;
  Compare compare;
  Exporter exporter;
  char notices[4096]; ///< Those that are shown, one a line.
  int dismissed[64];  ///< Digests of those that were closed, or 0.
};

/// `view` starts as zeros. Call view_stop even where it fails. `bundle` may be NULL.
bool view_start(View *view, const PluginInfo *plugin, const Link *link, const char *bundle);
void view_stop(View *view);

/// Takes a value from the host.
void view_note(View *view, PortId id, float value);

void view_tick(View *view, double now);

/// Whether any work is under way or due, whose result view_tick will take in.
bool view_is_busy(const View *view);

Pointer view_pointer(const View *view);

// For the parts

/// Marks a spot, and says whether it is in the user's hand or under the pointer. `hint` may be
/// NULL.
bool view_spot(View *view, Spot spot, const char *hint);

bool view_shows_head(const View *view);

/// Turns to a layer, and ends any browsing for another.
void view_choose_layer(View *view, unsigned layer);

/// Opens the browser for a layer, in place of whatever else covers the displays.
void view_browse(View *view, unsigned layer);

/// Moves a layer through its folder.
void view_step(View *view, unsigned layer, int steps);

/// Finds what is under the pointer among the spots as they are now.
void view_update_hover(View *view);

/// Ends the gesture in the user's hand, if any.
void view_release(View *view);

bool same_spot(const Spot *a, const Spot *b);

#endif
