// SPDX-License-Identifier: ISC
// The editor, as a plugin format's adapter sees it. [UI thread]
//
// The adapter tells it each control's value and each property, at first and as they change, and
// calls editor_idle some 30 times a second. Notes and requests pass only inside these calls.
#ifndef PINFOLD_UI_EDITOR_H
#define PINFOLD_UI_EDITOR_H

#include "common/protocol.h"
#include "link.h"
#include "window_size.h"

typedef struct Editor Editor;

/// It has no window yet. `rooms` is the folder of the built-in rooms, or NULL. NULL without memory.
Editor *editor_new(const PluginInfo *plugin, const Link *link, const char *rooms);

/// It may still use the link, to end a gesture. NULL is ignored.
void editor_free(Editor *editor);

/// Makes its X11 window: inside `parent` and shown, or for 0 a hidden one of its own. A `scale` of
/// 0 is the desktop's. False where there is no display with 24-bit colour.
bool editor_open_window(Editor *editor, uintptr_t parent, double scale);

// These five need the window.
uintptr_t editor_window(const Editor *editor);
double editor_scale(const Editor *editor);
void editor_show(Editor *editor, bool shown);
void editor_resize(Editor *editor, uint32_t width, uint32_t height); ///< In pixels.

/// Takes the user's events and paints, without waiting. False once the window was closed.
bool editor_idle(Editor *editor);

/// An input's or an output's value.
void editor_note_control(Editor *editor, PortId id, float value);

/// A property, which is a `number` or a `text`. For linked files, `text` is that `number` of pairs
/// of strings, end to end: a name and its path. PROPERTY_IR ends a series, so send it last.
void editor_note_property(Editor *editor, PropertyId id, uint32_t number, const char *text);

#endif
