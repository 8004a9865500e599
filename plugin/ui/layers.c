// SPDX-License-Identifier: ISC
#include "layers.h"

#include "controls.h"
#include "knobs.h"
#include "notices.h"
#include "widgets.h"

#include <stdio.h>

enum {
  ROW = 29,
  LEVEL_WIDTH = 82,
  PAN_WIDTH = 62,
  DELAY_WIDTH = 94,
  CHANNEL_WIDTH = 50,
  SWITCH = 25
};

static void choose(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view_choose_layer(view, (unsigned)spot->id);
}

static void step_back(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view_step(view, (unsigned)spot->id, -1);
}

static void step_on(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view_step(view, (unsigned)spot->id, 1);
}

static void step_by_wheel(View *view, const Spot *spot, const Event *event) {
  view_step(view, (unsigned)spot->id, -event->steps);
}

static void browse(View *view, const Spot *spot, const Event *event) {
  (void)event;
  if (view->browser.open && view->browser.layer == (unsigned)spot->id)
    browser_close(&view->browser, true);
  else
    view_browse(view, (unsigned)spot->id);
}

// A host's dialog takes the pointer, so it opens only once the button is up.
static void open_dialog(View *view, const Spot *spot) {
  (void)spot;
  browser_close(&view->browser, true);
  if (!model_open_dialog(&view->model, view->layer))
    view_browse(view, view->layer);
}

/// The layer's controls go too, or they would lie in wait for the next file.
static void unload(View *view, const Spot *spot) {
  const unsigned layer = (unsigned)spot->id;
  browser_close(&view->browser, true);
  model_load(&view->model, layer, NULL, 0);
  for (PinfoldLayerControl control = 0; control <= PINFOLD_LAYER_CHANNEL; control++) {
    const PortId id = PORT_OF_LAYER(layer, control);
    if (view->model.values[id] != port_info(id).initial)
      model_set(&view->model, id, port_info(id).initial);
  }
}

void layer_mark(View *view, unsigned layer) {
  const char *path = layer_home(&view->model.named[layer]);
  if (*path == '/')
    user_lists_set(&view->lists, LIST_FAVOURITES, path,
                   !user_lists_has(&view->lists, LIST_FAVOURITES, path));
}

static void mark(View *view, const Spot *spot) {
  layer_mark(view, (unsigned)spot->id);
}

static void align(View *view, const Spot *spot) {
  (void)spot;
  view->worker.align_due = true;
}

static const Gesture choosing = {POINTER_HAND, .press = choose};
static const Gesture on_row = {.press = choose};
static const Gesture going_back = {POINTER_HAND, .pointer_only = true, .press = step_back,
                                   .wheel = step_by_wheel};
static const Gesture going_on = {POINTER_HAND, .pointer_only = true, .press = step_on,
                                 .wheel = step_by_wheel};
static const Gesture browsing = {POINTER_HAND, .press = browse, .wheel = step_by_wheel};
static const Gesture opening = {POINTER_HAND, .click = open_dialog};
static const Gesture unloading = {POINTER_HAND, .click = unload};
static const Gesture marking = {POINTER_HAND, .click = mark};
static const Gesture aligning = {POINTER_HAND, .click = align};

static const Spot *row_of(const View *view, unsigned layer) {
  for (size_t i = 0; i < view->spot_count; i++)
    if (view->spots[i].gesture == &on_row && view->spots[i].id == (int)layer)
      return &view->spots[i];
  return NULL;
}

unsigned layer_under_pointer(const View *view) {
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if (row_of(view, layer) && box_holds(row_of(view, layer)->box, view->x, view->y))
      return layer;
  return view->layer;
}

/// Its place in the folder, length, channels and rate; and its format, for the `whole` story.
static void describe_file(const View *view, unsigned layer, bool whole, char *text, size_t size) {
  const Picture *picture = &view->picture;
  const LayerPicture *file = &picture->layers[layer];
  const uint32_t rate = file->file_rate ? file->file_rate : picture->rate;
  const double frames = (double)picture->waves[layer][WAVE_ORIGINAL].frames;
  *text = '\0';
  if (picture->loaded && file->loaded)
    snprintf(text, size, "%s%s%s · %g kHz%s%s%s",
             file->place ? words("%zu of %zu · ", file->place, file->siblings).text : "",
             text_from_quantity(1000 * frames / picture->rate, "ms").text,
             file->is_bank ? "" : words(" · %u ch", file->channels).text, rate / 1000.0,
             whole && rate != picture->rate ? ", resampled" : "", whole ? " · " : "",
             whole ? file->format : "");
}

