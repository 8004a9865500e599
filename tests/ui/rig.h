// SPDX-License-Identifier: ISC
// The editor's view with no window, and a stand-in for the plugin that takes every request.
#ifndef PINFOLD_TESTS_UI_RIG_H
#define PINFOLD_TESTS_UI_RIG_H

#include "ui/input.h"
#include "ui/scene.h"
#include "ui/taper.h"

typedef struct {
  View view;
  cairo_surface_t *image;
  double scale, now;
  uint32_t time_ms;
  float sent[PORT_COUNT]; ///< What the plugin has.
  int rises[PORT_COUNT];  ///< How often each went from 0 to 1.
  int held[PORT_COUNT];   ///< Touches that have begun and not ended.
  char memo[MEMO_BYTES];
  bool has_dialog;
  int dialogs;
} Rig;

/// The window has the usual size, times `scale`. The user's lists are in the scratch folder.
Rig *rig_new(const char *uri, double scale);
void rig_free(Rig *rig);
void rig_resize(Rig *rig, int width, int height);

/// Runs until the picture is made and painted.
void rig_settle(Rig *rig);

void rig_load(Rig *rig, const char *path);
void rig_load_layer(Rig *rig, unsigned layer, const char *path);

/// The name of the file that the plugin has in a layer, or "".
const char *rig_file(const Rig *rig, unsigned layer);

/// Writes a decaying noise at 48 kHz into the scratch folder, and gives its path.
const char *rig_make_ir(const char *name, uint32_t channels, size_t frames);

/// Shows the spot of a port, if that takes unfolding the engine or choosing a band.
void rig_reveal(Rig *rig, PortId id);

/// The topmost spot of that name and, unless it is ANY_ID, that id; or NULL.
const Spot *rig_find(const Rig *rig, const char *name, int id);

enum { ANY_ID = INT_MIN };

/// Each of these settles afterwards. Positions are in points. Clicks in a row are double clicks.
bool rig_send(Rig *rig, Event event);
void rig_click_at(Rig *rig, double x, double y);
void rig_click(Rig *rig, const char *name, int id);
void rig_drag(Rig *rig, const char *name, double right, double down, bool fine);
void rig_wheel(Rig *rig, const char *name, int steps, bool fine);
bool rig_key(Rig *rig, Key key);
bool rig_shortcut(Rig *rig, const char *letter);
void rig_type(Rig *rig, const char *ascii);

/// Lets enough time pass that the next click is a single one.
void rig_pause(Rig *rig);

#endif
