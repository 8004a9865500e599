// SPDX-License-Identifier: ISC
// The sums that a transition makes of a bank's rows: those of the selection after for each output,
// and in a fade then those of the one before.
#ifndef PINFOLD_CPU_SELECTED_TERMS_H
#define PINFOLD_CPU_SELECTED_TERMS_H

#include "cpu/products.h"
#include "lane/selection.h"

typedef struct {
  uint64_t serial; ///< Of the transition.
  uint32_t sums, fade_frames;
  size_t products; ///< The partitions in all terms.
  uint32_t *first_term;
  Term *full, *compact;
  float *weights;
} SelectedTerms;

/// With room for any transition on the table's level. NULL if there is no memory. Release them with
/// free. [not audio]
SelectedTerms *selected_terms_new(const SpectraTable *table);

/// [owner]
void selected_terms_list(SelectedTerms *selected, const FilterSpectra *filter,
                         const Transition *transition);

/// Has `products`, which are of one of the filter's stores, make those sums. [any thread]
void selected_terms_apply(const SelectedTerms *selected, Products *products);

/// Fades `count` frames that lie `first` frames into the block, from `before` to what `after`
/// holds. [any thread]
void selected_terms_fade(const SelectedTerms *selected, const float *before, float *after,
                         uint32_t first, uint32_t count);

#endif
