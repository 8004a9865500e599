// SPDX-License-Identifier: ISC
// The order of the butterflies. Lengths here count complex vectors, so that of n in all, the node
// of length m that starts at `at` is node (n + at) / m.
#ifndef PINFOLD_CPU_SIMD_TRANSFORM_H
#define PINFOLD_CPU_SIMD_TRANSFORM_H

#include "cpu/simd/butterflies.h"

/// Nodes of up to this length, a power of four, are finished while they are in the first cache.
#define CHUNK (WIDTH == 16 ? 64u : 256u)
/// A spectrum's tiles lie far apart, where the hardware would not fetch them in time.
#define TILES_AHEAD 8u

INLINE Four gather(const Complex *from, size_t step) {
  return (Four){from[0], from[step], from[2 * step], from[3 * step]};
}

INLINE void put(Complex *to, Complex value) {
  to->re = value.re;
  to->im = value.im;
}

INLINE void scatter(Complex *to, size_t step, Four x) {
  put(to, x.a);
  put(to + step, x.b);
  put(to + 2 * step, x.c);
  put(to + 3 * step, x.d);
}

INLINE Complex load_window(const float *older, const float *newer, size_t at) {
  return (Complex){load(older + at * WIDTH), load(newer + at * WIDTH)};
}

INLINE Four gather_window(const float *older, const float *newer, size_t at, size_t step) {
  return (Four){load_window(older, newer, at), load_window(older, newer, at + step),
                load_window(older, newer, at + 2 * step), load_window(older, newer, at + 3 * step)};
}

INLINE void scatter_newer(float *newer, size_t at, size_t step, Four x) {
  store(newer + at * WIDTH, x.a.im);
  store(newer + (at + step) * WIDTH, x.b.im);
  store(newer + (at + 2 * step) * WIDTH, x.c.im);
  store(newer + (at + 3 * step) * WIDTH, x.d.im);
}

INLINE size_t length_of(const Twiddles *twiddles) {
  return (size_t)twiddles->tiles * TILE_VECTORS;
}

/// The root takes the radix that leaves a power of four.
INLINE size_t length_below_root(size_t length) {
  return __builtin_ctzl(length) % 2 ? length / 2 : length / 4;
}

INLINE void split_root(const Twiddles *twiddles, const float *older, const float *newer,
                       Complex *data) {
  const size_t step = length_below_root(length_of(twiddles));
  const Powers powers = powers_of(&twiddles->nodes[1]);
  if (2 * step == length_of(twiddles)) {
    for (size_t at = 0; at < step; at++) {
      Complex u = load_window(older, newer, at), v = load_window(older, newer, at + step);
      split2(&u, &v, powers.s2);
      put(data + at, u);
      put(data + at + step, v);
    }
  } else {
    for (size_t at = 0; at < step; at++)
      scatter(data + at, step, split4(gather_window(older, newer, at, step), &powers));
  }
}

INLINE void join_root(const Twiddles *twiddles, const Complex *data, float *newer) {
  const size_t step = length_below_root(length_of(twiddles));
  const Powers powers = powers_of(&twiddles->nodes[1]);
  if (2 * step == length_of(twiddles)) {
    for (size_t at = 0; at < step; at++) {
      Complex u = data[at], v = data[at + step];
      join2(&u, &v, powers.s2);
      store(newer + at * WIDTH, u.im);
      store(newer + (at + step) * WIDTH, v.im);
    }
  } else {
    for (size_t at = 0; at < step; at++)
      scatter_newer(newer, at, step, join4(gather(data + at, step), &powers));
  }
}

/// Splits or joins the nodes of `length` that start from `from` up to `to`.
INLINE void pass(const Twiddles *twiddles, Complex *data, size_t length, size_t from, size_t to,
                 bool splitting) {
  const size_t step = length / 4;
  const NodeTwiddles *node =
      twiddles->nodes + ((length_of(twiddles) + from) >> __builtin_ctzl(length));
  for (Complex *start = data + from; start < data + to; start += length) {
    const Powers powers = powers_of(node++);
    for (Complex *at = start; at < start + step; at++) {
      const Four x = gather(at, step);
      scatter(at, step, splitting ? split4(x, &powers) : join4(x, &powers));
    }
  }
}

static void forward(const Twiddles *shared, const float *older, const float *newer, float *work,
                    float *spectrum, size_t stride) {
  const Twiddles own = *shared, *twiddles = &own; // Stores cannot alias a copy.
  const LeafTwiddles *leaves = (const LeafTwiddles *)twiddles->leaves;
  Complex *data = (Complex *)work;
  const size_t top = length_below_root(length_of(twiddles));
  const size_t chunk = length_of(twiddles) < CHUNK ? length_of(twiddles) : CHUNK;
  split_root(twiddles, older, newer, data);
  for (size_t from = 0; from < length_of(twiddles); from += chunk) {
    for (size_t length = top; length > TILE_VECTORS; length /= 4)
      if ((from & (length - 1)) == 0)
        pass(twiddles, data, length, from, from + chunk, true);
    if (top > 1)
      pass(twiddles, data, TILE_VECTORS, from, from + chunk, true);
    for (size_t tile = from / TILE_VECTORS; tile < (from + chunk) / TILE_VECTORS; tile++) {
      prefetch_tile(spectrum + (tile + TILES_AHEAD) * stride);
      scatter((Complex *)(spectrum + tile * stride), 1,
              split_vectors(gather(data + tile * TILE_VECTORS, 1), leaves + tile));
    }
  }
}

static void inverse(const Twiddles *shared, float *spectrum, float *newer) {
  const Twiddles own = *shared, *twiddles = &own;
  const LeafTwiddles *leaves = (const LeafTwiddles *)twiddles->leaves;
  Complex *data = (Complex *)spectrum;
  const size_t top = length_below_root(length_of(twiddles));
  const size_t chunk = length_of(twiddles) < CHUNK ? length_of(twiddles) : CHUNK;
  for (size_t to = chunk; to <= length_of(twiddles); to += chunk) {
    for (size_t at = to - chunk; at < to; at += TILE_VECTORS)
      scatter(data + at, 1, join_vectors(gather(data + at, 1), leaves + at / TILE_VECTORS));
    if (top > 1)
      pass(twiddles, data, TILE_VECTORS, to - chunk, to, false);
    for (size_t length = 4 * TILE_VECTORS; length <= top && (to & (length - 1)) == 0; length *= 4)
      pass(twiddles, data, length, to - (length > chunk ? length : chunk), to, false);
  }
  join_root(twiddles, data, newer);
}

#endif
