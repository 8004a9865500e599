// SPDX-License-Identifier: ISC
// Linear interpolation among scattered points, on any grid, with no mesh to build.
#ifndef PINFOLD_IR_MOTION_MIX_H
#define PINFOLD_IR_MOTION_MIX_H

#include "ir/motion/tree.h"

typedef struct {
  uint32_t count;
  const Point *points[MAX_DIMENSIONS + 2];
  double weights[MAX_DIMENSIONS + 2]; ///< Positive, and 1 in all.
} Mix;

/// The corners of the Delaunay segment, triangle or tetrahedron that holds `place`, with its
/// barycentric weights. Outside the points' hull, those of the nearest place on it. So the weights
/// never jump as `place` moves. [any thread]
void mix_find(const Tree *tree, const double *place, Mix *mix);

#endif
