// SPDX-License-Identifier: ISC
// The editor as an LV2 UI.
#include "base/clock.h"
#include "editor.h"
#include "messages.h"

#include <lv2/atom/util.h>
#include <lv2/core/lv2_util.h>
#include <lv2/log/logger.h>
#include <lv2/options/options.h>
#include <lv2/ui/ui.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  LV2UI_Write_Function write;
  LV2UI_Controller controller;
  const LV2UI_Touch *touch;
  const LV2UI_Request_Value *request;
  Messages messages;
  const PluginInfo *plugin;
  Editor *editor;
  bool answered;
  int64_t ask_at;
} Ui;

static void send(Ui *ui, const LV2_Atom *message) {
  if (message)
    ui->write(ui->controller, port_index(ui->plugin, PORT_CONTROL), lv2_atom_total_size(message),
              ui->messages.event_transfer, message);
}

static void set_control(void *context, PortId id, float value) {
  const Ui *ui = context;
  ui->write(ui->controller, port_index(ui->plugin, id), sizeof value, 0, &value);
}

static void touch(void *context, PortId id, bool held) {
  const Ui *ui = context;
  if (ui->touch && plugin_has_port(ui->plugin, id))
    ui->touch->touch(ui->touch->handle, port_index(ui->plugin, id), held);
}

static void set_file(void *context, unsigned layer, uint32_t index, const char *path) {
  Ui *ui = context;
  send(ui, messages_set_file(&ui->messages, layer, index, path));
}

static void set_memo(void *context, const char *memo) {
  Ui *ui = context;
  send(ui, messages_set_memo(&ui->messages, memo));
}

static bool open_dialog(void *context, unsigned layer) {
  const Ui *ui = context;
  if (!ui->request)
    return false;
  const LV2UI_Request_Value_Status status =
      ui->request->request(ui->request->handle, ui->messages.properties[property_of_layer(layer)],
                           ui->messages.forge.Path, NULL);
  return status == LV2UI_REQUEST_VALUE_SUCCESS || status == LV2UI_REQUEST_VALUE_BUSY;
}

static void note_property(void *context, PropertyId id, uint32_t number, const char *text) {
  Ui *ui = context;
  ui->answered |= id == PROPERTY_RATE && number != 0;
  editor_note_property(ui->editor, id, number, text);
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
  Ui *ui = handle;
  editor_free(ui->editor);
  free(ui);
}

static bool open_window(Ui *ui, const LV2_Feature *const *features, LV2_URID_Map *map) {
  if (!editor_open_window(ui->editor, (uintptr_t)lv2_features_data(features, LV2_UI__parent),
                          host_scale(features, map))) {
    LV2_Log_Logger logger = {0};
    lv2_log_logger_init(&logger, map, lv2_features_data(features, LV2_LOG__log));
    lv2_log_error(&logger, "Pinfold: the editor needs an X11 display with 24-bit colour\n");
    return false;
  }
  const LV2UI_Resize *resize = lv2_features_data(features, LV2_UI__resize);
  const double scale = editor_scale(ui->editor);
  if (resize)
    resize->ui_resize(resize->handle, (int)lround(EDITOR_WIDTH * scale),
                      (int)lround(EDITOR_HEIGHT * scale));
  return true;
}

static LV2UI_Handle instantiate(const LV2UI_Descriptor *descriptor, const char *plugin_uri,
                                const char *bundle, LV2UI_Write_Function write,
                                LV2UI_Controller controller, LV2UI_Widget *widget,
                                const LV2_Feature *const *features) {
  (void)descriptor;
  const PluginInfo *plugin = plugin_find(plugin_uri);
  LV2_URID_Map *map = lv2_features_data(features, LV2_URID__map);
  Ui *ui = plugin && map && write ? calloc(1, sizeof *ui) : NULL;
  if (!ui)
    return NULL;
  ui->plugin = plugin;
  ui->write = write;
  ui->controller = controller;
  ui->touch = lv2_features_data(features, LV2_UI__touch);
  ui->request = lv2_features_data(features, LV2_UI__requestValue);
  messages_init(&ui->messages, map, note_property, ui);
  const Link link = {set_control, touch, set_file, set_memo, open_dialog, ui};
  ui->editor = editor_new(plugin, &link, bundle);
  if (!ui->editor || !open_window(ui, features, map)) {
    cleanup(ui);
    return NULL;
  }
  *widget = (LV2UI_Widget)editor_window(ui->editor); // NOLINT(performance-no-int-to-ptr)
  return ui;
}

static void port_event(LV2UI_Handle handle, uint32_t index, uint32_t size, uint32_t format,
                       const void *buffer) {
  Ui *ui = handle;
  const PortId id = port_at(ui->plugin, index);
  if (id == PORT_NOTIFY && format == ui->messages.event_transfer)
    messages_read(&ui->messages, buffer, size);
  else if (format == 0 && size == sizeof(float))
    editor_note_control(ui->editor, id, *(const float *)buffer);
}

static int idle(LV2UI_Handle handle) {
  Ui *ui = handle;
  // A plugin that is not running yet, or a host that is not listening yet, loses the question.
  if (!ui->answered && clock_now() >= ui->ask_at) {
    send(ui, messages_get_all(&ui->messages));
    ui->ask_at = clock_now() + NS_PER_S;
  }
  return !editor_idle(ui->editor);
}

static int show(LV2UI_Handle handle) {
  editor_show(((Ui *)handle)->editor, true);
  return 0;
}

static int hide(LV2UI_Handle handle) {
  editor_show(((Ui *)handle)->editor, false);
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
