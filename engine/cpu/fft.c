// SPDX-License-Identifier: ISC
#include "cpu/fft.h"

#include "base/floats.h"
#include "base/fork.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/// Tables of these sizes stay, under 2 MB in all. Making one costs a good part of a short clip.
enum { SMALLEST_KEPT = 1024, LARGEST_KEPT = 32768 };

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static Fft *shared;

/// The angle of a node's w. The root's is i, and the children's are the two square roots.
static double angle_of(size_t node) {
  double turns = 0.25;
  for (int bit = 62 - __builtin_clzll(node); bit >= 0; bit--)
    turns = (turns + (double)(node >> bit & 1)) / 2;
  return 2 * M_PI * turns;
}

static NodeTwiddles twiddles_of(size_t node) {
  const double angle = angle_of(node) / 4;
  const double re = cos(angle), im = sin(angle);
  const double re2 = re * re - im * im, im2 = 2 * re * im;
  return (NodeTwiddles){{{(float)re, (float)im},
                         {(float)re2, (float)im2},
                         {(float)(re2 * re - im2 * im), (float)(re2 * im + im2 * re)}}};
}

/// Sets `lanes` lanes of consecutive complex vectors to `count` of a node's powers, from `first`.
static void set_lanes(float *vectors, uint32_t width, uint32_t lanes, size_t node, uint32_t first,
                      uint32_t count) {
  const NodeTwiddles twiddles = twiddles_of(node);
  for (size_t v = 0; v < count; v++) {
    for (uint32_t lane = 0; lane < lanes; lane++) {
      vectors[2 * v * width + lane] = twiddles.power[first + v].re;
      vectors[(2 * v + 1) * width + lane] = twiddles.power[first + v].im;
    }
  }
}

/// The lanes follow the transpositions in split_vectors.
static void set_leaf(float *leaf, uint32_t width, size_t node) {
  for (size_t quad = 0; width == 8 && quad < 2; quad++)
    set_lanes(leaf + 4 * quad, width, 4, 4 * node + 2 * quad, 1, 1);
  for (size_t quad = 0; width == 16 && quad < 4; quad++)
    set_lanes(leaf + 4 * quad, width, 4, 4 * node + quad, 0, 3);
  for (uint32_t lane = 0; lane < width; lane++)
    set_lanes(leaf + QUAD_TWIDDLES(width) * 2 * width + lane, width, 1, width * node + lane, 0, 3);
}

static void fft_free(Fft *fft) {
  free(fft->twiddles.nodes);
  free(fft->twiddles.leaves);
  free(fft->silence);
  free(fft);
}

static Fft *fft_new(const Kernels *kernels, uint32_t size) {
  Fft *fft = malloc(sizeof *fft);
  if (!fft)
    return NULL;
  const uint32_t tiles = size / kernels_tile_bins(kernels);
  const size_t leaf_floats = (size_t)(QUAD_TWIDDLES(kernels->width) + 3) * 2 * kernels->width;
  *fft = (Fft){.kernels = kernels,
               .size = size,
               .twiddles = {.tiles = tiles,
                            .nodes = calloc(2 * (size_t)tiles, sizeof(NodeTwiddles)),
                            .leaves = floats_new(tiles * leaf_floats)},
               .silence = floats_new_zero(size)};
  if (!fft->twiddles.nodes || !fft->twiddles.leaves || !fft->silence) {
    fft_free(fft);
    return NULL;
  }
  for (size_t node = 1; node < 2 * (size_t)tiles; node++)
    fft->twiddles.nodes[node] = twiddles_of(node);
  for (size_t tile = 0; tile < tiles; tile++)
    set_leaf(fft->twiddles.leaves + tile * leaf_floats, kernels->width, tiles + tile);
  return fft;
}

Fft *fft_acquire(const Kernels *kernels, uint32_t size) {
  fork_safe_lock(&shared_lock);
  Fft **link = &shared;
  while (*link && ((*link)->kernels != kernels || (*link)->size != size))
    link = &(*link)->next;
  if (!*link)
    *link = fft_new(kernels, size);
  Fft *fft = *link;
  if (fft)
    fft->users++;
  fork_safe_unlock(&shared_lock);
  return fft;
}

void fft_release(Fft *fft) {
  if (!fft)
    return;
  fork_safe_lock(&shared_lock);
  if (--fft->users == 0 && (fft->size < SMALLEST_KEPT || fft->size > LARGEST_KEPT)) {
    Fft **link = &shared;
    while (*link != fft)
      link = &(*link)->next;
    *link = fft->next;
    fft_free(fft);
  }
  fork_safe_unlock(&shared_lock);
}
