// SPDX-License-Identifier: ISC
#include "ir/motion/span.h"

Vector span_project(const Span *span, Vector place) {
  const Vector way = vector_add(place, -1, span->origin);
  Vector projected = span->origin;
  for (uint32_t i = 0; i < span->rank; i++)
    projected = vector_add(projected, vector_dot(way, span->basis[i]), span->basis[i]);
  return projected;
}

Span span_of(const Vector *vectors, size_t count, double error) {
  Span span = {.origin = vectors[0], .lowest = 90, .highest = -90};
  for (size_t i = 0; i < count; i++) {
    span.lowest = fmin(span.lowest, vector_elevation(vectors[i]));
    span.highest = fmax(span.highest, vector_elevation(vectors[i]));
  }
  for (double flat = 1e-6; span.rank < 3; span.rank++) {
    Vector farthest = {0};
    for (size_t i = 0; i < count; i++) {
      const Vector aside = vector_add(vectors[i], -1, span_project(&span, vectors[i]));
      if (vector_dot(aside, aside) > vector_dot(farthest, farthest))
        farthest = aside;
    }
    const double distance = vector_length(farthest);
    if (distance < flat)
      break;
    span.basis[span.rank] = vector_times(farthest, 1 / distance);
    if (!span.rank)
      flat = fmin(error, distance / 50);
  }
  return span;
}

Vector span_direction(const Span *span, Vector direction) {
  if (span->rank != 2)
    return vector_towards(vector_azimuth(direction),
                          fmin(fmax(vector_elevation(direction), span->lowest), span->highest));
  const Vector centre = span_project(span, (Vector){0});
  const Vector outward = vector_add(span_project(span, direction), -1, centre);
  const Vector first = vector_add(span->origin, -1, centre);
  const double radius = vector_length(first);
  return vector_add(centre, radius, vector_unit(outward, vector_times(first, 1 / radius)));
}
