// SPDX-License-Identifier: ISC
// Each source in each set is a point, whose id is its index in the bank's `sources`. Its
// coordinates are a direction as heard, or else what varies of the listener.
#include "ir/motion/chooser.h"

#include "base/numbers.h"
#include "ir/motion/mix.h"
#include "ir/motion/span.h"

#include <stdlib.h>
#include <string.h>

/// A turn by one radian counts as a step of this many metres, which is how far the ears move.
#define HEAD_RADIUS 0.1

/// Nearer points are one.
#define SAME_POINT (0.02 * DEGREE)

/// The points that one input chooses among.
typedef struct {
  Tree tree;
  Span directions, positions;
  Vector bearing; ///< Of its source from the first listener; zero if the files do not say.
} Group;

struct Chooser {
  const Bank *bank;
  bool directed;
  bool by_direction; ///< The points are directions as heard.
  Variation varies;
  Point *points;
  uint32_t group_count;
  Group groups[PINFOLD_MAX_CHANNELS];
};

static bool listener_varies(Variation varies) {
  return varies.turns || varies.rolls || varies.walks;
}

/// The places that the emitters stood at, each for several sets.
typedef struct {
  uint32_t count;
  uint32_t firsts[PINFOLD_MAX_CHANNELS]; ///< The first set of each.
} Stands;

/// `stands->count` if the set has none of them.
static uint32_t stand_of(const Bank *bank, const Stands *stands, uint32_t set) {
  for (uint32_t s = 0; s < stands->count; s++) {
    uint32_t e = 0;
    while (e < bank->emitters &&
           vector_distance(bank_source(bank, set, e), bank_source(bank, stands->firsts[s], e)) <
               10 * SAME_PLACE)
      e++;
    if (e == bank->emitters)
      return s;
  }
  return stands->count;
}

/// Sources that move with the listener count as standing at one place.
static Stands find_stands(const Bank *bank) {
  const uint32_t most = MIN(bank->sets / 2, PINFOLD_MAX_CHANNELS / bank->emitters);
  Stands stands = {.count = 1};
  for (uint32_t set = 1; set < bank->sets; set++) {
    if (stand_of(bank, &stands, set) < stands.count)
      continue;
    if (stands.count >= most)
      return (Stands){.count = 1};
    stands.firsts[stands.count++] = set;
  }
  return stands;
}

uint32_t chooser_count_sources(const Bank *bank) {
  const Variation varies = bank_variation(bank);
  const bool surrounds = bank->inputs != INPUTS_BY_GEOMETRY ||
                         (bank->emitters == 1 && varies.shifts) ||
                         bank->emitters > PINFOLD_MAX_CHANNELS;
  if (surrounds && !listener_varies(varies))
    return 0;
  return MIN(find_stands(bank).count * bank->emitters, PINFOLD_MAX_CHANNELS);
}

/// Whether the head's centre only wanders, as it does when a person turns, and is on no grid.
static bool only_sways(const Bank *bank) {
  uint32_t returns = 0;
  for (uint32_t set = 1; set < bank->sets; set++) {
    const double away = vector_distance(bank->listeners[set].position, bank->listeners->position);
    if (away > 2 * HEAD_RADIUS)
      return false;
    returns += away < 1e-6;
  }
  return !returns;
}

static double *put(double *at, Vector vector) {
  at[0] = vector.x;
  at[1] = vector.y;
  at[2] = vector.z;
  return at + 3;
}

/// Gives the number of coordinates.
static uint32_t locate(const Chooser *chooser, const Group *group, const Listener *listener,
                       double *coordinates) {
  double *at = coordinates;
  if (chooser->varies.turns || chooser->varies.rolls)
    at = put(at, listener->head.front);
  if (chooser->varies.rolls)
    at = put(at, listener->head.left);
  if (chooser->varies.walks)
    at =
        put(at, vector_times(span_project(&group->positions, listener->position), 1 / HEAD_RADIUS));
  return (uint32_t)(at - coordinates);
}

static Vector heard_at(const Bank *bank, uint32_t id) {
  return bank_heard(bank, id / bank->emitters, id % bank->emitters);
}

/// Of sources in one direction, the farthest is most like a loudspeaker.
static bool is_farther(const Chooser *chooser, uint32_t id, uint32_t than) {
  return chooser->by_direction && vector_length(heard_at(chooser->bank, id)) >
                                      1.01 * vector_length(heard_at(chooser->bank, than));
}

