// SPDX-License-Identifier: ISC
// One line of the benchmark's table: what to run, and what came of it.
#ifndef PINFOLD_BENCH_ROW_H
#define PINFOLD_BENCH_ROW_H

#include "row/figures.h"
#include "row/histogram.h"
#include "row/noise.h"

#include <pinfold/settings.h>

#define SPECTRUM_BYTES_PER_TAP 8

/// What most rows use, and what an engine plans for when it is told nothing.
#define USUAL_BLOCK 64u

/// The first three are the values of --via.
typedef enum { ROW_API, ROW_LADSPA, ROW_LV2, ROW_FLOOR, ROW_ZITA } RowKind;

typedef enum {
  SIGNAL_NOISE,
  SIGNAL_SILENCE,
  SIGNAL_FADING, ///< Noise from -600 dB down through the denormal numbers.
} RowSignal;

typedef struct RowSpec RowSpec;
typedef struct Subject Subject;

/// Makes a subject that is ready to sound. On failure it leaves one to be closed, or NULL.
typedef PinfoldStatus SubjectOpener(const RowSpec *spec, const NoiseMatrix *matrix,
                                    Subject **subject, PinfoldError *why);

struct RowSpec {
  RowKind kind;
  SubjectOpener *open; ///< For ROW_ZITA, which only pinfold-peers can run.
  PinfoldSettings settings;
  uint32_t inputs, outputs, instances;
  double ir_seconds;
  /// Unless it is 0, the filter is a bank, and takes the next of these sets every `move_frames`.
  uint32_t sets, move_frames;
  float follow_ms;
  double seconds;       ///< On the clock.
  double audio_seconds; ///< It goes on until this much has been processed, too.
  RowSignal signal;
  bool free_running;
  bool check_all;      ///< Otherwise a call's outputs are sampled where there are many.
  bool visitors;       ///< A further instance comes and goes.
  bool swaps;          ///< Each second, one instance gets another filter.
  bool hog;            ///< A second process keeps the GPU busy.
  double stall_ms;     ///< Other processes take the GPU for this long, twice a second.
  const char *scratch; ///< The absolute path of a folder for the files that plugins load.
};

typedef struct {
  RowFigures figures;
  PinfoldPlan plan; ///< Of the first instance. A plugin tells only its back end.
  Histogram calls;
} RowResult;

typedef struct {
  RowSpec spec;
  RowResult result;
  PinfoldStatus failed; ///< PINFOLD_BUSY if it could not keep up, or left its back end.
  PinfoldError why;
} Row;

/// Runs `row->spec` in a child process, and fills in the rest. A row whose output is wrong has
/// failed, but keeps its figures. [main thread]
void row_run(Row *row);

/// The child's part of that: a ChildJob from a RowSpec to a RowResult.
PinfoldStatus row_measure(const void *task, void *result, PinfoldError *why);

static inline bool row_has_plugins(const RowSpec *spec) {
  return spec->kind == ROW_LADSPA || spec->kind == ROW_LV2;
}

/// Whether the copies are all that sets it apart from the cudaMemcpy yardstick.
static inline bool row_is_like_memcpy(const RowSpec *spec) {
  return spec->settings.backend == PINFOLD_BACKEND_CUFFT &&
         spec->settings.timing == PINFOLD_TIMING_DIRECT;
}

static inline size_t row_taps(const RowSpec *spec) {
  const size_t taps = (size_t)(spec->ir_seconds * BENCH_RATE + 0.5);
  return taps ? taps : 1;
}

static inline bool row_wants_compact(const RowSpec *spec) {
  return spec->settings.precision == PINFOLD_PRECISION_COMPACT;
}

static inline double row_error_limit_db(const RowSpec *spec) {
  if (row_wants_compact(spec))
    return -80;
  return spec->inputs > 8 ? -105 : -120;
}

static inline double row_period_us(const RowSpec *spec) {
  return 1e6 * spec->settings.block / BENCH_RATE;
}

static inline int64_t row_period_ns(const RowSpec *spec) {
  return (int64_t)(1000 * row_period_us(spec));
}

#endif
