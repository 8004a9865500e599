// SPDX-License-Identifier: ISC
// The kernels, for a file that has defined what vector.h needs. KERNELS(name) initialises its set.
#ifndef PINFOLD_CPU_SIMD_BODY_H
#define PINFOLD_CPU_SIMD_BODY_H

#include "base/numbers.h"
#include "cpu/simd/transform.h"

/// How far ahead the filter is fetched. The hardware's own prefetcher stops at each page.
#define PREFETCH_BYTES 1024
/// A filter of up to this size is taken to be in the cache, where a prefetch only costs a load.
#define CACHED_BYTES 262144u
/// In a sum of so few terms, the inputs are a good part of what is read.
#define FEW_TERMS 4u

#ifndef WIDEN
#define WIDEN(shorts) __builtin_convertvector(shorts, Bits)
#endif

/// A compact filter is a long one, and is always fetched ahead.
typedef enum { FETCH_NOTHING, FETCH_FILTER, FETCH_BOTH, FETCH_COMPACT } Fetching;

/// Loads are what limits the sums, and a compiler would load each vector once for each use.
INLINE Complex load_once(const volatile Complex *from) {
  return (Complex){from->re, from->im};
}

INLINE Four add_tile_product(Four sum, const Four *h, const Four *x) {
  sum.a = add_product(sum.a, load_once(&h->a), load_once(&x->a));
  sum.b = add_product(sum.b, load_once(&h->b), load_once(&x->b));
  sum.c = add_product(sum.c, load_once(&h->c), load_once(&x->c));
  sum.d = add_product(sum.d, load_once(&h->d), load_once(&x->d));
  return sum;
}

typedef int16_t Shorts __attribute__((vector_size(WIDTH * sizeof(int16_t)), may_alias));

INLINE Complex expand(const Shorts *from, Vector scale) {
  return (Complex){__builtin_convertvector(WIDEN(from[0]), Vector) * scale,
                   __builtin_convertvector(WIDEN(from[1]), Vector) * scale};
}

INLINE Four add_compact_product(Four sum, const Shorts *h, float scale, const Four *x) {
  sum.a = add_product(sum.a, expand(h, splat(scale)), load_once(&x->a));
  sum.b = add_product(sum.b, expand(h + 2, splat(scale)), load_once(&x->b));
  sum.c = add_product(sum.c, expand(h + 4, splat(scale)), load_once(&x->c));
  sum.d = add_product(sum.d, expand(h + 6, splat(scale)), load_once(&x->d));
  return sum;
}

/// Adds one term's products for one tile. `first` counts the filter's tiles before that one's, and
/// `input` points at it.
INLINE Four add_term(Four sum, const Products *products, const Term *term, size_t first,
                     const Four *input, Fetching fetching) {
  const Span sounding = products->sounding[term->input];
  const uint32_t from = MAX(term->span.from, MAX(sounding.from, products->wanted.from));
  const uint32_t to = MIN(term->span.to, MIN(sounding.to, products->wanted.to));
  if (from >= to)
    return sum;
  const uint32_t depth = products->depth, place = products->newest + from;
  const Four *ring = input + (size_t)term->input * products->tiles * depth;
  const Four *x = ring + (place < depth ? place : place - depth);
  const size_t start = first + term->index + (from - term->span.from);
  for (size_t at = start; at < start + (to - from); at++) {
    const char *h =
        (const char *)products->filter + at * sizeof(Four) / (fetching == FETCH_COMPACT ? 2 : 1);
    if (fetching >= FETCH_FILTER)
      prefetch_tile(h + PREFETCH_BYTES);
    if (fetching == FETCH_BOTH)
      prefetch_tile(x + depth);
    sum = fetching == FETCH_COMPACT
              ? add_compact_product(sum, (const Shorts *)h, products->scales[at], x)
              : add_tile_product(sum, (const Four *)h, x);
    x = x + 1 < ring + depth ? x + 1 : ring;
  }
  return sum;
}

INLINE Complex add_scaled(Complex sum, Complex more, Vector weight) {
  return (Complex){FUSED(more.re, weight, sum.re), FUSED(more.im, weight, sum.im)};
}

INLINE Four add_weighted(Four sum, Four more, Vector weight) {
  return (Four){add_scaled(sum.a, more.a, weight), add_scaled(sum.b, more.b, weight),
                add_scaled(sum.c, more.c, weight), add_scaled(sum.d, more.d, weight)};
}

INLINE void make_sums(const Products *products, size_t from, size_t to, Fetching fetching,
                      bool weighs) {
  size_t tile = from / products->outputs, output = from % products->outputs;
  for (; from < to; from++) {
    const Four *input = (const Four *)products->input + tile * products->depth;
    const size_t at = (output * products->tiles + tile) * TILE_VECTORS;
    Four sum = {0};
    if (products->addend)
      sum = gather((const Complex *)products->addend + at, 1);
    for (uint32_t t = products->first_term[output]; t < products->first_term[output + 1]; t++) {
      const Four more = add_term(weighs ? (Four){0} : sum, products, &products->terms[t],
                                 tile * products->stored, input, fetching);
      sum = weighs ? add_weighted(sum, more, splat(products->weights[t])) : more;
    }
    scatter((Complex *)products->sums + at, 1, sum);
    if (++output == products->outputs) {
      output = 0;
      tile++;
    }
  }
}

static void multiply(const Products *shared, size_t from, size_t to) {
  const Products products = *shared;
  if (products.weights && products.scales)
    make_sums(&products, from, to, FETCH_COMPACT, true);
  else if (products.weights)
    make_sums(&products, from, to, FETCH_FILTER, true);
  else if (products.scales)
    make_sums(&products, from, to, FETCH_COMPACT, false);
  else if (products.stored * products.tiles * sizeof(Four) <= CACHED_BYTES)
    make_sums(&products, from, to, FETCH_NOTHING, false);
  else if (products.first_term[products.outputs] > FEW_TERMS * products.outputs)
    make_sums(&products, from, to, FETCH_FILTER, false);
  else
    make_sums(&products, from, to, FETCH_BOTH, false);
}

static float dot(const float *a, const float *b, size_t count) {
  Vector sums = {0};
  size_t at = 0;
  for (; at + WIDTH <= count; at += WIDTH)
    sums = FUSED(load(a + at), load(b + at), sums);
  float sum = 0;
  for (; at < count; at++)
    sum += a[at] * b[at];
  float quad[4] = {0};
  for (int lane = 0; lane < WIDTH; lane++)
    quad[lane % 4] += sums[lane];
  return sum + ((quad[0] + quad[2]) + (quad[1] + quad[3]));
}

static bool is_silent(const float *samples, size_t count) {
  if (samples[0] != 0)
    return false;
  Bits seen = {0};
  for (size_t at = 0; at < count; at += WIDTH)
    seen |= (Bits)load(samples + at);
  int any = 0;
  for (int lane = 0; lane < WIDTH; lane++)
    any |= seen[lane];
  return (any & INT32_MAX) == 0; // The sign of a zero does not count.
}

#define KERNELS(name)                                                                              \
  { (name), WIDTH, forward, inverse, multiply, dot, is_silent }

#endif
