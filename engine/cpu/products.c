// SPDX-License-Identifier: ISC
#include "cpu/products.h"

#include "base/hot.h"
#include "base/numbers.h"

#include <string.h>

HOT bool products_sound(const Products *products, uint32_t output) {
  for (uint32_t t = products->first_term[output]; t < products->first_term[output + 1]; t++) {
    const Term *term = &products->terms[t];
    const Span sounding = products->sounding[term->input];
    if (MAX(term->span.from, sounding.from) < MIN(term->span.to, sounding.to))
      return true;
  }
  return false;
}

HOT void products_to_block(const Products *products, const Fft *fft, uint32_t output, bool sounds,
                           float *block) {
  if (sounds)
    fft->kernels->inverse(&fft->twiddles, products->sums + output * fft_spectrum_floats(fft),
                          block);
  else
    memset(block, 0, fft->size * sizeof *block);
}
