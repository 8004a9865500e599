// SPDX-License-Identifier: ISC
// Tells B-format from true stereo. B-format's microphones are in one place, so the direct sound has
// the same form in every channel. True stereo is roughly symmetric, so its first and last channels
// carry like energy; in B-format the last is height, or a third of W in the tail.
#include "ir/clip.h"

#include "core/numbers.h"

#include <math.h>

static double product(const float *a, const float *b, size_t first, size_t end) {
  double sum = 0;
  for (size_t i = first; i < end; i++)
    sum += (double)a[i] * b[i];
  return sum;
}

bool looks_like_b_format(const float *const channels[4], size_t frames, uint32_t rate) {
  const float *w = channels[0], *last = channels[3];
  size_t peak = 0;
  for (size_t i = 0; i < frames; i++)
    if (fabsf(w[i]) > fabsf(w[peak]))
      peak = i;
  const size_t reach = rate / 1000, first = peak - MIN(peak, reach), end = peak + reach;
  if (end + rate / 50 > frames)
    return false; // Too short for a room.
  const double direct = product(w, w, first, end);
  double directional = 0, like_w = 0;
  for (size_t c = 1; c < 4; c++) {
    directional += product(channels[c], channels[c], first, end);
    like_w += pow(product(w, channels[c], first, end), 2);
  }
  const bool coincident = directional > 0.25 * direct && like_w > 0.4 * direct * directional;
  const bool lopsided = product(last, last, first, end) < 0.25 * direct ||
                        product(last, last, end, frames) < 0.5 * product(w, w, end, frames);
  return coincident && lopsided;
}
