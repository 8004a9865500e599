// SPDX-License-Identifier: ISC
#include "rig.h"

#include "support/audio.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_control(void *context, PortId id, float value) {
  Rig *rig = context;
  rig->rises[id] += rig->sent[id] == 0 && value == 1;
  rig->sent[id] = value;
  if (id >= PORT_YAW && id <= PORT_ROLL)
    view_note(&rig->view, PORT_HEAD_YAW + id - PORT_YAW, value);
}

static void touch(void *context, PortId id, bool held) {
  ((Rig *)context)->held[id] += held ? 1 : -1;
}

static void set_file(void *context, unsigned layer, uint32_t index, const char *path) {
  Model *model = &((Rig *)context)->view.model;
  LayerFiles *files = &model->sound.sources.layers[layer];
  if (index == 0)
    memset(files, 0, sizeof *files);
  snprintf(files->files[index], PATH_MAX, "%s", path);
  snprintf(model->plan, sizeof model->plan, "cpu");
  char first[PATH_MAX];
  memcpy(first, model->sound.sources.layers[0].files[0], sizeof first);
  model_note_property(model, PROPERTY_IR, 0, first);
}

static void set_memo(void *context, const char *memo) {
  snprintf(((Rig *)context)->memo, MEMO_BYTES, "%s", memo);
}

static bool open_dialog(void *context, unsigned layer) {
  (void)layer;
  Rig *rig = context;
  rig->dialogs += rig->has_dialog;
  return rig->has_dialog;
}

Rig *rig_new(const char *uri, double scale) {
  Rig *rig = calloc(1, sizeof *rig);
  const Link link = {set_control, touch, set_file, set_memo, open_dialog, rig};
  setenv("XDG_CONFIG_HOME", test_scratch("config"), 1);
  if (!rig || !plugin_find(uri) || !view_start(&rig->view, plugin_find(uri), &link, NULL))
    abort();
  memcpy(rig->sent, rig->view.model.values, sizeof rig->sent);
  rig->view.model.sound.sources.rate = 48000;
  rig->view.model.block = 64;
  rig->scale = scale;
  rig_resize(rig, (int)(EDITOR_WIDTH * scale), (int)(EDITOR_HEIGHT * scale));
  return rig;
}

void rig_free(Rig *rig) {
  view_stop(&rig->view);
  cairo_surface_destroy(rig->image);
  free(rig);
}

void rig_resize(Rig *rig, int width, int height) {
  cairo_surface_destroy(rig->image);
  rig->image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
  rig->view.dirty = true;
  rig_settle(rig);
}

void rig_settle(Rig *rig) {
  View *view = &rig->view;
  for (view_tick(view, rig->now); view_is_busy(view); view_tick(view, rig->now)) {
    // Time passes only for a picture that waits for its turn.
    if ((view->worker.busy || view->measurements.busy) && !view->worker.running &&
        !view->measurements.running)
      rig->now += 0.02;
    else
      usleep(500);
  }
  cairo_rectangle_int_t areas[VIEW_AREAS];
  while (view_paint(&rig->view, rig->image, rig->scale, areas))
    continue;
}

void rig_load(Rig *rig, const char *path) {
  rig_load_layer(rig, 0, path);
}

void rig_load_layer(Rig *rig, unsigned layer, const char *path) {
  model_load(&rig->view.model, layer, &path, 1);
  rig->view.dirty = true;
  rig_settle(rig);
}

const char *rig_file(const Rig *rig, unsigned layer) {
  return text_file_name(rig->view.model.sound.sources.layers[layer].files[0]);
}

const char *rig_make_ir(const char *name, uint32_t channels, size_t frames) {
  TestAudio ir = test_audio_ir(channels, frames, 48000, 60, channels + frames);
  const char *path = test_scratch(name);
  test_audio_write(&ir, path);
  test_audio_free(&ir);
  return path;
}

void rig_reveal(Rig *rig, PortId id) {
  if (id > PORT_MIX && id < PORT_FIRST_LAYER)
    rig_click(rig, "band", (int)(id - PORT_OF_BAND(0, 0)) / 3);
  else if (!rig_find(rig, port_info(id).symbol, ANY_ID))
    rig_click(rig, "engine", 0);
}

const Spot *rig_find(const Rig *rig, const char *name, int id) {
  for (size_t i = rig->view.spot_count; i-- > 0;) {
    const Spot *spot = &rig->view.spots[i];
    if (!strcmp(spot->name, name) && (id == ANY_ID || id == spot->id))
      return spot;
  }
  return NULL;
}

static Event at_spot(const Rig *rig, EventKind kind, const char *name, int id) {
  const Spot *spot = rig_find(rig, name, id);
  if (!spot) {
    fprintf(stderr, "the editor shows no \"%s\"\n", name);
    exit(EXIT_FAILURE);
  }
  return (Event){kind, .x = spot->box.x + spot->box.w / 2, .y = spot->box.y + spot->box.h / 2};
}

static bool deliver(Rig *rig, Event event) {
  event.x *= rig->view.painter.scale;
  event.y *= rig->view.painter.scale;
  event.time_ms = rig->time_ms;
  return view_handle(&rig->view, &event);
}

bool rig_send(Rig *rig, Event event) {
  const bool taken = deliver(rig, event);
  rig_settle(rig);
  return taken;
}

void rig_click_at(Rig *rig, double x, double y) {
  deliver(rig, (Event){EVENT_PRESS, .x = x, .y = y});
  rig_send(rig, (Event){EVENT_RELEASE, .x = x, .y = y});
}

void rig_click(Rig *rig, const char *name, int id) {
  const Event event = at_spot(rig, EVENT_PRESS, name, id);
  rig_click_at(rig, event.x, event.y);
}

void rig_drag(Rig *rig, const char *name, double right, double down, bool fine) {
  Event event = at_spot(rig, EVENT_PRESS, name, ANY_ID);
  deliver(rig, event);
  event.kind = EVENT_MOTION;
  event.shift = fine;
  for (int half = 0; half < 2; half++) {
    event.x += right / 2;
    event.y += down / 2;
    rig_send(rig, event);
  }
  event.kind = EVENT_RELEASE;
  rig_send(rig, event);
}

void rig_wheel(Rig *rig, const char *name, int steps, bool fine) {
  Event event = at_spot(rig, EVENT_WHEEL, name, ANY_ID);
  event.steps = steps;
  event.shift = fine;
  rig_send(rig, event);
}

bool rig_key(Rig *rig, Key key) {
  return rig_send(rig, (Event){EVENT_KEY, .key = key, .text = ""});
}

bool rig_shortcut(Rig *rig, const char *letter) {
  return rig_send(rig, (Event){EVENT_KEY, .text = letter, .control = true});
}

void rig_type(Rig *rig, const char *ascii) {
  for (; *ascii; ascii++)
    deliver(rig, (Event){EVENT_KEY, .text = (char[]){*ascii, '\0'}});
  rig_settle(rig);
}

void rig_pause(Rig *rig) {
  rig->time_ms += 1000;
  rig->now += 1;
  rig_settle(rig);
}
