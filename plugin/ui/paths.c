// SPDX-License-Identifier: ISC
#include "paths.h"

#include "knobs.h"
#include "widgets.h"

#include <string.h>

#define RANGE_DB 36.0

static Selection cell_at(const View *view, Box grid) {
  const PluginInfo *plugin = view->model.sound.plugin;
  return (Selection){
      (uint32_t)clamp((view->y - grid.y) / grid.h * plugin->inputs, 0, plugin->inputs - 1),
      (uint32_t)clamp((view->x - grid.x) / grid.w * plugin->outputs, 0, plugin->outputs - 1)};
}

static float level_of(const View *view, Selection path) {
  const size_t cell = (size_t)path.input * view->model.sound.plugin->outputs + path.output;
  const float level = view->picture.loaded ? view->picture.levels_db[cell] : PINFOLD_SILENCE_DB;
  return level > PINFOLD_SILENCE_DB ? level + view->model.sound.controls.shaping.gain_db : level;
}

static void choose(View *view, const Spot *spot, const Event *event) {
  const Selection path =
      event->kind == EVENT_KEY ? view->worker.selection : cell_at(view, spot->box);
  const bool again =
      path.input == view->worker.selection.input && path.output == view->worker.selection.output;
  const bool absent = !again && level_of(view, path) <= PINFOLD_SILENCE_DB;
  view->worker.selection = again || absent ? (Selection){PINFOLD_ALL, PINFOLD_ALL} : path;
  view->worker.selection_due = true;
}

/// Goes from path to path, as the cells of a large matrix are small to aim at.
static void step(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  const uint32_t outputs = view->model.sound.plugin->outputs,
                 cells = view->model.sound.plugin->inputs * outputs;
  const Selection from = view->worker.selection.input != PINFOLD_ALL ? view->worker.selection
                                                                     : view->picture.selection;
  uint32_t cell = from.input == PINFOLD_ALL ? cells - 1 : from.input * outputs + from.output;
  for (uint32_t tried = 0; tried < cells; tried++) {
    cell = (cell + (event->steps < 0 ? 1 : cells - 1)) % cells;
    view->worker.selection = (Selection){cell / outputs, cell % outputs};
    if (level_of(view, view->worker.selection) > PINFOLD_SILENCE_DB)
      break;
  }
  view->worker.selection_due = true;
}

static const Gesture choosing = {POINTER_HAND, .tracks = true, .press = choose, .wheel = step};

Words channel_name(const PluginInfo *plugin, bool input, uint32_t channel) {
  const AudioPortInfo port = audio_port_info(plugin, input ? channel : plugin->inputs + channel);
  const char *underscore = strchr(port.symbol, '_');
  if (!underscore)
    return words("%s", port.name);
  Words name = words("%s", underscore + 1);
  for (char *letter = name.text; *letter; letter++)
    *letter = ascii_upper(*letter);
  return name;
}

Words path_name(const PluginInfo *plugin, Selection path) {
  return words("%s → %s", channel_name(plugin, true, path.input).text,
               channel_name(plugin, false, path.output).text);
}

static Box box_of(const PluginInfo *plugin, Box grid, Selection path) {
  const double w = grid.w / plugin->outputs, h = grid.h / plugin->inputs;
  return (Box){grid.x + w * path.output, grid.y + h * path.input, w, h};
}

static void paint_labels(View *view, Box grid) {
  const PluginInfo *plugin = view->model.sound.plugin;
  const uint32_t every = plugin->outputs > 8 ? plugin->outputs / 4 : 1;
  for (uint32_t channel = 0; channel < plugin->inputs || channel < plugin->outputs;
       channel += every) {
    const Box cell = box_of(plugin, grid, (Selection){channel, channel});
    if (channel < plugin->inputs)
      paint_text(&view->painter, (Box){grid.x - 36, cell.y, 30, cell.h}, FONT_TINY, ALIGN_RIGHT,
                 COLOUR_FAINT, channel_name(plugin, true, channel).text);
    if (channel < plugin->outputs)
      paint_text(&view->painter, box_around(cell.x + cell.w / 2, grid.y - 9, 30, 14), FONT_TINY,
                 ALIGN_CENTRE, COLOUR_FAINT, channel_name(plugin, false, channel).text);
  }
}

