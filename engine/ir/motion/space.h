// SPDX-License-Identifier: ISC
// Directions and turns, on SOFA's axes: x is ahead, y to the left and z up. Angles are in degrees,
// with the signs of pinfold/motion.h. [any thread]
#ifndef PINFOLD_IR_MOTION_SPACE_H
#define PINFOLD_IR_MOTION_SPACE_H

#include <math.h>
#include <stdbool.h>

#define DEGREE (M_PI / 180)

typedef struct {
  double x, y, z;
} Vector;

/// How a head or a source is turned: three unit vectors.
typedef struct {
  Vector front, left, up;
} Axes;

#define UNTURNED ((Axes){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline Vector vector_add(Vector a, double times, Vector b) {
  return (Vector){a.x + times * b.x, a.y + times * b.y, a.z + times * b.z};
}

static inline Vector vector_times(Vector a, double times) {
  return (Vector){times * a.x, times * a.y, times * a.z};
}

static inline double vector_dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b) {
  return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(Vector a) {
  return sqrt(vector_dot(a, a));
}

static inline double vector_distance(Vector a, Vector b) {
  return vector_length(vector_add(a, -1, b));
}

/// `fallback` for a vector that is too short to have a direction.
static inline Vector vector_unit(Vector a, Vector fallback) {
  const double length = vector_length(a);
  return length > 1e-9 ? vector_times(a, 1 / length) : fallback;
}

static inline double vector_angle(Vector a, Vector b) {
  return atan2(vector_length(vector_cross(a, b)), vector_dot(a, b)) / DEGREE;
}

static inline Vector vector_towards(double azimuth, double elevation) {
  const double level = cos(elevation * DEGREE);
  return (Vector){level * cos(azimuth * DEGREE), level * sin(azimuth * DEGREE),
                  sin(elevation * DEGREE)};
}

static inline double vector_azimuth(Vector a) {
  return atan2(a.y, a.x) / DEGREE;
}

static inline double vector_elevation(Vector a) {
  return atan2(a.z, hypot(a.x, a.y)) / DEGREE;
}

static inline Axes axes_of_pose(double yaw, double pitch, double roll) {
  const Vector front = vector_towards(yaw, pitch), level = vector_towards(yaw + 90, 0);
  const Vector left = vector_add(vector_times(level, cos(roll * DEGREE)), sin(roll * DEGREE),
                                 vector_cross(front, level));
  return (Axes){front, left, vector_cross(front, left)};
}

/// Upright, where `up` is zero or lies along `view`.
static inline Axes axes_of_view(Vector view, Vector up) {
  const Vector front = vector_unit(view, UNTURNED.front);
  const Vector level = vector_towards(vector_azimuth(front) + 90, 0);
  const Vector left = vector_unit(vector_cross(up, front), level);
  return (Axes){front, left, vector_cross(front, left)};
}

static inline double axes_roll(const Axes *axes) {
  return hypot(axes->left.z, axes->up.z) > 1e-6 ? atan2(axes->left.z, axes->up.z) / DEGREE : 0;
}

/// A vector as the head sees it.
static inline Vector axes_inward(const Axes *axes, Vector a) {
  return (Vector){vector_dot(a, axes->front), vector_dot(a, axes->left), vector_dot(a, axes->up)};
}

/// The reverse.
static inline Vector axes_outward(const Axes *axes, Vector a) {
  return vector_add(vector_add(vector_times(axes->front, a.x), a.y, axes->left), a.z, axes->up);
}

#endif
