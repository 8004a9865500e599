// SPDX-License-Identifier: ISC
// The transform for one partition size. kernels.h says what it computes.
#ifndef PINFOLD_CPU_FFT_H
#define PINFOLD_CPU_FFT_H

#include "cpu/kernels.h"

#define FFT_SMALLEST 16u

/// Read-only, and shared by everything in the process that has the same size.
typedef struct Fft Fft;
struct Fft {
  const Kernels *kernels;
  uint32_t size; ///< Frames in a block, and bins in a spectrum.
  Twiddles twiddles;
  float *silence; ///< One block of it.
  uint32_t users;
  Fft *next;
};

/// `size` is a power of two, and at least one tile. NULL if out of memory. [not audio]
Fft *fft_acquire(const Kernels *kernels, uint32_t size);

/// NULL is ignored. [not audio]
void fft_release(Fft *fft);

static inline size_t fft_spectrum_floats(const Fft *fft) {
  return 2 * (size_t)fft->size;
}

#endif
