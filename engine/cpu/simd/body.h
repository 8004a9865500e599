// SPDX-License-Identifier: ISC
// The kernels, for a file that has defined what vector.h needs. KERNELS(name) initialises its set.
#ifndef PINFOLD_CPU_SIMD_BODY_H
#define PINFOLD_CPU_SIMD_BODY_H

#include "core/numbers.h"
#include "cpu/simd/transform.h"

/// How far ahead the filter is fetched. The hardware's own prefetcher stops at each page.
#define PREFETCH_BYTES 1024
/// In a sum of so few terms, the inputs are a good part of what is read, and are fetched ahead too.
#define FEW_TERMS 4u

/// Adds one term's products for one tile. `filter` and `input` point at that tile.
INLINE Four add_term(Four sum, const Products *products, const Term *term, const Four *filter,
                     const Four *input, bool narrow) {
  const Span sounding = products->sounding[term->input];
  const uint32_t from = MAX(term->span.from, MAX(sounding.from, products->wanted.from));
  const uint32_t to = MIN(term->span.to, MIN(sounding.to, products->wanted.to));
  if (from >= to)
    return sum;
  const uint32_t slots = products->slots, slot = products->newest + from;
  const Four *ring = input + (size_t)term->input * products->tiles * slots;
  const Four *x = ring + (slot < slots ? slot : slot - slots);
  const Four *h = filter + term->index + (from - term->span.from);
  for (const Four *end = h + (to - from); h < end; h++) {
    prefetch_tile((const char *)h + PREFETCH_BYTES);
    if (narrow)
      prefetch_tile(x + slots);
    sum = (Four){add_product(sum.a, h->a, x->a), add_product(sum.b, h->b, x->b),
                 add_product(sum.c, h->c, x->c), add_product(sum.d, h->d, x->d)};
    x = x + 1 < ring + slots ? x + 1 : ring;
  }
  return sum;
}

static void multiply(const Products *shared, size_t from, size_t to) {
  const Products own = *shared, *products = &own;
  size_t tile = from / products->outputs, output = from % products->outputs;
  for (; from < to; from++) {
    const Four *filter = (const Four *)products->filter + tile * products->stored;
    const Four *input = (const Four *)products->input + tile * products->slots;
    const size_t at = (output * products->tiles + tile) * TILE_VECTORS;
    Four sum = {0};
    if (products->addend)
      sum = gather((const Complex *)products->addend + at, 1);
    const uint32_t first = products->first_term[output], end = products->first_term[output + 1];
    for (uint32_t t = first; t < end; t++)
      sum = add_term(sum, products, &products->terms[t], filter, input, end - first <= FEW_TERMS);
    scatter((Complex *)products->sums + at, 1, sum);
    if (++output == products->outputs) {
      output = 0;
      tile++;
    }
  }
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
