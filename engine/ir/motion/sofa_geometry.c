// SPDX-License-Identifier: ISC
// Emitters are placed on the axes of their source, and the rest on those of the room.
#include "ir/motion/sofa_geometry.h"

#include "base/ascii.h"
#include "base/numbers.h"

#include <stdlib.h>

/// netCDF fills what was not written with a larger number.
#define LARGEST_COORDINATE 1e9

typedef struct {
  SofaTable table;
  bool spherical;
  double degrees, metres; ///< In one of its units.
  bool lacks_radii;       ///< It has angles at a distance of 0, which stand for directions.
} Vectors;

static double metres_in(const char *units) {
  const char *comma = strrchr(units, ','), *last = comma ? comma + 1 : units;
  last += strspn(last, " ");
  if (ascii_starts(last, "centimet") || ascii_equal(last, "cm"))
    return 0.01;
  return ascii_starts(last, "millimet") || ascii_equal(last, "mm") ? 0.001 : 1;
}

static Vector row_of(const Vectors *vectors, Dimensions at) {
  double row[3];
  for (at.c = 0; at.c < 3; at.c++)
    row[at.c] = sofa_table_at(&vectors->table, at);
  return (Vector){row[0], row[1], row[2]};
}

/// An up vector has the type and the units of its `view`, unless it has its own.
static Vectors read_vectors(HdfFile *file, const char *name, const char *usual, Dimensions sizes,
                            const Vectors *view) {
  Vectors vectors = {sofa_table_read(file, name, usual, sizes), .degrees = 1, .metres = 1};
  const HdfVariable *described = &vectors.table.variable;
  if (view && !hdf_text(file, described, "Type").text[0])
    described = &view->table.variable;
  const HdfText type = hdf_text(file, described, "Type");
  const HdfText units = hdf_text(file, described, "Units");
  const bool radians = ascii_starts(units.text, "rad");
  vectors.spherical = type.text[0] ? ascii_equal(type.text, "spherical")
                                   : radians || ascii_starts(units.text, "deg");
  vectors.degrees = radians ? 1 / DEGREE : 1;
  vectors.metres = metres_in(units.text);
  if (ascii_holds(type.text, "harmonics")) { // Those have no place.
    free(vectors.table.values);
    vectors.table.values = NULL;
  }
  if (vectors.table.values && type.text[0] && !vectors.spherical &&
      !ascii_equal(type.text, "cartesian"))
    hdf_fail(file, PINFOLD_BAD_FILE, "%s is of the type '%s', not cartesian or spherical", name,
             type.text);
  const Dimensions own = sofa_table_sizes(&vectors.table.variable);
  for (uint64_t i = 0; vectors.table.values && vectors.spherical && i < own.m * own.e; i++) {
    const Vector row = row_of(&vectors, (Dimensions){.m = i / own.e, .e = i % own.e});
    vectors.lacks_radii |= row.z == 0 && (row.x != 0 || row.y != 0);
  }
  return vectors;
}

/// Zero if the variable is absent, and NaN for a row that is no place.
static Vector vector_at(const Vectors *vectors, Dimensions at) {
  const Vector row = row_of(vectors, at);
  if (!(vector_length(row) < LARGEST_COORDINATE))
    return (Vector){NAN, NAN, NAN};
  if (!vectors->spherical)
    return vector_times(row, vectors->metres);
  return vector_times(vector_towards(row.x * vectors->degrees, row.y * vectors->degrees),
                      row.z == 0 && vectors->lacks_radii ? 1 : row.z * vectors->metres);
}

/// A position, a view and an up vector.
typedef struct {
  Vectors position, view, up;
} Body;

static Body read_body(HdfFile *file, Dimensions sizes, const char *position, const char *view,
                      const char *up) {
  Body body = {.position = read_vectors(file, position, "MC", sizes, NULL)};
  body.view = read_vectors(file, view, "MC", sizes, NULL);
  body.up = read_vectors(file, up, "MC", sizes, &body.view);
  return body;
}

static void free_body(Body *body) {
  free(body->position.table.values);
  free(body->view.table.values);
  free(body->up.table.values);
}