typedef struct {
  const Chooser *chooser;
  const Point *points, *best;
  enum { UNSEEN, DROPPED, KEPT } * fates;
} Twins;

static void note_twin(void *context, const Point *point) {
  Twins *twins = context;
  if (twins->fates[point - twins->points] != UNSEEN)
    return;
  twins->fates[point - twins->points] = DROPPED;
  const uint32_t best = twins->best->id;
  if (is_farther(twins->chooser, point->id, best) ||
      (point->id < best && !is_farther(twins->chooser, best, point->id)))
    twins->best = point;
}

/// Builds the tree with one point for each place.
static bool plant(const Chooser *chooser, Tree *tree, Point *points, uint32_t count,
                  uint32_t dimensions) {
  Twins twins = {chooser, points, NULL, calloc(count, sizeof *twins.fates)};
  const bool built = twins.fates && tree_build(tree, points, count, dimensions);
  for (uint32_t i = 0; built && i < count; i++) {
    if (twins.fates[i] != UNSEEN)
      continue;
    twins.best = &points[i];
    tree_visit(tree, points[i].at, SAME_POINT, note_twin, &twins);
    twins.fates[twins.best - points] = KEPT;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; built && i < count; i++)
    if (twins.fates[i] == KEPT)
      points[kept++] = points[i];
  free(twins.fates);
  if (!built || kept == count)
    return built;
  tree_free(tree);
  return tree_build(tree, points, kept, dimensions);
}

/// `points` have their ids, and `vectors` is room for as many.
static bool fill_group(const Chooser *chooser, Group *group, Point *points, uint32_t count,
                       Vector *vectors) {
  const Bank *bank = chooser->bank;
  const uint32_t first = points[0].id;
  group->bearing =
      vector_unit(vector_add(bank->sources[first], -1, bank->listeners->position), (Vector){0});
  for (uint32_t i = 0; i < count; i++)
    vectors[i] = bank->listeners[points[i].id / bank->emitters].position;
  group->positions = span_of(vectors, count, 0.03);
  uint32_t kept = 0, dimensions = 3;
  for (uint32_t i = 0; i < count; i++) {
    const Listener *listener = &bank->listeners[points[i].id / bank->emitters];
    points[kept].id = points[i].id;
    if (chooser->by_direction) {
      vectors[kept] = vector_unit(heard_at(bank, points[i].id), (Vector){0});
      put(points[kept].at, vectors[kept]);
    } else {
      vectors[kept] = listener->head.front;
      dimensions = locate(chooser, group, listener, points[kept].at);
    }
    kept += vector_length(vectors[kept]) > 0;
  }
  if (!kept) { // No source has a direction, so the first stands in for all.
    vectors[0] = UNTURNED.front;
    points[kept++] = (Point){.at = {1}, .id = first};
  }
  group->directions = span_of(vectors, kept, 0.5 * DEGREE);
  return plant(chooser, &group->tree, points, kept, dimensions);
}

static bool fill_groups(Chooser *chooser, uint32_t *stand_of_set, Vector *vectors) {
  const Bank *bank = chooser->bank;
  const Stands stands = chooser->by_direction ? (Stands){.count = 1} : find_stands(bank);
  for (uint32_t set = 0; stands.count > 1 && set < bank->sets; set++)
    stand_of_set[set] = stand_of(bank, &stands, set);
  const bool pooled = chooser->by_direction && bank->inputs != INPUTS_FILES;
  const uint32_t each = pooled ? bank->emitters : 1;
  chooser->group_count = MIN(stands.count * bank->emitters / each, PINFOLD_MAX_CHANNELS);
  Point *points = chooser->points;
  for (uint32_t g = 0; g < chooser->group_count; g++) {
    uint32_t count = 0;
    for (uint32_t set = 0; set < bank->sets; set++)
      for (uint32_t e = 0; e < each && stand_of_set[set] == g / bank->emitters; e++)
        points[count++].id = set * bank->emitters + g % bank->emitters + e;
    if (!fill_group(chooser, &chooser->groups[g], points, count, vectors))
      return false;
    points += count;
  }
  return true;
}