/// A name that is too long first loses its ending and some size, and then its middle.
static void paint_file_name(Painter *painter, Box box, Colour colour, const char *name) {
  const bool fits = paint_text_width(painter, FONT_BODY, name) <= box.w;
  const char *dot = fits ? NULL : strrchr(name, '.');
  char stem[PATH_MAX];
  snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
  paint_name(painter, box, fits ? FONT_BODY : FONT_SMALL, colour, stem);
}

static void paint_name_of(View *view, Box box, unsigned layer) {
  Painter *painter = &view->painter;
  const Sound *sound = &view->model.sound;
  const LayerPicture *file = &view->picture.layers[layer];
  const char *files[PINFOLD_PLAYER_FILES], *home = layer_home(&sound->sources.layers[layer]);
  const size_t count = layer_list(&sound->sources.layers[layer], files);
  char text[PATH_MAX + 512], facts[400];
  describe_file(view, layer, true, facts, sizeof facts);
  snprintf(text, sizeof text, "%s%s%s", home, *facts ? " · " : "", facts);
  const bool hot = view_spot(view, (Spot){"file", &browsing, (int)layer, box}, count ? text : NULL);
  if (hot || (view->browser.open && view->browser.layer == layer))
    paint_box(painter, box, 5, COLOUR_LIT);
  box = box_inset(box, 6, 0);
  if (count == 0) {
    paint_icon(painter, cut_left(&box, 16), ICON_PLUS, layer_colour(layer));
    paint_text(painter, box_inset(box, 6, 0), FONT_BODY, ALIGN_LEFT,
               hot ? COLOUR_TEXT : COLOUR_MUTED,
               layer == 0 ? "Choose an impulse response" : "Add a layer");
    return;
  }
  if (count > 1)
    cut_right(&box, 6 + paint_text(painter, box, FONT_SMALL, ALIGN_RIGHT, COLOUR_MUTED,
                                   words("+ %zu more", count - 1).text));
  const bool failed = !file->loaded && *file->error.message && !view->worker.reading;
  const bool heard = layer_is_heard(&sound->sources, &sound->live, layer);
  paint_file_name(painter, box,
                  failed  ? COLOUR_ALARM
                  : heard ? COLOUR_TEXT
                          : COLOUR_FAINT,
                  text_file_name(home));
}

static void paint_file(View *view, Box box, unsigned layer) {
  const LayerFiles *files = &view->model.sound.sources.layers[layer];
  const int id = (int)layer;
  if (!layer_is_named(files)) {
    paint_name_of(view, box, layer);
    return;
  }
  icon_button_paint(view, (Spot){"previous", &going_back, id, cut_left(&box, 20)}, ICON_LEFT,
                    "The previous file in the folder (Page Up)");
  icon_button_paint(view, (Spot){"next", &going_on, id, cut_left(&box, 20)}, ICON_RIGHT,
                    "The next file in the folder (Page Down)");
  const Box cross = cut_right(&box, 20), star = cut_right(&box, 22);
  paint_name_of(view, box, layer);
  star_paint(&view->painter, star, user_lists_has(&view->lists, LIST_FAVOURITES, layer_home(files)),
             view_spot(view, (Spot){"favourite", &marking, id, star}, "Favourite (Ctrl+D)"));
  icon_button_paint(view, (Spot){"unload", &unloading, id, cross}, ICON_CLOSE, "Remove this file");
}

static void paint_switch(View *view, Box *row, PortId id, const char *letter, Colour colour) {
  const PortInfo port = port_info(id);
  const Box box = box_centred(cut_left(row, SWITCH), SWITCH - 3, 21);
  toggle_paint(view, (Spot){port.symbol, &switching, (int)id, box}, letter, colour,
               view->model.values[id] > 0, port.help);
}

static bool has_pan(const View *view) {
  return view->model.sound.plugin->outputs == 2;
}

