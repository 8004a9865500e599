// SPDX-License-Identifier: ISC
#include "ir/motion/tree.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { LEAF_POINTS = 8, MOST_LEVELS = 32 };

typedef struct {
  uint32_t box, first, count;
  double cost; ///< In a search: none of its points costs less.
} Node;

static Node child_of(Node node, uint32_t side) {
  const uint32_t half = node.count / 2;
  return (Node){2 * node.box + 1 + side, node.first + side * half, side ? node.count - half : half,
                0};
}

/// From 0 to 1, with no pattern that a regular grid could share.
static double scatter(uint32_t number) {
  for (int round = 0; round < 3; round++)
    number = (number ^ number >> 15) * 0x9e3779b1u + 1;
  return number / 0x1p32;
}

/// Leaves no point of the first half beyond one of the second, on `axis`.
static void halve(Point *points, uint32_t count, uint32_t axis) {
  const int64_t middle = count / 2;
  for (int64_t low = 0, high = count - 1; low < high;) {
    const double share = scatter((uint32_t)(low + high));
    const double pivot = points[low + (int64_t)(share * (double)(high - low))].at[axis];
    int64_t i = low, j = high;
    while (i <= j) {
      while (points[i].at[axis] < pivot)
        i++;
      while (points[j].at[axis] > pivot)
        j--;
      if (i <= j) {
        const Point other = points[i];
        points[i++] = points[j];
        points[j--] = other;
      }
    }
    low = j < middle ? i : low;
    high = i > middle ? j : high;
  }
}

/// Gives the box's longest axis.
static uint32_t enclose(Box *box, const Point *points, uint32_t count, uint32_t dimensions) {
  uint32_t longest = 0;
  for (uint32_t d = 0; d < dimensions; d++) {
    box->low[d] = box->high[d] = points[0].at[d];
    for (uint32_t i = 1; i < count; i++) {
      box->low[d] = MIN(box->low[d], points[i].at[d]);
      box->high[d] = MAX(box->high[d], points[i].at[d]);
    }
    if (box->high[d] - box->low[d] > box->high[longest] - box->low[longest])
      longest = d;
  }
  return longest;
}

bool tree_build(Tree *tree, Point *points, uint32_t count, uint32_t dimensions) {
  const size_t leaves = power_of_two_from((uint32_t)divide_up(count, LEAF_POINTS));
  *tree = (Tree){points, count, dimensions, calloc(2 * leaves, sizeof(Box))};
  if (!tree->boxes)
    return false;
  Node stack[MOST_LEVELS] = {{.count = count}};
  for (uint32_t depth = 1; depth;) {
    const Node node = stack[--depth];
    const uint32_t axis =
        enclose(&tree->boxes[node.box], points + node.first, node.count, dimensions);
    if (node.count <= LEAF_POINTS)
      continue;
    halve(points + node.first, node.count, axis);
    stack[depth++] = child_of(node, 0);
    stack[depth++] = child_of(node, 1);
  }
  double size = 0;
  for (uint32_t d = 0; d < dimensions; d++)
    size = MAX(size, tree->boxes->high[d] - tree->boxes->low[d]);
  for (uint32_t i = 0; i < count; i++)
    points[i].handicap = 1e-9 * size * size * scatter(points[i].id);
  return true;
}

void tree_free(Tree *tree) {
  free(tree->boxes);
  tree->boxes = NULL;
}

typedef struct {
  const double *place, *pull;
  bool handicaps;
  double bound;        ///< Points that cost less are of interest.
  PointVisitor *visit; ///< If NULL, each of those lowers the bound, and is the best so far.
  void *context;
} Search;

/// The least that a point from `low` to `high` can cost.
static double least_cost(const Search *search, const double *low, const double *high,
                         uint32_t dimensions) {
  double cost = 0;
  for (uint32_t d = 0; d < dimensions; d++) {
    const double ideal = search->place[d] - search->pull[d], above = MAX(ideal, low[d]);
    const double way = MIN(above, high[d]) - search->place[d];
    cost += way * (way + 2 * search->pull[d]);
  }
  return cost;
}

static const Point *run(const Tree *tree, Search *search) {
  const Point *best = tree->points;
  Node stack[MOST_LEVELS];
  stack[0] = (Node){.count = tree->count, .cost = -INFINITY};
  for (uint32_t depth = 1; depth;) {
    const Node node = stack[--depth];
    if (!(node.cost < search->bound))
      continue;
    if (node.count > LEAF_POINTS) {
      Node sides[2] = {child_of(node, 0), child_of(node, 1)};
      for (Node *side = sides; side < sides + 2; side++) {
        const Box *box = &tree->boxes[side->box];
        side->cost = least_cost(search, box->low, box->high, tree->dimensions);
      }
      const bool cheaper = sides[1].cost < sides[0].cost;
      stack[depth++] = sides[!cheaper];
      stack[depth++] = sides[cheaper];
      continue;
    }
    const Point *point = tree->points + node.first;
    for (const Point *end = point + node.count; point < end; point++) {
      const double cost = least_cost(search, point->at, point->at, tree->dimensions) +
                          (search->handicaps ? point->handicap : 0);
      if (cost < search->bound && search->visit) {
        search->visit(search->context, point);
      } else if (cost < search->bound) {
        best = point;
        search->bound = cost;
      }
    }
  }
  return best;
}

static const double no_pull[MAX_DIMENSIONS];

const Point *tree_nearest(const Tree *tree, const double *place, double *distance) {
  Search search = {place, no_pull, .bound = INFINITY};
  const Point *best = run(tree, &search);
  *distance = sqrt(search.bound);
  return best;
}

const Point *tree_cheapest(const Tree *tree, const double *place, const double *pull,
                           double *cost) {
  Search search = {place, pull, .handicaps = true, .bound = INFINITY};
  const Point *best = run(tree, &search);
  *cost = search.bound;
  return best;
}

void tree_visit(const Tree *tree, const double *place, double distance, PointVisitor *visit,
                void *context) {
  run(tree, &(Search){place, no_pull, false, distance * distance, visit, context});
}
