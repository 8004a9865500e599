// SPDX-License-Identifier: ISC
// A walk over a filter's taps, whether it holds them or reads them from a source.
#ifndef PINFOLD_IR_ANALYSIS_VISIT_H
#define PINFOLD_IR_ANALYSIS_VISIT_H

#include <pinfold/filter.h>

#include <stdbool.h>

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
