// SPDX-License-Identifier: ISC
// A real FFT in double precision, for folding. The engine's has single precision, whose noise would
// lie above the level at which ringing is cut.
#ifndef PINFOLD_IR_CHAINS_TRANSFORM_H
#define PINFOLD_IR_CHAINS_TRANSFORM_H

#include <stdbool.h>
#include <stddef.h>

/// Starts as zeros, and serves every size up to the largest that was reserved.
typedef struct {
  double _Complex *roots;
  size_t size;
} Transform;

/// `size` is a power of two, from 4. False for want of memory.
bool transform_reserve(Transform *transform, size_t size);

void transform_clear(Transform *transform);

/// In place. A spectrum has its real parts first and then the imaginary ones, in no useful order.
void transform_forward(const Transform *transform, double *values, size_t size);
void transform_back(const Transform *transform, double *values, size_t size);

/// Adds `gain` times the product of two spectra to `sum`.
void transform_multiply_add(double *sum, const double *a, const double *b, double gain,
                            size_t size);

/// Writes the `size` taps of minimum phase whose gain at each frequency, as a share of the rate,
/// is `gain_db`. False for want of memory.
bool transform_minimum_phase(double (*gain_db)(const void *context, double frequency),
                             const void *context, double *taps, size_t size);

#endif
