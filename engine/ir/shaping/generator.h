// SPDX-License-Identifier: ISC
// A rule that makes each path of a filter. Each step of the loader is one, so that a matrix too
// large to hold goes through all of them path by path.
#ifndef PINFOLD_IR_SHAPING_GENERATOR_H
#define PINFOLD_IR_SHAPING_GENERATOR_H

#include "lane/filter.h"

typedef struct {
  uint64_t length; ///< 0: there is no such path.
  uint32_t key;    ///< Paths with one key have the same taps, and share them.
} GeneratedPath;

typedef struct {
  uint32_t inputs, outputs, rate;
  uint32_t key_count;
  DryMatch dry;
  RowMap *map; ///< If there is one, the inputs are rows, and the result is their bank.
  GeneratedPath (*describe)(const void *context, uint32_t input, uint32_t output);
  /// Fills `taps`, which start as zeros. Calls never overlap.
  PinfoldStatus (*produce)(void *context, uint32_t input, uint32_t output, float *taps,
                           size_t length, PinfoldError *why);
  void (*release)(void *context);
  void *context;
} Generator;

/// The bytes of taps that a filter may hold, where the caller sets no limit.
uint64_t generator_default_memory(void);

/// Refuses a path past the limit.
PinfoldStatus generator_check_length(uint64_t length, PinfoldError *why);

/// Makes every path now if they fit in `memory` bytes, and otherwise whenever one is read. Takes
/// over the context, also on failure.
PinfoldStatus generator_build(const Generator *generator, uint64_t memory, PinfoldFilter **filter,
                              PinfoldError *why);

/// Makes a filter of `count` outputs from `first`, times `gain`. A bank gives a bank.
PinfoldStatus generator_select(PinfoldFilter *from, uint32_t first, uint32_t count, double gain,
                               uint64_t memory, PinfoldFilter **filter, PinfoldError *why);

/// Makes the fixed filter of a bank's first choice, whose taps are summed when they are read.
PinfoldStatus generator_fix(PinfoldFilter *bank, PinfoldFilter **filter, PinfoldError *why);

#endif