/// Where no file has a choice of channels, the names get that room.
static double channel_width(const View *view) {
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if ((view->picture.layers[layer].loaded && view->picture.layers[layer].channels > 1) ||
        view->model.values[PORT_OF_LAYER(layer, PINFOLD_LAYER_CHANNEL)] > 0)
      return CHANNEL_WIDTH;
  return 0;
}

static double controls_width(const View *view) {
  return LEVEL_WIDTH + (has_pan(view) ? PAN_WIDTH : 0) + DELAY_WIDTH + channel_width(view) +
         3 * SWITCH + 4;
}

static void paint_controls(View *view, Box row, unsigned layer) {
  const Colour colour = layer_colour(layer);
  small_knob_paint(view, cut_left(&row, LEVEL_WIDTH), PORT_OF_LAYER(layer, PINFOLD_LAYER_GAIN),
                   colour);
  if (has_pan(view))
    small_knob_paint(view, cut_left(&row, PAN_WIDTH), PORT_OF_LAYER(layer, PINFOLD_LAYER_PAN),
                     colour);
  small_knob_paint(view, cut_left(&row, DELAY_WIDTH), PORT_OF_LAYER(layer, PINFOLD_LAYER_DELAY),
                   colour);
  if (channel_width(view) > 0)
    choice_paint(view, box_centred(cut_left(&row, CHANNEL_WIDTH), CHANNEL_WIDTH, 21),
                 PORT_OF_LAYER(layer, PINFOLD_LAYER_CHANNEL));
  cut_left(&row, 4);
  paint_switch(view, &row, PORT_OF_LAYER(layer, PINFOLD_LAYER_INVERT), NULL, colour);
  paint_switch(view, &row, PORT_OF_LAYER(layer, PINFOLD_LAYER_MUTE), "M", COLOUR_ALARM);
  paint_switch(view, &row, PORT_OF_LAYER(layer, PINFOLD_LAYER_SOLO), "S", COLOUR_HANDLE);
}

static void paint_row(View *view, Box row, unsigned layer) {
  Painter *painter = &view->painter;
  const bool named = layer_is_named(&view->model.sound.sources.layers[layer]);
  const Colour colour = layer_colour(layer);
  view_spot(view, (Spot){"row", &on_row, (int)layer, row}, NULL);
  row = box_inset(row, 0, 1);
  paint_box(painter, row, 6, faded(COLOUR_WELL, named ? 0.55 : 0.25));
  row = box_inset(row, 3, 2);
  const Box number = cut_left(&row, 23);
  cut_left(&row, 4);
  if (named) {
    const bool chosen = layer == view->layer;
    const bool hot = view_spot(view, (Spot){"layer", &choosing, (int)layer, number},
                               "Shows this layer's waveform");
    paint_box(painter, number, 5, faded(colour, chosen ? 1 : hot ? 0.35 : 0.18));
  }
  paint_text(painter, number, FONT_HEADING, ALIGN_CENTRE,
             !named                 ? COLOUR_FAINT
             : layer == view->layer ? COLOUR_WELL
                                    : colour,
             words("%u", layer + 1).text);
  const Box controls = named ? cut_right(&row, controls_width(view)) : row;
  cut_right(&row, named ? 10 : 0);
  paint_file(view, row, layer);
  if (named)
    paint_controls(view, controls, layer);
}

static void paint_column_names(View *view, Box row) {
  const struct {
    const char *name;
    double width;
  } columns[] = {{"Level", LEVEL_WIDTH},
                 {"Pan", has_pan(view) ? PAN_WIDTH : 0},
                 {"Delay", DELAY_WIDTH},
                 {"Channel", 1.2 * channel_width(view)}};
  for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
    paint_text(&view->painter, box_inset(cut_left(&row, columns[i].width), 3, 0), FONT_SMALL,
               ALIGN_LEFT, COLOUR_MUTED, columns[i].name);
}

static void show_curves(View *view, const Spot *spot) {
  browser_close(&view->browser, true);
  view->exporter.open = view->engine_open = false;
  view->curves_wanted = spot->id;
}

static void paint_tabs(View *view, Box *heading) {
  static const Gesture showing = {POINTER_HAND, .click = show_curves};
  for (int curves = 1; curves >= 0; curves--) {
    button_paint(view, (Spot){"tab", &showing, curves, box_inset(cut_right(heading, 68), 2, 1)},
                 curves ? "Curves" : "Head", view->curves_wanted == curves, NULL);
  }
}

