// SPDX-License-Identifier: ISC
// The line or the plane that measured places lie in, but for the error of measuring them. A place
// beside it is moved into it, or else that error would decide which sets are mixed. [any thread]
#ifndef PINFOLD_IR_MOTION_SPAN_H
#define PINFOLD_IR_MOTION_SPAN_H

#include "ir/motion/space.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t rank; ///< 0: a point; 1: a line; 2: a plane; 3: all of space.
  Vector origin, basis[3];
  double lowest, highest; ///< The elevations of the vectors.
} Span;

/// Of at least one vector. What is thinner than `error`, and than a fiftieth of the whole, is flat.
Span span_of(const Vector *vectors, size_t count, double error);

Vector span_project(const Span *span, Vector place);

/// For a span of unit vectors: the nearest direction on their ring, or within their elevations.
Vector span_direction(const Span *span, Vector direction);

#endif
