// SPDX-License-Identifier: ISC
#include "head_map.h"

#include "common/port_settings.h"

#include "ir/motion/space.h"
#include "paths.h"
#include "taper.h"
#include "widgets.h"

enum { SOURCE_RADIUS = 10, MARGIN = 34 };

/// Of the horizon's radius: the head's own, and that of the zenith's ring around it.
#define HEAD_SIZE 0.2
#define ZENITH 0.34

typedef struct {
  double x, y;
} Point;

static Point point_at(Box map, double azimuth, double radius) {
  return (Point){map.x + map.w / 2 - radius * sin(azimuth * DEGREE),
                 map.y + map.h / 2 - radius * cos(azimuth * DEGREE)};
}

static double radius_of(Box map, double elevation) {
  return map.w / 2 * (1 - (1 - ZENITH) * fabs(elevation) / 90);
}

static Point point_of(Box map, PinfoldDirection direction) {
  return point_at(map, direction.azimuth, radius_of(map, direction.elevation));
}

static double azimuth_at(Box map, double x, double y) {
  return atan2(map.x + map.w / 2 - x, map.y + map.h / 2 - y) / DEGREE;
}

static float rounded(double degrees, const Event *event) {
  return (float)(event_is_fine(event) ? round(10 * degrees) / 10 : round(degrees)) + 0.0F;
}

static void grasp_head(View *view, const Spot *spot, const Event *event) {
  (void)spot, (void)event;
  view->held_x = view->model.values[PORT_YAW];
  model_touch(&view->model, PORT_YAW, true);
}

/// The knob turns by as much as the pointer goes round, since a tracker may add to it.
static void turn_head(View *view, const Spot *spot, const Event *event, double right, double down) {
  (void)spot;
  const double turn = azimuth_at(view->map, event->x, event->y) -
                      azimuth_at(view->map, event->x - right, event->y - down);
  view->held_x = remainder(view->held_x + remainder(turn, 360) * event_gearing(event), 360);
  model_move(&view->model, PORT_YAW, rounded(view->held_x, event));
}

static void release_head(View *view, const Spot *spot) {
  (void)spot;
  model_touch(&view->model, PORT_YAW, false);
}

static void step(Model *model, PortId id, const Event *event) {
  model_set(model, id, control_step(id, model->values[id], event->steps, event_is_fine(event)));
}

static void nod(View *view, const Spot *spot, const Event *event) {
  (void)spot;
  step(&view->model, PORT_PITCH, event);
}

static void straighten(View *view, const Spot *spot) {
  (void)spot;
  for (PortId id = PORT_YAW; id <= PORT_ROLL; id++)
    model_set(&view->model, id, 0);
}

static void choose(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view->source = (unsigned)spot->id;
}

static void touch_source(View *view, bool held) {
  model_touch(&view->model, PORT_OF_AZIMUTH(view->source), held);
  model_touch(&view->model, PORT_OF_ELEVATION(view->source), held);
}

static void grasp_source(View *view, const Spot *spot, const Event *event) {
  choose(view, spot, event);
  view->held_x = spot->box.x + spot->box.w / 2;
  view->held_y = spot->box.y + spot->box.h / 2;
  touch_source(view, true);
}

/// It stays on its side of the horizon, and on the horizon if it is near, as a hand is unsteady.
static void move_source(View *view, const Spot *spot, const Event *event, double right,
                        double down) {
  (void)spot;
  const Box map = view->map;
  const PortId height = PORT_OF_ELEVATION(view->source);
  const double x = view->held_x += right * event_gearing(event);
  const double y = view->held_y += down * event_gearing(event);
  const double inward = map.w / 2 - hypot(x - map.x - map.w / 2, y - map.y - map.h / 2);
  const double elevation = inward < SOURCE_RADIUS / 2.0 && !event_is_fine(event)
                               ? 0
                               : 90 * clamp(inward / (map.w / 2) / (1 - ZENITH), 0, 1);
  model_move(&view->model, PORT_OF_AZIMUTH(view->source), rounded(azimuth_at(map, x, y), event));
  model_move(&view->model, height, rounded(copysign(elevation, view->model.values[height]), event));
}

