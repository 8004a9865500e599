// SPDX-License-Identifier: ISC
// The inner loops, once for each instruction set.
//
// Overlap-save works as well with negacyclic convolution as with cyclic, and a real window of 2P
// frames modulo x^2P + 1 is a complex one of P points modulo x^P - i: the older block is the real
// part and the newer one the imaginary part. So a spectrum is P complex bins with no special case,
// and the half of the result that is wanted is its imaginary part.
//
// The transform splits x^2n - w into x^n - sqrt(w) and x^n + sqrt(w), down to single bins. These
// factors form a binary tree in which the root is node 1 and node n has the children 2n and 2n + 1.
// All butterflies of a node share their twiddles, and the bins stay in the order they fall.
//
// A spectrum is a row of tiles. A tile is TILE_VECTORS pairs of a real and an imaginary vector.
#ifndef PINFOLD_CPU_KERNELS_H
#define PINFOLD_CPU_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TILE_VECTORS 4u

/// s, s^2 and s^3, where s^4 is the node's w.
typedef struct {
  struct {
    float re, im;
  } power[3];
} NodeTwiddles;

typedef struct {
  uint32_t tiles;
  NodeTwiddles *nodes; ///< By node, down to those that are one tile.
  /// For each tile, the complex vectors for its nodes within a vector: those that split a vector
  /// into fours, then the three that split the fours.
  float *leaves;
} Twiddles;

/// How many complex vectors of twiddles split vectors of `width` floats into fours.
#define QUAD_TWIDDLES(width) ((width) / 4u - 1u)

/// The partitions from `from` up to `to`.
typedef struct {
  uint32_t from, to;
} Span;

/// Consecutive partitions of one path.
typedef struct {
  uint32_t input;
  uint32_t index; ///< Where the first of them is stored.
  Span span;
} Term;

/// Sums of products. Spectra are stored by tile, so that a sum reads its memory in order.
typedef struct {
  const void *filter; ///< By tile, then stored partition.
  /// NULL where the filter is floats. Else it is 16-bit integers, and each tile has its factor
  /// here.
  const float *scales;
  const float *input; ///< By input, then tile, then place.
  const Term *terms;
  const float *weights;       ///< For each term; or NULL.
  const uint32_t *first_term; ///< For each output, and one past the last.
  const Span *sounding;       ///< For each input; the partitions outside it meet silence.
  Span wanted;                ///< The partitions to sum.
  size_t stored;
  uint32_t tiles, outputs;
  uint32_t depth, newest; ///< Partition p meets place (newest + p) % depth.
  const float *addend;    ///< What the sums start from, laid out as they are. NULL for zero.
  float *sums;            ///< By output, then tile.
} Products;

/// Spectra and work space are 64-byte aligned; audio need not be. [any thread]
typedef struct {
  const char *name;
  uint32_t width; ///< Floats in a vector.

  /// Transforms two blocks. Tile t goes to `spectrum + t * stride`. `work` holds one spectrum, and
  /// may be `spectrum` where the tiles are adjacent.
  void (*forward)(const Twiddles *twiddles, const float *older, const float *newer, float *work,
                  float *spectrum, size_t stride);
  /// Gives the newer block, times the partition size, and destroys `spectrum`.
  void (*inverse)(const Twiddles *twiddles, float *spectrum, float *newer);
  /// Makes the sums from `from` up to `to`. Sum u is tile u / outputs of output u % outputs.
  void (*multiply)(const Products *products, size_t from, size_t to);
  float (*dot)(const float *a, const float *b, size_t count);
  /// Whether all samples are zero. `count` is a multiple of the bins in a tile.
  bool (*is_silent)(const float *samples, size_t count);
} Kernels;

extern const Kernels kernels_portable, kernels_neon, kernels_avx2, kernels_avx512;

static inline uint32_t kernels_tile_bins(const Kernels *kernels) {
  return TILE_VECTORS * kernels->width;
}

static inline size_t kernels_tile_floats(const Kernels *kernels) {
  return 2 * (size_t)kernels_tile_bins(kernels);
}

/// The sets that this machine runs, best first; NULL past the last. [any thread]
const Kernels *kernels_available(uint32_t index);

/// The best set for a partition of `size`, but none better than PINFOLD_SIMD names. [not audio]
const Kernels *kernels_for(uint32_t size);

#endif
