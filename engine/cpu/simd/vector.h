// SPDX-License-Identifier: ISC
// Real and complex vectors. Whoever includes this defines WIDTH as 4, 8 or 16, and FUSED(a, b, c)
// as a * b + c where the instruction set has that.
#ifndef PINFOLD_CPU_SIMD_VECTOR_H
#define PINFOLD_CPU_SIMD_VECTOR_H

#include "base/samples.h"

#include <string.h>

#ifndef FUSED
#define FUSED(a, b, c) ((a) * (b) + (c))
#endif

#define INLINE static inline __attribute__((always_inline))

typedef float Vector __attribute__((vector_size(WIDTH * sizeof(float)), may_alias));
typedef int Bits __attribute__((vector_size(WIDTH * sizeof(float))));

typedef struct __attribute__((may_alias)) {
  Vector re, im;
} Complex;

/// Four complex vectors: a tile, or what one radix-4 butterfly works on.
typedef struct __attribute__((may_alias)) {
  Complex a, b, c, d;
} Four;

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Bits){__VA_ARGS__})
#endif

// A quad is four adjacent floats. Shuffles within quads are cheap everywhere.
#if WIDTH == 4
#define EACH_QUAD(lanes) lanes(0)
#elif WIDTH == 8
#define EACH_QUAD(lanes) lanes(0), lanes(4)
#else
#define EACH_QUAD(lanes) lanes(0), lanes(4), lanes(8), lanes(12)
#endif
#define ZIP_LOW(at) (at), (at) + WIDTH, (at) + 1, (at) + 1 + WIDTH
#define ZIP_HIGH(at) ZIP_LOW((at) + 2)
#define PAIRS_LOW(at) (at), (at) + 1, (at) + WIDTH, (at) + 1 + WIDTH
#define PAIRS_HIGH(at) PAIRS_LOW((at) + 2)
#define QUAD(q) 4 * (q), 4 * (q) + 1, 4 * (q) + 2, 4 * (q) + 3

INLINE Vector splat(float value) {
  return value - (Vector){0};
}

INLINE Vector load(const float *from) {
  Vector vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

INLINE void store(float *to, Vector vector) {
  memcpy(to, &vector, sizeof vector);
}

/// Starts to fetch a tile. The address need not be valid.
INLINE void prefetch_tile(const void *tile) {
  for (size_t line = 0; line < sizeof(Four); line += CACHE_LINE)
    __builtin_prefetch((const char *)tile + line);
}

INLINE Complex add(Complex a, Complex b) {
  return (Complex){a.re + b.re, a.im + b.im};
}

INLINE Complex subtract(Complex a, Complex b) {
  return (Complex){a.re - b.re, a.im - b.im};
}

INLINE Complex times_i(Complex a) {
  return (Complex){-a.im, a.re};
}

INLINE Complex times(Complex a, Complex b) {
  return (Complex){FUSED(-a.im, b.im, a.re * b.re), FUSED(a.im, b.re, a.re * b.im)};
}

INLINE Complex times_conjugate(Complex a, Complex b) {
  return (Complex){FUSED(a.im, b.im, a.re * b.re), FUSED(-a.re, b.im, a.im * b.re)};
}

/// sum + a b
INLINE Complex add_product(Complex sum, Complex a, Complex b) {
  return (Complex){FUSED(-a.im, b.im, FUSED(a.re, b.re, sum.re)),
                   FUSED(a.im, b.re, FUSED(a.re, b.im, sum.im))};
}

/// Transposes the 4 by 4 floats in each quad of four vectors.
INLINE void transpose_floats(Vector *a, Vector *b, Vector *c, Vector *d) {
  const Vector ab_low = SHUFFLE(*a, *b, EACH_QUAD(ZIP_LOW));
  const Vector ab_high = SHUFFLE(*a, *b, EACH_QUAD(ZIP_HIGH));
  const Vector cd_low = SHUFFLE(*c, *d, EACH_QUAD(ZIP_LOW));
  const Vector cd_high = SHUFFLE(*c, *d, EACH_QUAD(ZIP_HIGH));
  *a = SHUFFLE(ab_low, cd_low, EACH_QUAD(PAIRS_LOW));
  *b = SHUFFLE(ab_low, cd_low, EACH_QUAD(PAIRS_HIGH));
  *c = SHUFFLE(ab_high, cd_high, EACH_QUAD(PAIRS_LOW));
  *d = SHUFFLE(ab_high, cd_high, EACH_QUAD(PAIRS_HIGH));
}

#if WIDTH == 8
/// Transposes the 2 by 2 quads of two vectors.
INLINE void transpose_quads(Vector *a, Vector *b) {
  const Vector low = SHUFFLE(*a, *b, QUAD(0), QUAD(2));
  *b = SHUFFLE(*a, *b, QUAD(1), QUAD(3));
  *a = low;
}
#elif WIDTH == 16
/// Transposes the 4 by 4 quads of four vectors.
INLINE void transpose_quads(Vector *a, Vector *b, Vector *c, Vector *d) {
  const Vector ab_low = SHUFFLE(*a, *b, QUAD(0), QUAD(1), QUAD(4), QUAD(5));
  const Vector ab_high = SHUFFLE(*a, *b, QUAD(2), QUAD(3), QUAD(6), QUAD(7));
  const Vector cd_low = SHUFFLE(*c, *d, QUAD(0), QUAD(1), QUAD(4), QUAD(5));
  const Vector cd_high = SHUFFLE(*c, *d, QUAD(2), QUAD(3), QUAD(6), QUAD(7));
  *a = SHUFFLE(ab_low, cd_low, QUAD(0), QUAD(2), QUAD(4), QUAD(6));
  *b = SHUFFLE(ab_low, cd_low, QUAD(1), QUAD(3), QUAD(5), QUAD(7));
  *c = SHUFFLE(ab_high, cd_high, QUAD(0), QUAD(2), QUAD(4), QUAD(6));
  *d = SHUFFLE(ab_high, cd_high, QUAD(1), QUAD(3), QUAD(5), QUAD(7));
}
#endif

#endif