void layers_paint(View *view, Box box) {
  const unsigned layers = plugin_layers(view->model.sound.plugin);
  unsigned named = 0;
  for (unsigned layer = 0; layer < layers; layer++)
    named += layer_is_named(&view->model.sound.sources.layers[layer]);
  Box heading;
  Box rows = box_inset(panel_paint(view, box, layers > 1 ? "Layers" : "File", &heading), -5, 0);
  button_paint(view, (Spot){"open", &opening, 0, box_inset(cut_left(&heading, 58), 0, 1)}, "Open…",
               false, "The host's file dialog, for the chosen layer");
  if (plugin_has_head(view->model.sound.plugin) && view->picture.loaded)
    paint_tabs(view, &heading);
  if (plugin_has_head(view->model.sound.plugin)) { // A ring may not load without it.
    cut_right(&heading, 8);
    chooser_paint(view, &heading, PORT_RING, "Ring");
  }
  Box columns = cut_right(&heading, layers > 1 ? controls_width(view) - 2 : 0);
  if (layers > 1 && named > 0)
    paint_column_names(view, columns);
  if (named > 1)
    button_paint(
        view, (Spot){"align", &aligning, 0, box_inset(cut_right(&columns, 3 * SWITCH - 5), 0, 1)},
        "Align", false, "Sets each layer's delay and polarity to agree best with the first");
  char facts[400];
  describe_file(view, view->layer, layers == 1, facts, sizeof facts);
  paint_text(&view->painter, box_inset(heading, 10, 0), FONT_TINY, ALIGN_LEFT, COLOUR_FAINT, facts);
  if (layers == 1)
    paint_file(view, box_inset(rows, 0, 2), 0);
  for (unsigned layer = 0; layer < layers && layers > 1; layer++)
    paint_row(view, cut_top(&rows, ROW), layer);
}

void invitation_paint(View *view, Box box) {
  Painter *painter = &view->painter;
  paint_box(painter, box, PANEL_RADIUS, COLOUR_PANEL);
  if (view->worker.reading) {
    paint_text(painter, box, FONT_BODY, ALIGN_CENTRE, COLOUR_FAINT, "Reading…");
    return;
  }
  const bool failed = *invitation_error(view);
  const char *text =
      failed ? notice_without_folder(invitation_error(view))
             : "An audio file, a list of coefficients, a SOFA file, or a configuration of "
               "jconvolver, CamillaDSP, BruteFIR or Equalizer APO";
  const char *title = !failed              ? "Drop an impulse response here"
                      : *view->model.error ? "This file did not load"
                                           : "This file cannot be shown";
  Box message = {.w = fmin(paint_text_width(painter, FONT_BODY, text) + 2, box.w - 32)};
  message.h = paint_paragraph(painter, message, FONT_BODY, 0, text);
  Box lines = box_centred(box, box.w, message.h + 72);
  paint_text(painter, cut_top(&lines, 28), FONT_TITLE, ALIGN_CENTRE,
             failed ? COLOUR_ALARM : COLOUR_TEXT, title);
  paint_paragraph(painter, box_centred(cut_top(&lines, message.h), message.w, message.h), FONT_BODY,
                  COLOUR_MUTED, text);
  button_paint(view,
               (Spot){failed ? "replace" : "choose", &browsing, (int)view->layer,
                      box_centred(cut_bottom(&lines, 28), 120, 28)},
               "Browse…", true, NULL);
}

void drop_target_paint(View *view) {
  Painter *painter = &view->painter;
  const unsigned layer = layer_under_pointer(view);
  const Spot *row = row_of(view, layer);
  Box rest = view->body;
  cut_top(&rest, row ? LAYERS_HEIGHT + GAP : 0);
  paint_box(painter, rest, 0, faded(COLOUR_BACKDROP, 0.85));
  paint_outline(painter, row ? row->box : rest, 6, layer_colour(layer));
  paint_text(painter, rest, FONT_BRAND, ALIGN_CENTRE, layer_colour(layer),
             row ? words("Drop to load into layer %u", layer + 1).text : "Drop to load");
}
