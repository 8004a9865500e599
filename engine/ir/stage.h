// SPDX-License-Identifier: ISC
// One step of the loader: a rule that makes each path of a filter, and a walk over a filter's taps.
#ifndef PINFOLD_IR_STAGE_H
#define PINFOLD_IR_STAGE_H

#include <pinfold/filter.h>

#include <stdbool.h>

typedef struct {
  uint64_t length; ///< 0: there is no such path.
  uint32_t key;    ///< Paths with one key have the same taps, and share them.
} StagePath;

typedef struct {
  uint32_t inputs, outputs, rate;
  uint32_t key_count;
  StagePath (*describe)(const void *context, uint32_t input, uint32_t output);
  /// Fills `taps`, which start as zeros. Calls never overlap.
  PinfoldStatus (*produce)(void *context, uint32_t input, uint32_t output, float *taps,
                           size_t length, PinfoldError *why);
  void (*release)(void *context);
  void *context;
} Stage;

/// The bytes of taps that a filter may hold, where the caller sets no limit.
uint64_t stage_default_memory(void);

/// Makes every path now if they fit in `memory` bytes, and otherwise whenever one is read. Takes
/// over the context, also on failure.
PinfoldStatus stage_build(const Stage *stage, uint64_t memory, PinfoldFilter **filter,
                          PinfoldError *why);

/// Makes a filter of `count` outputs from `first`, times `gain`.
PinfoldStatus stage_select(PinfoldFilter *from, uint32_t first, uint32_t count, double gain,
                           uint64_t memory, PinfoldFilter **filter, PinfoldError *why);

/// One distinct response of a filter.
typedef struct {
  const float *taps;
  size_t length;
  uint32_t response;
  uint32_t paths; ///< How many of the chosen paths have these taps.
} Visit;

typedef PinfoldStatus Visitor(void *context, const Visit *visit, PinfoldError *why);

/// Whether there is a path from `i` to `o`, and `input` and `output` name it or are PINFOLD_ALL.
bool is_chosen(const PinfoldFilter *filter, uint32_t i, uint32_t o, uint32_t input,
               uint32_t output);

/// Shows `visitor` the taps of each path that is_chosen.
PinfoldStatus visit_paths(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                          Visitor *visitor, void *context, PinfoldError *why);

#endif
