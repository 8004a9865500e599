// SPDX-License-Identifier: ISC
// A SOFA file's variables by the names of their dimensions, in whichever order they are stored:
// M measurements, R receivers, E emitters, N taps, and C for the three coordinates. [not audio]
#ifndef PINFOLD_IR_MOTION_SOFA_TABLE_H
#define PINFOLD_IR_MOTION_SOFA_TABLE_H

#include "ir/motion/hdf.h"

/// A size, an index or a stride for each dimension.
typedef struct {
  uint64_t m, r, e, n, c;
} Dimensions;

typedef struct {
  HdfVariable variable;
  Dimensions strides; ///< 0 along a dimension that it does not have.
  double *values;     ///< NULL if it is absent. The caller frees them.
} SofaTable;

/// Fails unless each dimension that is longer than 1 is a different one of `usual`. Those that the
/// file does not name get the names of `usual` in turn.
void sofa_table_name_axes(HdfFile *file, HdfVariable *variable, const char *usual);

/// 1 along a dimension that the variable does not have.
Dimensions sofa_table_sizes(const HdfVariable *variable);

/// Of a block of the variable, with these `counts` along its axes.
Dimensions sofa_table_strides(const HdfVariable *variable, const uint64_t *counts);

/// Reads a whole variable, whose dimensions must have the file's `sizes`, or be 1 long.
SofaTable sofa_table_read(HdfFile *file, const char *name, const char *usual, Dimensions sizes);

static inline uint64_t sofa_table_index(Dimensions strides, Dimensions at) {
  return strides.m * at.m + strides.r * at.r + strides.e * at.e + strides.n * at.n +
         strides.c * at.c;
}

/// 0 in an absent table.
static inline double sofa_table_at(const SofaTable *table, Dimensions at) {
  return table->values ? table->values[sofa_table_index(table->strides, at)] : 0;
}

#endif