static void release_source(View *view, const Spot *spot) {
  (void)spot;
  touch_source(view, false);
}

static void raise_source(View *view, const Spot *spot, const Event *event) {
  choose(view, spot, event);
  step(&view->model, PORT_OF_ELEVATION(view->source), event);
}

static void put_back(View *view, const Spot *spot) {
  for (PortId id = PORT_OF_AZIMUTH(spot->id); id <= PORT_OF_ELEVATION(spot->id); id++)
    model_set(&view->model, id, port_info(id).initial);
}

static const Gesture turning_head = {
    POINTER_HAND,      .pointer_only = true,    .press = grasp_head, .double_click = straighten,
    .drag = turn_head, .release = release_head, .wheel = nod};
static const Gesture moving = {
    POINTER_HAND,        .pointer_only = true,      .press = grasp_source, .double_click = put_back,
    .drag = move_source, .release = release_source, .wheel = raise_source};
static const Gesture choosing = {POINTER_HAND, .pointer_only = true, .press = choose};

static void paint_ring(Painter *painter, Point at, double radius, double width, Colour colour) {
  cairo_new_path(painter->cr);
  cairo_arc(painter->cr, at.x, at.y, radius, 0, 2 * M_PI);
  paint_stroke(painter, width, colour);
}

static void paint_ray(Painter *painter, Point from, Point to, double width, Colour colour) {
  cairo_new_path(painter->cr);
  cairo_move_to(painter->cr, from.x, from.y);
  cairo_line_to(painter->cr, to.x, to.y);
  paint_stroke(painter, width, colour);
}

static void paint_room(Painter *painter, Box map) {
  const Point middle = point_at(map, 0, 0);
  paint_dot(painter, middle.x, middle.y, map.w / 2, faded(COLOUR_WELL, 0.55));
  for (int elevation = 0; elevation <= 90; elevation += 30)
    paint_ring(painter, middle, radius_of(map, elevation), 1,
               elevation ? COLOUR_RULE : COLOUR_GHOST);
  for (int azimuth = 0; azimuth < 360; azimuth += 30)
    paint_ray(painter, point_at(map, azimuth, radius_of(map, 90)),
              point_at(map, azimuth, map.w / 2), 1, COLOUR_RULE);
}

static void paint_head(View *view, Box map) {
  Painter *painter = &view->painter;
  const PinfoldPose pose = view->model.sound.motion.pose;
  const double size = HEAD_SIZE * map.w / 2;
  const Point middle = point_at(map, 0, 0);
  const bool hot = view_spot(
      view, (Spot){"head", &turning_head, 0, box_around(middle.x, middle.y, 3 * size, 3 * size)},
      "Drag it round. The wheel nods it, and a double click sets it straight.");
  const Colour skin = hot ? COLOUR_TEXT : COLOUR_MUTED;
  paint_ray(painter, middle, point_of(map, (PinfoldDirection){pose.yaw, pose.pitch}), 1,
            faded(skin, 0.5));
  for (int side = -1; side <= 1; side += 2) { // The ear that is higher is larger.
    const Point ear = point_at(map, pose.yaw + side * 90.0, size);
    paint_dot(painter, ear.x, ear.y, size * (0.24 + 0.14 * side * sin(pose.roll * DEGREE)), skin);
  }
  const Point nose[] = {point_at(map, pose.yaw - 20, 0.9 * size),
                        point_at(map, pose.yaw, 1.36 * size),
                        point_at(map, pose.yaw + 20, 0.9 * size)};
  cairo_new_path(painter->cr);
  for (size_t i = 0; i < 3; i++)
    cairo_line_to(painter->cr, nose[i].x, nose[i].y);
  paint_colour(painter, skin);
  cairo_fill(painter->cr);
  paint_dot(painter, middle.x, middle.y, size, skin);
  paint_dot(painter, middle.x, middle.y, size - 1.5, hot ? COLOUR_LIT : COLOUR_RAISED);
  paint_text(painter, box_around(middle.x, middle.y, 60, 14), FONT_SMALL, ALIGN_CENTRE, COLOUR_TEXT,
             control_text(PORT_YAW, roundf(pose.yaw)).text);
}

