// SPDX-License-Identifier: ISC
// The inside of a filter: distinct responses, and a grid of paths that name them.
#ifndef PINFOLD_LANE_FILTER_H
#define PINFOLD_LANE_FILTER_H

#include "base/allpass.h"
#include "lane/row_map.h"

#include <pinfold/filter.h>

#include <stdatomic.h>
#include <stdbool.h>

/// The taps of one or more paths.
typedef struct {
  float *taps; ///< NULL when they come from the source.
  size_t length;
  uint32_t users;         ///< Paths that name it; 0 marks a free entry.
  uint32_t input, output; ///< What the source calls it.
} Response;

#define NO_RESPONSE UINT32_MAX
/// Of rows times outputs.
#define MAX_BANK_PATHS (1u << 22)

/// What the dry signal must do to match a filter. All zeros is nothing.
typedef struct {
  uint32_t first_output, all_outputs; ///< The matrix that the filter is a slice of.
  uint32_t latency;                   ///< The filter's own delay.
  Allpass lag;                        ///< The delay that resampling gave every path.
  float band;     ///< For shaping: the share of the spectrum that resampling kept.
  uint32_t onset; ///< For shaping: the frames of that delay that are silent.
} DryMatch;

struct PinfoldFilter {
  atomic_uint references;
  uint32_t inputs, outputs, rate;
  uint32_t path_count;
  uint32_t response_count; ///< Entries of `responses` that were ever used.
  uint32_t free_responses; ///< Those of them that are free again.
  uint32_t *paths;         ///< A response or NO_RESPONSE, by output and then input.
  Response *responses;
  PinfoldSource source;
  DryMatch dry;
  PinfoldFilter *rows; ///< NULL unless it is a bank, as is the next: see lane/bank.h.
  RowMap *map;
};

/// What holds the taps: a bank's rows, or else the filter itself. [any thread]
static inline PinfoldFilter *filter_stored(PinfoldFilter *filter) {
  return filter->rows ? filter->rows : filter;
}

static inline uint32_t filter_response_of(const PinfoldFilter *filter, uint32_t input,
                                          uint32_t output) {
  return filter->paths[output * filter->inputs + input];
}

/// Refuses channel counts and rates past the limits. [not audio]
PinfoldStatus filter_check_dimensions(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                      PinfoldError *why);

/// As pinfold_filter_new, for the rows of a bank, which are more than a stream has inputs.
/// [not audio]
PinfoldStatus filter_new_rows(uint64_t rows, uint32_t outputs, uint32_t rate,
                              PinfoldFilter **filter, PinfoldError *why);

/// As pinfold_filter_set_path, but takes over `taps`, from malloc, also on failure. [owner]
PinfoldStatus filter_adopt_path(PinfoldFilter *filter, uint32_t input, uint32_t output, float *taps,
                                size_t length, PinfoldError *why);

/// Reads `count` taps from `first`, with zeros before tap 0 and past the end. [not audio]
PinfoldStatus filter_read_response(const PinfoldFilter *filter, uint32_t response, int64_t first,
                                   size_t count, float *taps, PinfoldError *why);

/// Whether those taps are known to be zero without asking the source. [not audio]
bool filter_response_is_silent(const PinfoldFilter *filter, uint32_t response, int64_t first,
                               size_t count);

/// The gain from an input to an output in the dry signal. [any thread]
float filter_dry_gain(uint32_t inputs, uint32_t outputs, uint32_t input, uint32_t output);

#endif
