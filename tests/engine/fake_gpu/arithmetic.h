// SPDX-License-Identifier: ISC
// The fake's transforms and products, which are built without sanitizers for speed. The host never
// looks into a spectrum, so both executors get the same kind: P complex bins for a window of 2P.
#ifndef PINFOLD_TESTS_FAKE_ARITHMETIC_H
#define PINFOLD_TESTS_FAKE_ARITHMETIC_H

#include <stdint.h>

/// `newer` may be NULL, for silence.
void fake_forward(const float *older, const float *newer, uint32_t size, float *spectrum);

/// Gives the half to keep, `size` times too large, and spoils the spectrum.
void fake_inverse(float *spectrum, uint32_t size, float *block);

/// Stores so many quads of a spectrum, times `gain`, as a tile in a SpectrumFormat.
void fake_store_tile(const float *spectrum, float gain, uint32_t quads, uint32_t format,
                     void *tile);

/// Adds a tile times as many quads of an input's spectrum, and a weight.
void fake_add_product(const void *tile, uint32_t format, const float *input, float weight,
                      uint32_t quads, float *sum);

#endif
