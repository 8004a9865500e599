// SPDX-License-Identifier: ISC
// A plain radix-2 complex FFT in float64, which shares nothing with the engine's.
#ifndef PINFOLD_TESTS_FFT_H
#define PINFOLD_TESTS_FFT_H

#include <complex.h>
#include <stddef.h>

typedef double complex Complex;

typedef struct {
  size_t size;       ///< A power of two.
  Complex *twiddles; ///< Those of a transform of size n start at n / 2. Release them with free.
} TestFft;

TestFft test_fft_new(size_t size);

/// Leaves the bins in bit-reversed order, which is how the inverse takes them.
void test_fft_forward(const TestFft *fft, Complex *data);

/// The result is `size` times too large.
void test_fft_inverse(const TestFft *fft, Complex *data);

#endif
