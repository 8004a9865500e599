// SPDX-License-Identifier: ISC
// The LV2 UI: joins the host, the window and the view.
#include "input.h"
#include "messages.h"
#include "pane.h"
#include "scene.h"

#include <lv2/atom/util.h>
#include <lv2/core/lv2_util.h>
#include <lv2/log/logger.h>
#include <lv2/options/options.h>
#include <lv2/ui/ui.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  LV2UI_Write_Function write;
  LV2UI_Controller controller;
  const LV2UI_Touch *touch;
  const LV2UI_Request_Value *request;
  Messages messages;
  View view;
  Pane *pane;
  bool answered;
  double ask_at;
} Editor;

static void send(Editor *editor, const LV2_Atom *message) {
  if (message)
    editor->write(editor->controller, port_index(editor->view.model.sound.plugin, PORT_CONTROL),
                  lv2_atom_total_size(message), editor->messages.event_transfer, message);
}

static void set_control(void *context, PortId id, float value) {
  const Editor *editor = context;
  editor->write(editor->controller, port_index(editor->view.model.sound.plugin, id), sizeof value,
                0, &value);
}

static void touch(void *context, PortId id, bool held) {
  const Editor *editor = context;
  if (editor->touch && id < plugin_port_end(editor->view.model.sound.plugin))
    editor->touch->touch(editor->touch->handle, port_index(editor->view.model.sound.plugin, id),
                         held);
}

static void set_file(void *context, unsigned layer, uint32_t index, const char *path) {
  Editor *editor = context;
  send(editor, messages_set_file(&editor->messages, layer, index, path));
}

static void set_memo(void *context, const char *memo) {
  Editor *editor = context;
  send(editor, messages_set_memo(&editor->messages, memo));
}

static bool open_dialog(void *context, unsigned layer) {
  const Editor *editor = context;
  if (!editor->request)
    return false;
  const LV2UI_Request_Value_Status status = editor->request->request(
      editor->request->handle, editor->messages.properties[property_of_layer(layer)],
      editor->messages.forge.Path, NULL);
  return status == LV2UI_REQUEST_VALUE_SUCCESS || status == LV2UI_REQUEST_VALUE_BUSY;
}

static bool on_event(void *context, const Event *event) {
  return view_handle(&((Editor *)context)->view, event);
}

/// 0 where the host does not say.
static double host_scale(const LV2_Feature *const *features, LV2_URID_Map *map) {
  const LV2_URID key = map->map(map->handle, LV2_UI__scaleFactor);
  const LV2_URID type = map->map(map->handle, LV2_ATOM__Float);
  for (const LV2_Options_Option *option = lv2_features_data(features, LV2_OPTIONS__options);
       option && option->key; option++)
    if (option->key == key && option->type == type && option->value)
      return *(const float *)option->value;
  return 0;
}

static void cleanup(LV2UI_Handle handle) {
  Editor *editor = handle;
  view_stop(&editor->view);
  pane_free(editor->pane);
  free(editor);
}

static bool open_window(Editor *editor, const LV2_Feature *const *features, LV2_URID_Map *map) {
  editor->pane =
      pane_new(&(PaneSetup){.parent = (uintptr_t)lv2_features_data(features, LV2_UI__parent),
                            .title = editor->view.model.sound.plugin->name,
                            .background = COLOUR_BACKDROP >> 8,
                            .width = VIEW_WIDTH,
                            .height = VIEW_HEIGHT,
                            .least_width = VIEW_LEAST_WIDTH,
                            .least_height = VIEW_LEAST_HEIGHT,
                            .scale = host_scale(features, map),
                            .on_event = on_event,
                            .context = editor});
  if (!editor->pane) {
    LV2_Log_Logger logger = {0};
    lv2_log_logger_init(&logger, map, lv2_features_data(features, LV2_LOG__log));
    lv2_log_error(&logger, "Pinfold: the editor needs an X11 display with 24-bit colour\n");
    return false;
  }
  const LV2UI_Resize *resize = lv2_features_data(features, LV2_UI__resize);
  const double scale = pane_scale(editor->pane);
  if (resize)
    resize->ui_resize(resize->handle, (int)lround(VIEW_WIDTH * scale),
                      (int)lround(VIEW_HEIGHT * scale));
  return true;
}

