// SPDX-License-Identifier: ISC
// The weights w, of points p counted from the place, make this least:
//
//   |sum of w p|^2 + LOCALITY * sum of w (|p|^2 + handicap)
//
// The first term puts the mix at the place. Of the mixes that are there, the second takes the one
// with the nearest corners, which is Delaunay's. Wolfe's method finds it: add the point that helps
// most, solve for the weights, drop those that turn negative, and repeat.
#include "ir/motion/mix.h"

#include "base/numbers.h"

#include <math.h>

#define LOCALITY 1e-4

enum { MOST_CORNERS = MAX_DIMENSIONS + 2, MOST_STEPS = 64 };

static double dot(const double *a, const double *b, uint32_t dimensions) {
  double sum = 0;
  for (uint32_t d = 0; d < dimensions; d++)
    sum += a[d] * b[d];
  return sum;
}

/// The best weights that add up to 1, whatever their signs. Corners that depend on each other, as
/// four in a plane do, give huge ones, which still show the way to go.
static void solve(const Mix *mix, const double *place, uint32_t dimensions, double locality,
                  double *weights) {
  const uint32_t count = mix->count;
  const Point *base = mix->points[0];
  double edges[MOST_CORNERS][MAX_DIMENSIONS], rows[MOST_CORNERS][MOST_CORNERS];
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t d = 0; d < dimensions; d++)
      edges[i][d] = mix->points[i]->at[d] - (i ? base->at[d] : place[d]);
  for (uint32_t i = 1; i < count; i++) {
    for (uint32_t j = 0; j < count; j++)
      rows[i][j] = dot(edges[i], edges[j], dimensions);
    const double dearer = rows[i][i] + 2 * rows[i][0] + mix->points[i]->handicap - base->handicap;
    weights[i] = -rows[i][0] - locality / 2 * dearer;
  }
  for (uint32_t i = 1; i < count; i++) {
    rows[i][i] = fmax(rows[i][i], 1e-18 * dot(edges[i], edges[i], dimensions));
    for (uint32_t j = i + 1; j < count; j++) {
      const double factor = rows[j][i] / rows[i][i];
      for (uint32_t k = i + 1; k < count; k++)
        rows[j][k] -= factor * rows[i][k];
      weights[j] -= factor * weights[i];
    }
  }
  weights[0] = 1;
  for (uint32_t i = count; i-- > 1;) {
    for (uint32_t j = i + 1; j < count; j++)
      weights[i] -= rows[i][j] * weights[j];
    weights[i] /= rows[i][i];
    weights[0] -= weights[i];
  }
}

/// Moves the weights towards the best, and drops each corner whose weight reaches 0 on the way.
static void settle(Mix *mix, const double *place, uint32_t dimensions, double locality) {
  for (;;) {
    double best[MOST_CORNERS] = {0}, share = 1;
    solve(mix, place, dimensions, locality, best);
    uint32_t dropped = mix->count;
    for (uint32_t i = 0; i < mix->count; i++) {
      const double reach = best[i] < 0 ? mix->weights[i] / (mix->weights[i] - best[i]) : 1;
      if (reach < share) {
        share = reach;
        dropped = i;
      }
    }
    if (!isfinite(best[0]))
      return;
    for (uint32_t i = 0; i < mix->count; i++)
      mix->weights[i] = fmax(mix->weights[i] + share * (best[i] - mix->weights[i]), 0);
    if (dropped == mix->count)
      return;
    mix->count--;
    mix->points[dropped] = mix->points[mix->count];
    mix->weights[dropped] = mix->weights[mix->count];
  }
}

static bool holds(const Mix *mix, const Point *point) {
  for (uint32_t i = 0; i < mix->count; i++)
    if (mix->points[i] == point)
      return true;
  return false;
}

/// Adds the point that would help most. False if none would.
static bool improve(Mix *mix, const Tree *tree, const double *place, double locality) {
  double pull[MAX_DIMENSIONS] = {0}, cost;
  for (uint32_t i = 0; i < mix->count; i++)
    for (uint32_t d = 0; d < tree->dimensions; d++)
      pull[d] += mix->weights[i] * (mix->points[i]->at[d] - place[d]) / locality;
  const Point *point = tree_cheapest(tree, place, pull, &cost);
  if (holds(mix, point) || mix->count == MOST_CORNERS)
    return false;
  mix->points[mix->count] = point;
  mix->weights[mix->count++] = 0;
  settle(mix, place, tree->dimensions, locality);
  return holds(mix, point);
}

void mix_find(const Tree *tree, const double *place, Mix *mix) {
  // A strong locality first keeps the search among the neighbours.
  static const double localities[] = {0.25, LOCALITY};
  double distance;
  *mix = (Mix){1, {tree_nearest(tree, place, &distance)}, {1}};
  for (size_t i = 0; i < COUNT_OF(localities); i++) {
    settle(mix, place, tree->dimensions, localities[i]);
    for (int step = 0; step < MOST_STEPS && improve(mix, tree, place, localities[i]);)
      step++;
  }
  settle(mix, place, tree->dimensions, 0);
}
