// SPDX-License-Identifier: ISC
// The editor in a CLAP host's window, or in one of its own. [main thread]
#include "audio.h"
#include "base/numbers.h"
#include "extensions.h"
#include "parameter.h"
#include "ui/editor.h"

#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICK_MS = 30 };

struct Window {
  Editor *editor;
  clap_id timer;
  bool is_floating, is_open;
  double scale;           ///< The host's, or 0.
  uint32_t width, height; ///< In pixels; 0 until the host sets them.
  bool has_report;
  unsigned reports; ///< The instance's count when it was given one.
};

static void announce_edit(Instance *self) {
  atomic_store(&self->edits.are_due, true);
  const clap_host_params_t *params = host_extension(self, CLAP_EXT_PARAMS);
  if (params && self->is_active)
    params->request_flush(self->host);
  else if (params)
    params->rescan(self->host, CLAP_PARAM_RESCAN_VALUES);
  if (self->is_active && self->host->request_process)
    self->host->request_process(self->host);
}

static void set_control(void *context, PortId id, float value) {
  Instance *self = context;
  if (!is_parameter(self->info, id))
    return;
  atomic_store(&self->values[id], port_value(id, value));
  atomic_fetch_or(&self->edits.controls[id], EDIT_MOVED);
  announce_edit(self);
}

static void touch(void *context, PortId id, bool held) {
  Instance *self = context;
  if (!is_parameter(self->info, id))
    return;
  if (held)
    atomic_fetch_or(&self->edits.controls[id], EDIT_TOUCHED | EDIT_HELD);
  else
    atomic_fetch_and(&self->edits.controls[id], ~(unsigned)EDIT_HELD);
  announce_edit(self);
}

static void set_file(void *context, unsigned layer, uint32_t index, const char *path) {
  Instance *self = context;
  Edits *edits = &self->edits;
  const uint32_t place = layer ? PINFOLD_PLAYER_FILES + layer - 1 : index;
  if (place >= EDITED_FILES || strlen(path) >= PATH_MAX)
    return;
  while (atomic_exchange(&edits->files_are_taken, true))
    sched_yield();
  if (place == 0)
    memset(edits->is_named, false, PINFOLD_PLAYER_FILES * sizeof *edits->is_named);
  edits->is_named[place] = true;
  memcpy(edits->files[place], path, strlen(path) + 1);
  atomic_store(&edits->files_are_taken, false);
  announce_edit(self);
}

static void set_memo(void *context, const char *memo) {
  Instance *self = context;
  if (strlen(memo) < sizeof self->memo)
    memcpy(self->memo, memo, strlen(memo) + 1);
}

/// Warnings one a line, or a layer's linked files end to end.
static void note_list(Editor *editor, const PinfoldReport *report, PropertyId id) {
  char *text = NULL;
  size_t size = 0;
  FILE *list = open_memstream(&text, &size);
  if (!list)
    return;
  const PinfoldLayerReport *layer = property_linking(report, id);
  for (size_t i = 0; layer && i < layer->linked_count; i++)
    (void)fprintf(list, "%s%c%s%c", layer->linked[i].name, 0, layer->linked[i].path, 0);
  for (size_t i = 0; !layer && i < report->warning_count; i++)
    (void)fprintf(list, i ? "\n%s" : "%s", report->warnings[i]);
  const bool is_whole = !ferror(list);
  if (fclose(list) == 0 && is_whole)
    editor_note_property(editor, id, layer ? (uint32_t)layer->linked_count : 0, text);
  free(text);
}

static void note_report(Instance *self) {
  Window *window = self->window;
  const unsigned reports = atomic_load(&self->reports);
  PinfoldReport *report;
  if ((window->has_report && reports == window->reports) || !self->processor.player ||
      pinfold_player_report(self->processor.player, &report, NULL))
    return;
  if (self->memo_is_new)
    editor_note_property(window->editor, PROPERTY_MEMO, 0, self->memo);
  self->memo_is_new = false;
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++) {
    if (id == PROPERTY_RATE || id == PROPERTY_BLOCK)
      editor_note_property(window->editor, id,
                           id == PROPERTY_RATE ? self->processor.rate : atomic_load(&self->block),
                           NULL);
    else if (id == PROPERTY_WARNING || property_linking(report, id))
      note_list(window->editor, report, id);
    else if (id != PROPERTY_MEMO)
      editor_note_property(window->editor, id, 0, property_text(report, id));
  }
  pinfold_report_free(report);
  window->has_report = true;
  window->reports = reports;
}

static void on_timer(const clap_plugin_t *plugin, clap_id timer) {
  Instance *self = instance_of(plugin);
  Window *window = self->window;
  if (!window || timer != window->timer || !window->is_open)
    return;
  if (!self->is_active)
    (void)audio_catch_up(self);
  for (PortId id = PORT_ENABLED; id < PORT_COUNT; id++)
    if (plugin_has_port(self->info, id))
      editor_note_control(window->editor, id, atomic_load(&self->values[id]));
  note_report(self);
  if (editor_idle(window->editor))
    return;
  editor_show(window->editor, false);
  const clap_host_gui_t *gui = host_extension(self, CLAP_EXT_GUI);
  if (gui && window->is_floating)
    gui->closed(self->host, false);
}

const clap_plugin_timer_support_t timer_extension = {on_timer};

/// Qtractor's scanner asks this too, and offers none of its extensions.
static bool is_api_supported(const clap_plugin_t *plugin, const char *api, bool is_floating) {
  (void)plugin;
  return api && *api ? strcmp(api, CLAP_WINDOW_API_X11) == 0 : is_floating;
}