/// The space after a cell.
static double gap_of(Box cell) {
  return cell.h > 24 ? 3 : cell.h > 5 ? 1 : 0;
}

static void paint_cell(View *view, Box cell, float level, double loudest) {
  Painter *painter = &view->painter;
  const double gap = gap_of(cell), radius = cell.h > 10 ? gap + 1.5 : 0;
  cell.w -= gap;
  cell.h -= gap;
  paint_box(painter, cell, radius, COLOUR_WELL);
  if (level <= PINFOLD_SILENCE_DB)
    return;
  const double share = clamp(1 + (level - loudest) / RANGE_DB, 0, 1);
  const bool labelled = cell.w > 40 && cell.h > 12;
  paint_box(painter, cell, radius,
            faded(COLOUR_ACCENT, 0.1 + (labelled ? 0.34 : 0.85) * share * share));
  if (labelled)
    paint_text(painter, cell, FONT_TINY, ALIGN_CENTRE, COLOUR_TEXT,
               text_from_quantity(level, "dB").text);
}

static void paint_grid(View *view, Box grid) {
  const PluginInfo *plugin = view->model.sound.plugin;
  double loudest = PINFOLD_SILENCE_DB;
  for (uint32_t cell = 0; cell < plugin->inputs * plugin->outputs; cell++)
    loudest =
        fmax(loudest, level_of(view, (Selection){cell / plugin->outputs, cell % plugin->outputs}));
  for (Selection path = {0, 0}; path.input < plugin->inputs; path.input++)
    for (path.output = 0; path.output < plugin->outputs; path.output++)
      paint_cell(view, box_of(plugin, grid, path), level_of(view, path), loudest);
  paint_labels(view, grid);
}

static void paint_frame(View *view, Box grid, Selection path, Colour colour) {
  const Box cell = box_of(view->model.sound.plugin, grid, path);
  const double gap = gap_of(cell);
  paint_outline(&view->painter, (Box){cell.x - 1, cell.y - 1, cell.w - gap + 2, cell.h - gap + 2},
                gap + 2, colour);
}

static Words summary(const Picture *picture, unsigned layer) {
  const char *layout = pinfold_layout_info(picture->layers[layer].layout)->label;
  return words("%s, %u path%s", layout, picture->paths, picture->paths == 1 ? "" : "s");
}

void paths_paint(View *view, Box box) {
  const PluginInfo *plugin = view->model.sound.plugin;
  const Picture *picture = &view->picture;
  Box heading;
  Box room = panel_paint(view, box, "Paths", &heading);
  chooser_paint(view, &heading, PORT_LAYOUT, "Layout");
  const Box caption = cut_bottom(&room, 22);
  cut_left(&room, 22);
  cut_top(&room, 18);
  const double scale = view->painter.scale;
  const double side = fmin(fmin(room.w / plugin->outputs, room.h / plugin->inputs), 76);
  const double h = side * scale >= 2 ? floor(side * scale) / scale : side;
  const double w = plugin->inputs > plugin->outputs ? fmin(floor(room.w / plugin->outputs), 72) : h;
  Box grid = box_centred(room, w * plugin->outputs, h * plugin->inputs);
  grid.x = paint_snap(&view->painter, fmax(room.x, grid.x - 9));
  grid.y = paint_snap(&view->painter, grid.y);
  paint_grid(view, grid);
  if (!picture->loaded)
    return;
  Words line = summary(picture, view->layer);
  if (view_spot(view, (Spot){"paths", &choosing, 0, grid},
                "Rows are inputs and columns are outputs. Click a path to see it alone.")) {
    const Selection path = cell_at(view, grid);
    const float level = level_of(view, path);
    paint_frame(view, grid, path, COLOUR_FAINT);
    line = words("%s:  %s", path_name(plugin, path).text,
                 level > PINFOLD_SILENCE_DB ? text_from_quantity(level, "dB").text : "no path");
  }
  if (picture->selection.input != PINFOLD_ALL)
    paint_frame(view, grid, picture->selection, COLOUR_HANDLE);
  paint_text(&view->painter, caption, FONT_SMALL, ALIGN_CENTRE, COLOUR_MUTED, line.text);
}
