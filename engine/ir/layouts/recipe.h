// SPDX-License-Identifier: ISC
// A matrix as sums of terms, before any tap is made. Layouts, SOFA and .conf files all write one,
// so its size is known, and can be refused, before anything large is allocated.
#ifndef PINFOLD_IR_LAYOUTS_RECIPE_H
#define PINFOLD_IR_LAYOUTS_RECIPE_H

#include "ir/readers/clip_cache.h"
#include "lane/filter.h"

typedef enum { TERM_CLIP, TERM_DIRAC, TERM_HILBERT } TermKind;

/// `length` taps from tap `delay`, all counted at `rate`.
typedef struct {
  TermKind kind;
  uint32_t rate; ///< 0 until the recipe is settled.
  double gain;
  uint64_t delay, length;
  const Clip *clip;
  uint32_t channel;
  uint32_t half;     ///< The taps before a Hilbert transformer's centre.
  uint64_t offset;   ///< The clip's first frame.
  uint64_t end;      ///< The frame from which it counts as zeros.
  bool keeps_length; ///< A .conf gave it, so compensation moves the end too, as in jconvolver.
  uint32_t line;     ///< Of the .conf; else 0.
} Term;

typedef struct {
  Term *terms;
  size_t count;
} Sum;

#define MAX_TERMS (1u << 20)
#define MAX_FOREIGN_RATES 16u

/// A rate that is not the stream's, and what resampling from it does to the time.
typedef struct {
  uint32_t rate;
  DryMatch match;
} ForeignRate;

typedef struct {
  ClipCache clips;
  uint32_t inputs, outputs;
  /// The number of each path's sum, from 1, by input and then output. Paths may share one.
  uint32_t (*paths)[PINFOLD_MAX_CHANNELS];
  RowMap *map; ///< If there is one, the inputs are the rows of a bank.
  Sum *sums;
  uint32_t sum_count;
  size_t term_count;
  uint64_t longest; ///< A .conf's limit on a path; else 0.
  uint32_t rate;    ///< The stream's, once settled.
  /// The terms of each rate get the lag of every other too, so that all have one phase.
  ForeignRate foreign[MAX_FOREIGN_RATES];
  uint32_t foreign_count;
  DryMatch dry;
  Report *report; ///< Only while it is built.
} Recipe;

/// An empty one; NULL for want of memory.
Recipe *recipe_new(void);

/// Makes room for that many inputs in a recipe that is still empty.
PinfoldStatus recipe_make_room(Recipe *recipe, uint32_t inputs, PinfoldError *why);

/// NULL is ignored.
void recipe_free(Recipe *recipe);

/// A term for the whole of one channel.
Term term_of_channel(const Clip *clip, uint32_t channel);

/// Adds a term to a path, and to those that share its sum.
PinfoldStatus recipe_add(Recipe *recipe, uint32_t input, uint32_t output, const Term *term,
                         PinfoldError *why);

/// Gives every term its rate, and applies the compensation and the limit on length. Refuses a path
/// that is too long. The clips must then be loaded.
PinfoldStatus recipe_settle(Recipe *recipe, const PinfoldIrOptions *options, const char *name,
                            Report *report, PinfoldError *why);

/// The taps in sum `number`, from 1, of a recipe that is settled.
uint64_t recipe_sum_length(const Recipe *recipe, uint32_t number);

/// Stands for those taps.
Key recipe_sum_key(const Recipe *recipe, uint32_t number);

/// Makes them in `taps`, which start as zeros.
PinfoldStatus recipe_sum_taps(Recipe *recipe, uint32_t number, float *taps, PinfoldError *why);

/// Makes the filter, as generator_build does. Takes over the recipe, also on failure.
PinfoldStatus recipe_build(Recipe *recipe, uint64_t memory, Report *report, PinfoldFilter **filter,
                           PinfoldError *why);

#endif