static LV2UI_Handle instantiate(const LV2UI_Descriptor *descriptor, const char *plugin_uri,
                                const char *bundle, LV2UI_Write_Function write,
                                LV2UI_Controller controller, LV2UI_Widget *widget,
                                const LV2_Feature *const *features) {
  (void)descriptor;
  const PluginInfo *plugin = plugin_find(plugin_uri);
  LV2_URID_Map *map = lv2_features_data(features, LV2_URID__map);
  Editor *editor = plugin && map && write ? calloc(1, sizeof *editor) : NULL;
  if (!editor)
    return NULL;
  editor->write = write;
  editor->controller = controller;
  editor->touch = lv2_features_data(features, LV2_UI__touch);
  editor->request = lv2_features_data(features, LV2_UI__requestValue);
  messages_init(&editor->messages, map);
  const Link link = {set_control, touch, set_file, set_memo, open_dialog, editor};
  if (!view_start(&editor->view, plugin, &link, bundle) || !open_window(editor, features, map)) {
    cleanup(editor);
    return NULL;
  }
  *widget = (LV2UI_Widget)pane_handle(editor->pane); // NOLINT(performance-no-int-to-ptr)
  return editor;
}

static void port_event(LV2UI_Handle handle, uint32_t index, uint32_t size, uint32_t format,
                       const void *buffer) {
  Editor *editor = handle;
  View *view = &editor->view;
  const PortId id = port_at(view->model.sound.plugin, index);
  if (id == PORT_NOTIFY && format == editor->messages.event_transfer) {
    view->dirty |= messages_read(&editor->messages, buffer, size, &view->model);
    editor->answered = view->model.sound.sources.rate != 0;
  } else if (id > PORT_NOTIFY && id < PORT_COUNT && format == 0 && size == sizeof(float)) {
    view_note(view, id, *(const float *)buffer);
  }
}

static int idle(LV2UI_Handle handle) {
  Editor *editor = handle;
  View *view = &editor->view;
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
  // A plugin that is not running yet, or a host that is not listening yet, loses the question.
  if (!editor->answered && now >= editor->ask_at) {
    send(editor, messages_get_all(&editor->messages));
    editor->ask_at = now + 1;
  }
  if (!pane_poll(editor->pane))
    return 1;
  view_tick(view, now);
  bool fresh = false;
  cairo_surface_t *image = pane_image(editor->pane, &fresh);
  if (!image)
    return 0;
  view->dirty |= fresh;
  cairo_rectangle_int_t areas[VIEW_AREAS];
  const size_t count = view_paint(view, image, pane_scale(editor->pane), areas);
  pane_set_pointer(editor->pane, view_pointer(view));
  for (size_t i = 0; i < count; i++)
    pane_present(editor->pane, &areas[i]);
  return 0;
}

static int show(LV2UI_Handle handle) {
  pane_show(((Editor *)handle)->pane, true);
  return 0;
}

static int hide(LV2UI_Handle handle) {
  pane_show(((Editor *)handle)->pane, false);
  return 0;
}

static const void *extension_data(const char *uri) {
  static const LV2UI_Idle_Interface idle_interface = {idle};
  static const LV2UI_Show_Interface show_interface = {show, hide};
  if (!strcmp(uri, LV2_UI__idleInterface))
    return &idle_interface;
  return strcmp(uri, LV2_UI__showInterface) ? NULL : &show_interface;
}

LV2_SYMBOL_EXPORT const LV2UI_Descriptor *lv2ui_descriptor(uint32_t index) {
  static const LV2UI_Descriptor descriptor = {EDITOR_URI, instantiate, cleanup, port_event,
                                              extension_data};
  return index == 0 ? &descriptor : NULL;
}