Chooser *chooser_new(const Bank *bank, bool directed) {
  Chooser *chooser = calloc(1, sizeof *chooser);
  if (!chooser)
    return NULL;
  const size_t count = (size_t)bank->sets * bank->emitters;
  chooser->bank = bank;
  chooser->directed = directed;
  chooser->varies = bank_variation(bank);
  chooser->varies.walks &= !(chooser->varies.turns && only_sways(bank));
  chooser->by_direction = directed && !listener_varies(chooser->varies);
  chooser->points = calloc(count, sizeof *chooser->points);
  uint32_t *stand_of_set = calloc(bank->sets, sizeof *stand_of_set);
  Vector *vectors = calloc(count, sizeof *vectors);
  const bool filled =
      chooser->points && stand_of_set && vectors && fill_groups(chooser, stand_of_set, vectors);
  free(vectors);
  free(stand_of_set);
  if (filled)
    return chooser;
  chooser_free(chooser);
  return NULL;
}

void chooser_free(Chooser *chooser) {
  if (!chooser)
    return;
  for (uint32_t g = 0; g < chooser->group_count; g++)
    tree_free(&chooser->groups[g].tree);
  free(chooser->points);
  free(chooser);
}

/// The first points of the file among those that are about as near as the nearest.
typedef struct {
  uint32_t count, ids[32];
} Rivals;

static void note_rival(void *context, const Point *point) {
  Rivals *rivals = context;
  uint32_t at = rivals->count;
  rivals->count = MIN(at + 1, COUNT_OF(rivals->ids) - 1);
  for (; at && rivals->ids[at - 1] > point->id; at--)
    rivals->ids[at] = rivals->ids[at - 1];
  rivals->ids[at] = point->id;
}

/// Of points that are equally near, the first. On the horizon, an earlier direction gives way only
/// to one that is nearer by a tenth of a degree, or else farther away: stored sessions depend on
/// that.
static uint32_t find_nearest(const Chooser *chooser, const Tree *tree, const double *place) {
  const bool on_horizon = chooser->by_direction && place[2] == 0;
  double distance;
  const Point *nearest = tree_nearest(tree, place, &distance);
  Rivals rivals = {0};
  tree_visit(tree, place, on_horizon ? distance + 0.5 * DEGREE : hypot(distance, 1e-5), note_rival,
             &rivals);
  rivals.ids[rivals.count++] = nearest->id;
  uint32_t best = rivals.ids[0];
  double best_angle = 360;
  for (uint32_t i = 0; on_horizon && rivals.count > 2 && i < rivals.count; i++) {
    const uint32_t id = rivals.ids[i];
    const double angle =
        vector_angle(heard_at(chooser->bank, id), (Vector){place[0], place[1], place[2]});
    if (angle < best_angle - 0.1 || (angle < best_angle + 0.1 && is_farther(chooser, id, best))) {
      best = id;
      best_angle = angle;
    }
  }
  return best;
}

/// Between two directions the weights follow the angle, and not the chord.
static void follow_arc(Mix *mix) {
  const double *a = mix->points[0]->at, *b = mix->points[1]->at;
  const double half =
      DEGREE / 2 * vector_angle((Vector){a[0], a[1], a[2]}, (Vector){b[0], b[1], b[2]});
  const double sine = (mix->weights[0] - mix->weights[1]) * sin(half);
  mix->weights[0] = 0.5 + asin(fmin(fmax(sine, -1), 1)) / (2 * half);
  mix->weights[1] = 1 - mix->weights[0];
}

/// Keeps the heaviest, and none that is under -80 dB.
static void take_mix(const Bank *bank, Mix *mix, Choice *choice) {
  double sum = 0;
  for (choice->count = 0; choice->count < MAX_MIXED_SETS; choice->count++) {
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < mix->count; i++)
      heaviest = mix->weights[i] > mix->weights[heaviest] ? i : heaviest;
    if (choice->count && !(mix->weights[heaviest] > 1e-4))
      break;
    const uint32_t id = mix->points[heaviest]->id;
    choice->parts[choice->count] =
        (Part){id / bank->emitters, id % bank->emitters, (float)mix->weights[heaviest]};
    sum += mix->weights[heaviest];
    mix->weights[heaviest] = 0;
  }
  for (uint32_t i = 0; i < choice->count; i++)
    choice->parts[i].weight = (float)(choice->parts[i].weight / sum);
}

