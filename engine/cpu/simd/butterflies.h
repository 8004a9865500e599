// SPDX-License-Identifier: ISC
// Splitting a node into its children, and joining them again. A join undoes a split but for a
// factor of the radix.
#ifndef PINFOLD_CPU_SIMD_BUTTERFLIES_H
#define PINFOLD_CPU_SIMD_BUTTERFLIES_H

#include "cpu/kernels.h"
#include "cpu/simd/vector.h"

/// NodeTwiddles, for the node that each lane holds.
typedef struct __attribute__((may_alias)) {
  Complex s1, s2, s3;
} Powers;

typedef struct __attribute__((may_alias)) {
#if WIDTH == 8
  Complex quads;
#elif WIDTH == 16
  Powers quads;
#endif
  Powers floats;
} LeafTwiddles;

INLINE Powers powers_of(const NodeTwiddles *node) {
  return (Powers){{splat(node->power[0].re), splat(node->power[0].im)},
                  {splat(node->power[1].re), splat(node->power[1].im)},
                  {splat(node->power[2].re), splat(node->power[2].im)}};
}

/// Makes u + r v and u - r v.
INLINE void split2(Complex *u, Complex *v, Complex r) {
  const Complex sum = add_product(*u, *v, r);
  *v = (Complex){FUSED(u->re, splat(2), -sum.re), FUSED(u->im, splat(2), -sum.im)};
  *u = sum;
}

INLINE void join2(Complex *u, Complex *v, Complex r) {
  const Complex difference = subtract(*u, *v);
  *u = add(*u, *v);
  *v = times_conjugate(difference, r);
}

/// Evaluates a + b X + c X^2 + d X^3 at s, -s, i s and -i s.
INLINE Four split4(Four x, const Powers *powers) {
  split2(&x.a, &x.c, powers->s2);
  x.b = times(x.b, powers->s1);
  split2(&x.b, &x.d, powers->s3);
  return (Four){add(x.a, x.b), subtract(x.a, x.b), add(x.c, times_i(x.d)),
                subtract(x.c, times_i(x.d))};
}

INLINE Four join4(Four x, const Powers *powers) {
  const Complex even = add(x.a, x.b), odd = subtract(x.a, x.b);
  const Complex turned_even = add(x.c, x.d), turned_odd = times_i(subtract(x.c, x.d));
  return (Four){add(even, turned_even), times_conjugate(subtract(odd, turned_odd), powers->s1),
                times_conjugate(subtract(even, turned_even), powers->s2),
                times_conjugate(add(odd, turned_odd), powers->s3)};
}

INLINE Four with_floats_transposed(Four x) {
  transpose_floats(&x.a.re, &x.b.re, &x.c.re, &x.d.re);
  transpose_floats(&x.a.im, &x.b.im, &x.c.im, &x.d.im);
  return x;
}

#if WIDTH == 8
/// Pairs a with c and b with d, so that the second pair's twiddles are i times the first's.
INLINE Four with_quads_transposed(Four x) {
  transpose_quads(&x.a.re, &x.c.re);
  transpose_quads(&x.a.im, &x.c.im);
  transpose_quads(&x.b.re, &x.d.re);
  transpose_quads(&x.b.im, &x.d.im);
  return x;
}
#elif WIDTH == 16
INLINE Four with_quads_transposed(Four x) {
  transpose_quads(&x.a.re, &x.b.re, &x.c.re, &x.d.re);
  transpose_quads(&x.a.im, &x.b.im, &x.c.im, &x.d.im);
  return x;
}
#endif

/// Splits four sibling nodes of one vector each down to bins. Each transposition turns the next
/// butterflies from within vectors to between them, and none is undone.
INLINE Four split_vectors(Four x, const LeafTwiddles *leaf) {
#if WIDTH == 8
  x = with_quads_transposed(x);
  split2(&x.a, &x.c, leaf->quads);
  split2(&x.b, &x.d, times_i(leaf->quads));
  x = (Four){x.a, x.c, x.b, x.d};
#elif WIDTH == 16
  x = split4(with_quads_transposed(x), &leaf->quads);
#endif
  return split4(with_floats_transposed(x), &leaf->floats);
}

INLINE Four join_vectors(Four x, const LeafTwiddles *leaf) {
  x = with_floats_transposed(join4(x, &leaf->floats));
#if WIDTH == 8
  x = (Four){x.a, x.c, x.b, x.d};
  join2(&x.a, &x.c, leaf->quads);
  join2(&x.b, &x.d, times_i(leaf->quads));
  x = with_quads_transposed(x);
#elif WIDTH == 16
  x = with_quads_transposed(join4(x, &leaf->quads));
#endif
  return x;
}

#endif
