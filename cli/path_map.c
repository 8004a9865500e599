// SPDX-License-Identifier: ISC
#include "path_map.h"

#include "base/numbers.h"
#include "common/svg.h"
#include "panel.h"

#include <math.h>

enum { LABELS = 22, KEY = 56, TALLEST = 512, WIDEST_SHADE_DB = 6, SHADES = 9, DARK_SHADES = 4 };

static const char *const shades[SHADES] = {"fill='#08306b'", "fill='#0b4a90'", "fill='#1c64ab'",
                                           "fill='#2f7ebc'", "fill='#5ba3d0'", "fill='#82bbdb'",
                                           "fill='#a8cee4'", "fill='#c6dbef'", "fill='#dbe9f6'"};

typedef struct {
  FILE *file;
  const Facts *facts;
  double top, width, height; ///< The last two are a cell's.
  double shade_db;
} Map;

static Map map_of(FILE *file, double top, const Facts *facts) {
  double range_db = 0;
  for (const Path *path = facts->paths; path < facts->paths + facts->path_count; path++)
    range_db = fmax(range_db, facts->whole.peak_gain_db - path->analysis.peak_gain_db);
  return (Map){file,
               facts,
               top + LABELS,
               .width = fmin(72, (double)PANEL_WIDTH / facts->outputs),
               .height = fmin(26, (double)TALLEST / facts->inputs),
               .shade_db = fmin(1 + floor(range_db / SHADES), WIDEST_SHADE_DB)};
}

double path_map_height(const Facts *facts) {
  if (facts->inputs * facts->outputs == 1)
    return 0;
  return LABELS + map_of(NULL, 0, facts).height * facts->inputs + KEY + LABELS;
}

static double left_of(const Map *map, const Path *path) {
  return PANEL_LEFT + map->width * (path->output - map->facts->first_output);
}

static double top_of(const Map *map, const Path *path) {
  return map->top + map->height * (path->input - 1);
}

static size_t shade_of(const Map *map, const Path *path) {
  const double below = map->facts->whole.peak_gain_db - path->analysis.peak_gain_db;
  return (size_t)fmin(fmax(below / map->shade_db, 0), SHADES - 1);
}

/// Labels every channel that there is room for, or else every second, fourth and so on.
static void draw_labels(const Map *map) {
  const Facts *facts = map->facts;
  const uint32_t across = power_of_two_from((uint32_t)ceil(48 / map->width));
  const uint32_t down = power_of_two_from((uint32_t)ceil(15 / map->height));
  for (uint32_t o = 0; o < facts->outputs; o += across)
    svg_text(map->file, PANEL_LEFT + map->width * (o + 0.5), map->top - 6, "text-anchor='middle'",
             "out %u", facts->first_output + o);
  for (uint32_t i = 0; i < facts->inputs; i += down)
    svg_text(map->file, PANEL_LEFT - 7, map->top + map->height * (i + 0.5) + 4, "text-anchor='end'",
             "in %u", i + 1);
}

static void draw_cells(const Map *map) {
  const Path *const paths = map->facts->paths, *const end = paths + map->facts->path_count;
  const double gap = fmin(map->width, map->height) >= 8 ? 0.5 : 0;
  for (size_t shade = 0; shade < SHADES; shade++) {
    svg_begin_bars(map->file, shades[shade]);
    for (const Path *path = paths; path < end; path++)
      if (shade_of(map, path) == shade)
        svg_bar(map->file, left_of(map, path) + gap, top_of(map, path) + gap, map->width - 2 * gap,
                top_of(map, path) + map->height - gap);
    svg_end_points(map->file);
  }
  for (const Path *path = paths; path < end && map->width >= 44 && map->height >= 15; path++)
    svg_text(map->file, left_of(map, path) + map->width / 2,
             top_of(map, path) + map->height / 2 + 4,
             shade_of(map, path) < DARK_SHADES ? "text-anchor='middle' fill='#fff'"
                                               : "text-anchor='middle' fill='#111'",
             "%+.1f", path->analysis.peak_gain_db);
  const Path *chosen = &map->facts->chosen;
  if (chosen->input)
    svg_rectangle(map->file, left_of(map, chosen), top_of(map, chosen), map->width, map->height,
                  "fill='none' stroke='#d55e00' stroke-width='3'");
}

static void draw_key(const Map *map) {
  enum { WIDTH = 48, HEIGHT = 10 };
  const double top = map->top + map->height * map->facts->inputs + 14;
  for (size_t shade = 0; shade < SHADES; shade++) {
    const double left = PANEL_LEFT + (double)shade * WIDTH;
    svg_rectangle(map->file, left, top, WIDTH, HEIGHT, shades[shade]);
    svg_text(map->file, left, top + HEIGHT + 14, "text-anchor='middle'", "%+.1f",
             map->facts->whole.peak_gain_db - (double)shade * map->shade_db);
  }
}

void path_map_draw(FILE *file, double top, const Facts *facts) {
  const Map map = map_of(file, top, facts);
  svg_text(file, PANEL_LEFT, top - 9, HEADING(14), "Paths: the peak gain of each, in dB");
  svg_rectangle(file, PANEL_LEFT, map.top, map.width * facts->outputs, map.height * facts->inputs,
                "fill='#fff' stroke='#bbb'");
  draw_labels(&map);
  draw_cells(&map);
  draw_key(&map);
}
