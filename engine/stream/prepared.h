// SPDX-License-Identifier: ISC
// A filter that is ready to run on one plan. It never changes, and equal ones are held once in a
// process, whatever file or buffer they came from. For any thread but audio.
#ifndef PINFOLD_STREAM_PREPARED_H
#define PINFOLD_STREAM_PREPARED_H

#include "stream/standby.h"

/// All that prepared filters must agree in to be equal, but for their taps.
typedef struct {
  Digest tables;
  uint64_t gpu_memory;
  uint32_t inputs, outputs, rate, device;
} PreparedKey;

typedef struct PreparedFilter PreparedFilter;
struct PreparedFilter {
  uint32_t table_count;
  SpectraTable tables[PINFOLD_MAX_LEVELS]; ///< Of the levels that are not silent.
  uint32_t first_lane;                     ///< 1 where the first is a head on the CPU, else 0.
  HeadSpectra *head;
  const Executor *executor;
  Spectra *spectra; ///< For the other tables; NULL if there are none.

  StandbyFilter standby; ///< It has no parts unless the GPU has the first taps.

  PreparedKey key;
  Digest taps[PINFOLD_MAX_LEVELS];
  _Atomic uint32_t references;
  PreparedFilter *next;
};

/// Lays out the tables of `filter`, which may be NULL and outlives prepared_complete.
PinfoldStatus prepared_begin(const PinfoldFilter *filter, const Choice *choice,
                             const PinfoldSettings *settings, PreparedFilter **prepared,
                             PinfoldError *why);

/// Makes the spectra for a stage, or exchanges `*prepared` for an equal filter that has them.
/// `stage` is NULL if there are no lanes. `earlier` is the filter that it replaces, or NULL, and
/// `would_free` says that making way would free that one's spectra.
PinfoldStatus prepared_complete(PreparedFilter **prepared, Stage *stage,
                                const PinfoldSettings *settings, const PreparedFilter *earlier,
                                bool would_free, PinfoldError *why);

/// No job of the caller's needs it, and the stage is still there. NULL is ignored.
void prepared_unref(PreparedFilter *prepared);

#endif
