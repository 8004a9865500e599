// SPDX-License-Identifier: ISC
// What info finds out about a filter. [main thread]
#ifndef PINFOLD_CLI_FACTS_H
#define PINFOLD_CLI_FACTS_H

#include "loaded.h"

#include <pinfold/analysis.h>

enum { MOST_ROWS_LISTED = 32 };

/// Its ends count from 1, as in the whole matrix.
typedef struct {
  uint32_t input, output;
  PinfoldAnalysis analysis;
} Path;

typedef struct {
  const Options *options;
  const Loaded *loaded;
  const PinfoldIr *ir; ///< This and the next are its.
  const PinfoldFilter *filter;
  uint32_t delay, suggested_delay; ///< The filter's own, as given; and if its phase is linear.
  uint32_t inputs, outputs, rate, first_output;
  PinfoldAnalysis whole;
  float loudness_db; ///< NaN for a large matrix, where it means little and takes long.
  /// These take in the dry and wet levels.
  float output_gains_db[PINFOLD_MAX_CHANNELS], output_gains_hz[PINFOLD_MAX_CHANNELS];
  Path *paths; ///< All of them, or none.
  uint32_t path_count;
  Path chosen; ///< The one to show alone, unless its ends are 0.
  PinfoldPlan plan;
} Facts;

/// Fills in all but the ends of `chosen`. Without `every_path`, many paths are not looked at one by
/// one. Free `paths`, also after a failure.
bool facts_gather(Facts *facts, const Options *options, const Loaded *loaded, bool every_path);

static inline uint32_t first_compact_tap(const PinfoldPlan *plan) {
  return plan->compact_from > plan->latency ? plan->compact_from - plan->latency : 0;
}

#endif
