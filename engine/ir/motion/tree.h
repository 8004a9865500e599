// SPDX-License-Identifier: ISC
// A k-d tree: finds near points in a time that grows with the logarithm of their number.
#ifndef PINFOLD_IR_MOTION_TREE_H
#define PINFOLD_IR_MOTION_TREE_H

#include <stdbool.h>
#include <stdint.h>

/// A position, a view, and the axis of the ears.
#define MAX_DIMENSIONS 9u

typedef struct {
  double at[MAX_DIMENSIONS];
  double handicap; ///< Tiny, and different for each, so that no two mixes are equally good.
  uint32_t id;
} Point;

typedef struct {
  double low[MAX_DIMENSIONS], high[MAX_DIMENSIONS];
} Box;

typedef struct {
  Point *points; ///< The caller's.
  uint32_t count, dimensions;
  Box *boxes; ///< The root is the first, and the children of n are 2n + 1 and 2n + 2.
} Tree;

/// Reorders at least one point, and sets their handicaps. False for want of memory. [not audio]
bool tree_build(Tree *tree, Point *points, uint32_t count, uint32_t dimensions);

/// [not audio]
void tree_free(Tree *tree);

/// The nearest point to `place`. [any thread]
const Point *tree_nearest(const Tree *tree, const double *place, double *distance);

/// The point p for which the handicap + |p - place|^2 + 2 pull.(p - place) is least. [any thread]
const Point *tree_cheapest(const Tree *tree, const double *place, const double *pull, double *cost);

typedef void PointVisitor(void *context, const Point *point);

/// Visits each point that is nearer than `distance` to `place`. [any thread]
void tree_visit(const Tree *tree, const double *place, double distance, PointVisitor *visit,
                void *context);

#endif
