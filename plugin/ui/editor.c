// SPDX-License-Identifier: ISC
#include "editor.h"

#include "base/clock.h"
#include "input.h"
#include "pane.h"
#include "scene.h"

#include <stdlib.h>

// Automation and trackers never rest, and a whole paint takes some milliseconds.
#define HOST_PAINT_SECONDS 0.08

struct Editor {
  View view;
  Pane *pane;
  bool host_dirty; ///< The host has moved a control since the last paint for that.
  double host_paint_at;
};

Editor *editor_new(const PluginInfo *plugin, const Link *link, const char *rooms) {
  Editor *editor = calloc(1, sizeof *editor);
  if (editor && !view_start(&editor->view, plugin, link, rooms)) {
    editor_free(editor);
    return NULL;
  }
  return editor;
}

void editor_free(Editor *editor) {
  if (!editor)
    return;
  view_stop(&editor->view);
  pane_free(editor->pane);
  free(editor);
}

static bool on_event(void *context, const Event *event) {
  return view_handle(context, event);
}

bool editor_open_window(Editor *editor, uintptr_t parent, double scale) {
  pane_free(editor->pane);
  editor->pane = pane_new(&(PaneSetup){.parent = parent,
                                       .title = editor->view.model.sound.plugin->name,
                                       .background = COLOUR_BACKDROP >> 8,
                                       .width = EDITOR_WIDTH,
                                       .height = EDITOR_HEIGHT,
                                       .least_width = EDITOR_LEAST_WIDTH,
                                       .least_height = EDITOR_LEAST_HEIGHT,
                                       .scale = scale,
                                       .on_event = on_event,
                                       .context = &editor->view});
  return editor->pane;
}

uintptr_t editor_window(const Editor *editor) {
  return pane_handle(editor->pane);
}

double editor_scale(const Editor *editor) {
  return pane_scale(editor->pane);
}

void editor_show(Editor *editor, bool shown) {
  pane_show(editor->pane, shown);
}

void editor_resize(Editor *editor, uint32_t width, uint32_t height) {
  pane_resize(editor->pane, width, height);
}

bool editor_idle(Editor *editor) {
  View *view = &editor->view;
  if (!pane_poll(editor->pane))
    return false;
  view_tick(view, (double)clock_now() / NS_PER_S);
  if (editor->host_dirty && view->now >= editor->host_paint_at) {
    view->dirty = true;
    editor->host_dirty = false;
    editor->host_paint_at = view->now + HOST_PAINT_SECONDS;
  }
  bool fresh = false;
  cairo_surface_t *image = pane_image(editor->pane, &fresh);
  if (!image)
    return true;
  view->dirty |= fresh;
  cairo_rectangle_int_t areas[VIEW_AREAS];
  const size_t count = view_paint(view, image, pane_scale(editor->pane), areas);
  pane_set_pointer(editor->pane, view_pointer(view));
  for (size_t i = 0; i < count; i++)
    pane_present(editor->pane, &areas[i]);
  return true;
}

void editor_note_control(Editor *editor, PortId id, float value) {
  View *view = &editor->view;
  const bool was_dirty = view->dirty;
  if (id > PORT_NOTIFY && id < PORT_COUNT)
    view_note(view, id, value);
  editor->host_dirty |= view->dirty && !was_dirty;
  view->dirty = was_dirty;
}

void editor_note_property(Editor *editor, PropertyId id, uint32_t number, const char *text) {
  model_note_property(&editor->view.model, id, number, text);
  editor->view.dirty = true;
}