static void pick_at(const Chooser *chooser, const Tree *tree, const double *place, bool linear,
                    Choice *choice) {
  const Bank *bank = chooser->bank;
  if (!linear) {
    const uint32_t id = find_nearest(chooser, tree, place);
    choice->count = 1;
    choice->parts[0] = (Part){id / bank->emitters, id % bank->emitters, 1};
    return;
  }
  Mix mix;
  mix_find(tree, place, &mix);
  if (mix.count == 2 && !chooser->varies.walks && !chooser->varies.rolls)
    follow_arc(&mix);
  take_mix(bank, &mix, choice);
}

/// How badly a source stands in for `direction`. A turn of the head can mend its azimuth, but not
/// its elevation.
static double misfit(const Chooser *chooser, Vector bearing, Vector direction) {
  if (!chooser->varies.turns)
    return -vector_dot(bearing, direction);
  return fabs(remainder(vector_azimuth(bearing) - vector_azimuth(direction), 360)) +
         4 * fabs(vector_elevation(bearing) - vector_elevation(direction));
}

static const Group *group_towards(const Chooser *chooser, Vector direction) {
  const Group *best = chooser->groups;
  double least = INFINITY;
  for (const Group *group = best; group < chooser->groups + chooser->group_count; group++) {
    const double own = misfit(chooser, group->bearing, direction);
    if (own < least - 1e-9) {
      best = group;
      least = own;
    }
  }
  return best;
}

/// A source that stands beside `direction` seems to be there if the head turns by the difference.
static void pick_listener(const Chooser *chooser, const PinfoldMotion *motion, uint32_t input,
                          Vector direction, Choice *choice) {
  const Listener *first = chooser->bank->listeners;
  const Group *group = &chooser->groups[input % chooser->group_count];
  double yaw = motion->pose.yaw;
  if (chooser->directed && chooser->varies.turns) {
    group = group_towards(chooser, direction);
    yaw += vector_azimuth(group->bearing) - vector_azimuth(direction);
  } else if (chooser->directed) {
    group = group_towards(chooser, axes_outward(&first->head, direction));
  }
  const PinfoldPosition *at = &motion->position;
  Listener wanted = {motion->has_position ? (Vector){at->x, at->y, at->z} : first->position,
                     axes_of_pose(yaw, motion->pose.pitch, motion->pose.roll)};
  if (!chooser->varies.rolls)
    wanted.head.front = span_direction(&group->directions, wanted.head.front);
  double place[MAX_DIMENSIONS];
  locate(chooser, group, &wanted, place);
  pick_at(chooser, &group->tree, place, motion->interpolation, choice);
}

static void measure_miss(const Chooser *chooser, const PinfoldMotion *motion, Choice *choice) {
  Vector direction = {0}, position = {0};
  for (const Part *part = choice->parts; part < choice->parts + choice->count; part++) {
    const Listener *listener = &chooser->bank->listeners[part->set];
    const Vector own = chooser->directed ? bank_heard(chooser->bank, part->set, part->emitter)
                                         : listener->head.front;
    direction = vector_add(direction, part->weight, vector_unit(own, UNTURNED.front));
    position = vector_add(position, part->weight, listener->position);
  }
  const PinfoldPosition *at = &motion->position;
  if (chooser->directed || chooser->varies.turns)
    choice->degrees_off = vector_angle(vector_unit(direction, choice->aim), choice->aim);
  if (motion->has_position && chooser->varies.walks)
    choice->metres_off = vector_distance(position, (Vector){at->x, at->y, at->z});
}

void chooser_pick(const Chooser *chooser, const PinfoldMotion *motion, uint32_t input,
                  Choice *choice) {
  const PinfoldDirection *angles = &motion->directions[input];
  const Vector direction = vector_towards(angles->azimuth, angles->elevation);
  const Axes head = axes_of_pose(motion->pose.yaw, motion->pose.pitch, motion->pose.roll);
  *choice = (Choice){.aim = chooser->directed ? axes_inward(&head, direction) : head.front};
  if (chooser->by_direction) {
    const Group *group = &chooser->groups[input % chooser->group_count];
    const bool linear = motion->interpolation == PINFOLD_INTERPOLATE_LINEAR;
    double place[MAX_DIMENSIONS];
    put(place, linear ? span_direction(&group->directions, choice->aim) : choice->aim);
    pick_at(chooser, &group->tree, place, linear, choice);
  } else {
    pick_listener(chooser, motion, input, direction, choice);
  }
  if (motion->set) {
    choice->count = 1;
    choice->parts[0] = (Part){motion->set - 1, choice->parts[0].emitter, 1};
  } else {
    measure_miss(chooser, motion, choice);
  }
}
