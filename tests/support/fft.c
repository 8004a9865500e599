// SPDX-License-Identifier: ISC
#include "support/fft.h"

#include "support/require.h"

#include <math.h>

TestFft test_fft_new(size_t size) {
  Complex *twiddles = test_zeros(size, sizeof(Complex));
  for (size_t k = 0; k < size / 2; ++k) {
    twiddles[size / 2 + k] = cexp(-2 * M_PI * I * (double)k / (double)size);
  }
  for (size_t k = size / 2 - 1; k > 0; --k) {
    twiddles[k] = twiddles[2 * k];
  }
  return (TestFft){size, twiddles};
}

void test_fft_forward(const TestFft *fft, Complex *data) {
  for (size_t half = fft->size / 2; half > 0; half /= 2) {
    for (Complex *low = data; low < data + fft->size; low += 2 * half) {
      for (size_t k = 0; k < half; ++k) {
        const Complex difference = low[k] - low[half + k];
        low[k] += low[half + k];
        low[half + k] = difference * fft->twiddles[half + k];
      }
    }
  }
}

void test_fft_inverse(const TestFft *fft, Complex *data) {
  for (size_t half = 1; half < fft->size; half *= 2) {
    for (Complex *low = data; low < data + fft->size; low += 2 * half) {
      for (size_t k = 0; k < half; ++k) {
        const Complex turned = low[half + k] * conj(fft->twiddles[half + k]);
        low[half + k] = low[k] - turned;
        low[k] += turned;
      }
    }
  }
}
