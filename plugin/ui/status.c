// SPDX-License-Identifier: ISC
#include "status.h"

#include "common/port_settings.h"

#include "widgets.h"

#include <stdarg.h>
#include <stdio.h>

#define LOUD_DB 9

__attribute__((format(printf, 2, 3))) static Heard heard(Colour lamp, const char *format, ...) {
  Heard made = {.lamp = lamp};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(made.text, sizeof made.text, format, arguments);
  va_end(arguments);
  return made;
}

static Words level_of(double gain) {
  const double level_db = 20 * log10(gain);
  return words("%s%s", level_db >= 0.05 ? "+" : "", text_from_quantity(level_db, "dB").text);
}

static Heard without_wet(Colour lamp, const char *cause, double dry) {
  return dry > 0 ? heard(lamp, "Only the dry signal, at %s: %s", level_of(dry).text, cause)
                 : heard(lamp, "Silence: %s, and there is no dry signal", cause);
}

/// Its inputs are no layout that could be mixed down, so bypass has only two of them.
static bool has_free_sources(const PluginInfo *plugin) {
  return plugin_has_port(plugin, PORT_FIRST_SOURCE);
}

static Heard passing(const Model *model, double gain) {
  const PluginInfo *plugin = model->sound.plugin;
  const char *lead = "No impulse response:";
  const bool mixes = plugin->inputs > plugin->outputs && !has_free_sources(plugin);
  const char *way = has_free_sources(plugin) ? "the first two inputs pass through"
                    : mixes                  ? "the input is mixed down to two channels"
                                             : "the input passes through";
  if (gain == 0)
    return heard(COLOUR_HANDLE, "%s silence, as the dry and the wet signal are both off", lead);
  if (fabs(20 * log10(gain)) >= 0.05)
    return heard(COLOUR_HANDLE, "%s %s at %s", lead, way, level_of(gain).text);
  return heard(COLOUR_FAINT, "%s %s%s", lead, way, mixes ? "" : " unchanged");
}

/// Nothing until the picture has measured it.
static Words loudness_of(const View *view, double wet) {
  const Picture *picture = &view->picture;
  const double level_db =
      picture->loudness_db + view->model.sound.controls.shaping.gain_db + 20 * log10(wet);
  if (!picture->loaded || view->worker.reading || has_free_sources(view->model.sound.plugin))
    return (Words){""};
  if (picture->loudness_db < -120)
    return words(", which is silent");
  if (fabs(level_db) < 0.05)
    return words(", as loud as bypass");
  return words(", %s %s than bypass", text_from_quantity(fabs(level_db), "dB").text,
               level_db > 0 ? "louder" : "quieter");
}

/// Whether the plugin, too, has failed to read the layer's file.
static bool is_missing(const View *view, unsigned layer) {
  const LayerPicture *file = &view->picture.layers[layer];
  return *view->model.error && !file->loaded && *file->error.message;
}

Heard status_heard(const View *view) {
  const Model *model = &view->model;
  const Sound *sound = &model->sound;
  const PluginStatus status = (PluginStatus)port_value(PORT_STATUS, model->values[PORT_STATUS]);
  unsigned named = 0, sounding = 0, last = 0, missing = 0;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    named += layer_is_named(&sound->sources.layers[layer]);
    missing += is_missing(view, layer);
    if (!is_missing(view, layer) && layer_is_heard(&sound->sources, &sound->live, layer)) {
      sounding++;
      last = layer;
    }
  }
  float dry = 0, wet = 0;
  port_mix(model->values, &dry, &wet);
  if (sound->sources.rate == 0)
    return heard(COLOUR_FAINT, "Waiting for the plugin to run");
  if (model->values[PORT_ENABLED] == 0 && model->values[PORT_STRICT] == 0)
    return heard(COLOUR_HANDLE, "Bypassed: you hear the input alone");
  if (!*model->plan && status == STATUS_LOADING)
    return heard(COLOUR_FAINT, "Loading…");
  if (named == 0 && model->values[PORT_STRICT] > 0)
    return heard(COLOUR_HANDLE,
                 "Silence: there is no impulse response, and Strict lets nothing else through");
  if (named == 0)
    return passing(model, dry + wet);
  if (!*model->plan)
    return without_wet(COLOUR_ALARM, "the file did not load", dry);
  if (wet == 0 || sounding == 0)
    return without_wet(COLOUR_HANDLE, wet == 0 ? "the wet signal is off" : "every layer is muted",
                       dry);
  const Words what = named == 1          ? words("The impulse response")
                     : sounding == named ? words("A blend of %u layers", named)
                     : sounding == 1     ? words("Layer %u alone", last + 1)
                                         : words("%u of %u layers", sounding, named);
  const float predelay = sound->controls.shaping.predelay_ms;
  const bool loud =
      *loudness_of(view, wet).text && !sound->controls.shaping.normalise &&
      view->picture.loudness_db + sound->controls.shaping.gain_db + 20 * log10f(wet) > LOUD_DB;
  const char *aside = missing         ? ". A layer's file did not load"
                      : *model->error ? ". The last change failed, so this is what sounded before"
                      : status == STATUS_FALLBACK ? ". The CPU stands in for the GPU"
                      : loud                      ? ". Normalise can level it"
                                                  : "";
  return heard(*aside ? COLOUR_HANDLE : COLOUR_ACCENT, "%s%s%s, with %s%s", what.text,
               predelay > 0 ? words(" after %s", text_from_quantity(predelay, "ms").text).text : "",
               loudness_of(view, wet).text,
               dry > 0 ? words("the dry signal at %s", level_of(dry).text).text : "no dry signal",
               aside);
}

static void unfold(View *view, const Spot *spot) {
  (void)spot;
  browser_close(&view->browser, true);
  view->exporter.open = false;
  view->engine_open = !view->engine_open;
}

void status_paint(View *view, Box box) {
  static const Gesture unfolding = {POINTER_HAND, .click = unfold};
  const Model *model = &view->model;
  const double rate = model->sound.sources.rate, misses = model->values[PORT_MISSES];
  box = box_inset(box, 0, 6);
  const char *label = plugin_layers(model->sound.plugin) > 1 ? "Engine and paths" : "Engine";
  button_paint(view, (Spot){"engine", &unfolding, 0, cut_right(&box, button_width(view, label))},
               label, view->engine_open, NULL);
  cut_right(&box, 14);
  if (rate > 0)
    figure_paint(view, &box, "Latency",
                 text_from_quantity(1000 * model->values[PORT_LATENCY] / rate, "ms").text,
                 COLOUR_SOFT);
  if (misses > 0)
    figure_paint(view, &box, "Dropouts", words("%.0f", misses).text, COLOUR_ALARM);
  const Heard now = status_heard(view);
  view_spot(view, (Spot){"status", &inert, 0, box}, now.text);
  const Box dot = cut_left(&box, 18);
  paint_dot(&view->painter, dot.x + 7, dot.y + dot.h / 2, 3, now.lamp);
  paint_text(&view->painter, box, FONT_SMALL, ALIGN_LEFT, COLOUR_SOFT, now.text);
}