static Axes axes_at(const Body *body, Dimensions at) {
  Vector up = vector_at(&body->up, at);
  // Files often keep the cartesian default beside a spherical view, where it would point ahead.
  if (vector_distance(row_of(&body->up, at), UNTURNED.up) == 0)
    up = UNTURNED.up;
  return axes_of_view(vector_at(&body->view, at), up);
}

/// The greatest distance of a source, from its listener or else from the origin, less the least.
static double spread_of_distances(const Bank *bank, bool from_listener) {
  double least = INFINITY, greatest = 0;
  for (uint32_t set = 0; set < bank->sets; set++) {
    const Vector centre = from_listener ? bank->listeners[set].position : (Vector){0};
    const double distance = vector_distance(bank_source(bank, set, 0), centre);
    least = fmin(least, distance);
    greatest = fmax(greatest, distance);
  }
  return greatest - least;
}

/// Free-field files often give the head's place in the room, and the sources as seen from the head.
static void centre_listener(Bank *bank, bool spherical) {
  const double doubt = spherical ? SAME_PLACE : -SAME_PLACE;
  if (bank->inputs == INPUTS_LOUDSPEAKERS && bank_variation(bank).shifts &&
      spread_of_distances(bank, false) < spread_of_distances(bank, true) + doubt)
    for (uint32_t set = 0; set < bank->sets; set++)
      bank->listeners[set].position = (Vector){0};
}

void sofa_place(HdfFile *file, Dimensions sizes, Bank *bank) {
  Body listener = read_body(file, sizes, "ListenerPosition", "ListenerView", "ListenerUp");
  Body source = read_body(file, sizes, "SourcePosition", "SourceView", "SourceUp");
  // Where the taps have no emitters, the emitters sounded together, and the source stands for them.
  Vectors emitters = {0};
  const HdfVariable listed = hdf_variable(file, "EmitterPosition");
  if (sizes.e > 1 || listed.sizes[0] == 1)
    emitters = read_vectors(file, "EmitterPosition", "ECM", sizes, NULL);
  bank->has_distances = !source.position.lacks_radii && !emitters.lacks_radii;
  for (Dimensions at = {0}; at.m < bank->sets; at.m++) {
    const Vector position = vector_at(&listener.position, at);
    if (isnan(position.x + vector_at(&listener.view, at).x))
      hdf_fail(file, PINFOLD_BAD_FILE, "%s is not a number in measurement %llu",
               isnan(position.x) ? "ListenerPosition" : "ListenerView", at.m + 1ULL);
    bank->listeners[at.m] = (Listener){position, axes_at(&listener, at)};
    const Vector centre = vector_at(&source.position, at);
    const Axes axes = axes_at(&source, at);
    for (at.e = 0; at.e < bank->emitters; at.e++)
      bank->sources[at.m * bank->emitters + at.e] =
          vector_add(centre, 1, axes_outward(&axes, vector_at(&emitters, at)));
  }
  centre_listener(bank, source.position.spherical);
  for (size_t i = 0; i < (size_t)bank->sets * bank->emitters; i++)
    if (isnan(bank->sources[i].x) || !(source.position.table.values || emitters.table.values))
      bank->sources[i] = bank->listeners[i / bank->emitters].position;
  free(emitters.table.values);
  free_body(&source);
  free_body(&listener);
}

/// Up to its version 1.1.0, the reference writer gave the left ear's taps the right ear's place.
static bool mirrors_ears(HdfFile *file) {
  const HdfText version = hdf_text(file, NULL, "APIVersion");
  return ascii_starts(hdf_text(file, NULL, "APIName").text, "ARI SOFA API") &&
         strverscmp(version.text, "1.1.1") < 0;
}

bool sofa_has_right_ear_first(HdfFile *file, Dimensions sizes) {
  const Vectors ears = read_vectors(file, "ReceiverPosition", "RCM", sizes, NULL);
  const bool right_first = vector_at(&ears, (Dimensions){.r = 0}).y < -SAME_PLACE &&
                           vector_at(&ears, (Dimensions){.r = 1}).y > SAME_PLACE;
  free(ears.table.values);
  return right_first && !mirrors_ears(file);
}