static bool get_preferred_api(const clap_plugin_t *plugin, const char **api, bool *is_floating) {
  (void)plugin;
  *api = CLAP_WINDOW_API_X11;
  *is_floating = false;
  return true;
}

static void destroy(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
  Window *window = self->window;
  if (!window)
    return;
  const clap_host_timer_support_t *timers = host_extension(self, CLAP_EXT_TIMER_SUPPORT);
  if (window->timer != CLAP_INVALID_ID)
    timers->unregister_timer(self->host, window->timer);
  editor_free(window->editor);
  free(window);
  self->window = NULL;
}

/// The rooms lie in the LV2 bundle. NULL where that is not installed; release it with free.
static char *find_rooms(void) {
  Dl_info library;
  char *path = dladdr(&timer_extension, &library) ? realpath(library.dli_fname, NULL) : NULL;
  char folder[PATH_MAX];
  if (!path)
    return NULL;
  (void)snprintf(folder, sizeof folder, "%.*s../lv2/pinfold.lv2", (int)(basename(path) - path),
                 path);
  free(path);
  return realpath(folder, NULL);
}

static bool create(const clap_plugin_t *plugin, const char *api, bool is_floating) {
  Instance *self = instance_of(plugin);
  // The editor has no loop of its own.
  const clap_host_timer_support_t *timers = host_extension(self, CLAP_EXT_TIMER_SUPPORT);
  if (self->window || !timers || !is_api_supported(plugin, api, is_floating))
    return false;
  Window *window = self->window = malloc(sizeof *window);
  if (!window)
    return false;
  const Link link = {set_control, touch, set_file, set_memo, NULL, self};
  char *rooms = find_rooms();
  *window =
      (Window){editor_new(self->info, &link, rooms), CLAP_INVALID_ID, .is_floating = is_floating};
  free(rooms);
  self->memo_is_new = true;
  window->is_open = window->editor && is_floating && editor_open_window(window->editor, 0, 0);
  if (window->editor && window->is_open == is_floating &&
      timers->register_timer(self->host, TICK_MS, &window->timer))
    return true;
  destroy(plugin);
  return false;
}

static bool set_scale(const clap_plugin_t *plugin, double scale) {
  Window *window = instance_of(plugin)->window;
  if (!window || window->is_open || !(scale >= 1 && scale <= 4))
    return false;
  window->scale = scale;
  return true;
}

static uint32_t pixels(const Window *window, unsigned points) {
  return (uint32_t)lround(
      points * (window->is_open ? editor_scale(window->editor) : fmax(window->scale, 1)));
}

static bool get_size(const clap_plugin_t *plugin, uint32_t *width, uint32_t *height) {
  const Window *window = instance_of(plugin)->window;
  if (!window)
    return false;
  *width = window->width ? window->width : pixels(window, EDITOR_WIDTH);
  *height = window->height ? window->height : pixels(window, EDITOR_HEIGHT);
  return true;
}

static bool can_resize(const clap_plugin_t *plugin) {
  (void)plugin;
  return true;
}

static bool get_resize_hints(const clap_plugin_t *plugin, clap_gui_resize_hints_t *hints) {
  (void)plugin;
  *hints =
      (clap_gui_resize_hints_t){.can_resize_horizontally = true, .can_resize_vertically = true};
  return true;
}

static bool adjust_size(const clap_plugin_t *plugin, uint32_t *width, uint32_t *height) {
  const Window *window = instance_of(plugin)->window;
  if (!window)
    return false;
  *width = MAX(*width, pixels(window, EDITOR_LEAST_WIDTH));
  *height = MAX(*height, pixels(window, EDITOR_LEAST_HEIGHT));
  return true;
}

static bool set_size(const clap_plugin_t *plugin, uint32_t width, uint32_t height) {
  Window *window = instance_of(plugin)->window;
  if (!adjust_size(plugin, &width, &height))
    return false;
  window->width = width;
  window->height = height;
  if (window->is_open)
    editor_resize(window->editor, width, height);
  return true;
}

static bool set_parent(const clap_plugin_t *plugin, const clap_window_t *parent) {
  Instance *self = instance_of(plugin);
  Window *window = self->window;
  uint32_t known_width, width, height;
  if (!parent || !get_size(plugin, &known_width, &height))
    return false;
  window->is_open = editor_open_window(window->editor, parent->x11, window->scale);
  if (!window->is_open || !get_size(plugin, &width, &height) || !set_size(plugin, width, height))
    return false;
  // Only now is the desktop's scale known.
  const clap_host_gui_t *gui = host_extension(self, CLAP_EXT_GUI);
  if (gui && window->width != known_width)
    gui->request_resize(self->host, window->width, window->height);
  return true;
}

static bool set_transient(const clap_plugin_t *plugin, const clap_window_t *above) {
  (void)plugin, (void)above;
  return false;
}

static void suggest_title(const clap_plugin_t *plugin, const char *title) {
  (void)plugin, (void)title;
}

static bool set_shown(const Window *window, bool shown) {
  if (window && window->is_open)
    editor_show(window->editor, shown);
  return window && window->is_open;
}

static bool show(const clap_plugin_t *plugin) {
  return set_shown(instance_of(plugin)->window, true);
}

static bool hide(const clap_plugin_t *plugin) {
  return set_shown(instance_of(plugin)->window, false);
}

const clap_plugin_gui_t gui_extension = {
    is_api_supported, get_preferred_api, create,           destroy,     set_scale,
    get_size,         can_resize,        get_resize_hints, adjust_size, set_size,
    set_parent,       set_transient,     suggest_title,    show,        hide};