/// A tick beside its source for each measurement, and for the chosen source's a ray as well.
static void paint_measurements(View *view, Box map, bool chosen) {
  const Measured *found = &view->measurements.found;
  for (const Measurement *set = found->at; set < found->at + found->count; set++) {
    if ((set->input == view->source) != chosen)
      continue;
    const Colour colour = faded(COLOUR_ACCENT, (chosen ? 1 : 0.6) * (0.35 + 0.65 * set->weight));
    const Point at = point_of(map, set->direction);
    const double azimuth = set->direction.azimuth,
                 outside = radius_of(map, set->direction.elevation) + SOURCE_RADIUS;
    paint_ray(&view->painter, point_at(map, azimuth, outside + 4),
              point_at(map, azimuth, outside + 9), chosen ? 3 : 2, colour);
    if (chosen)
      paint_ray(&view->painter, point_at(map, 0, 0), at, 1, colour);
  }
}

static void paint_source(View *view, Box map, const PinfoldDirection *directions, unsigned source) {
  Painter *painter = &view->painter;
  const PluginInfo *plugin = view->model.sound.plugin;
  const bool moves = plugin_has_port(plugin, PORT_OF_AZIMUTH(source)),
             chosen = source == view->source;
  const PinfoldDirection direction = directions[source];
  double radius = radius_of(map, direction.elevation);
  for (unsigned other = 0; other < source; other++) // The LFE starts where the centre is.
    if (directions[other].azimuth == direction.azimuth && directions[other].elevation == 0 &&
        direction.elevation == 0)
      radius = map.w / 2 + 2 * SOURCE_RADIUS + 3;
  const Point at = point_at(map, direction.azimuth, radius);
  const Box box = box_around(at.x, at.y, 2 * SOURCE_RADIUS + 2, 2 * SOURCE_RADIUS + 2);
  const bool hot =
      view_spot(view, (Spot){"source", moves ? &moving : &choosing, (int)source, box},
                moves ? "Drag it, inwards for height. The wheel raises and lowers it, and a double "
                        "click puts it back."
                      : "These loudspeakers stand still; those of Pinfold Binaural move.");
  const Colour colour = hot                       ? COLOUR_TEXT
                        : direction.elevation < 0 ? layer_colour(1)
                        : moves                   ? COLOUR_HANDLE
                                                  : COLOUR_MUTED;
  paint_dot(painter, at.x, at.y, SOURCE_RADIUS + 0.5, colour);
  if (!chosen)
    paint_dot(painter, at.x, at.y, SOURCE_RADIUS - 0.75, COLOUR_PANEL);
  paint_text(painter, box, FONT_TINY, ALIGN_CENTRE, chosen ? COLOUR_WELL : colour,
             channel_name(plugin, true, source).text);
}

void head_map_paint(View *view, Box box) {
  const PluginInfo *plugin = view->model.sound.plugin;
  const Box map = view->map = box_inset(box, MARGIN, MARGIN);
  PinfoldDirection directions[PLUGIN_SOURCES];
  port_directions(plugin, view->model.values, directions);
  const Measured *found = &view->measurements.found;
  const bool of_room =
      found->count && found->of_room && !plugin_has_port(plugin, PORT_FIRST_SOURCE);
  bool measured[PLUGIN_SOURCES] = {0};
  for (size_t i = found->count; of_room && i-- > 0;) {
    directions[found->at[i].input] = found->at[i].direction;
    measured[found->at[i].input] = true;
  }
  paint_room(&view->painter, map);
  paint_measurements(view, map, false);
  paint_measurements(view, map, true);
  paint_head(view, map);
  for (unsigned i = 1; i <= plugin->inputs; i++) // The chosen one lies on top.
    if (!of_room || measured[(view->source + i) % plugin->inputs])
      paint_source(view, map, directions, (view->source + i) % plugin->inputs);
}
