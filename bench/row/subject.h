// SPDX-License-Identifier: ISC
// Whatever a callback calls: an engine, a plugin or the echo.
#ifndef PINFOLD_BENCH_SUBJECT_H
#define PINFOLD_BENCH_SUBJECT_H

#include "row/reference.h"
#include "row/row.h"

#include <pinfold/engine.h>

/// The most subjects that are opened at once.
#define MOST_SETUP_THREADS 32u

/// More than a plugin needs to learn the period.
#define CALLS_TO_SHOW_PERIOD 20

/// What `stand_ins` stays at where a subject does not show them.
#define NOT_COUNTED UINT64_MAX

struct Subject {
  void (*process)(Subject *subject, const float *const *in, float *const *out, uint32_t frames);
  /// Sets at least `backend`, `latency` and `misses`.
  void (*stats)(const Subject *subject, PinfoldStats *stats);
  void (*close)(Subject *subject);
  /// May be NULL.
  void (*set_live)(Subject *subject, bool live);
  /// May be NULL. Called between callbacks; an error ends the row.
  PinfoldStatus (*maintain)(Subject *subject, PinfoldError *why);
  /// NULL, or it checks its own output: it is given blocks to keep, and compares them at the end.
  void (*keep)(Subject *subject, float *const *out);
  PinfoldStatus (*review)(const Subject *subject, Tally *tally, PinfoldError *why);
  PinfoldEngine *engine; ///< NULL unless it is one.
  double load_ms;
  /// It always drops what is late, so calls that ran flat out would leave its executor behind.
  bool needs_pace;
};

SubjectOpener subject_open_engine, subject_open_bank, subject_open_echo, subject_open_ladspa,
    subject_open_lv2;

/// Writes the file of noise and sets the environment for a row of plugins. [the only thread]
PinfoldStatus subject_prepare_plugins(const RowSpec *spec, const Noise *noise, PinfoldError *why);

/// Makes a subject of `bytes` around a new engine, which has no filter yet.
PinfoldStatus subject_new_engine(const RowSpec *spec, size_t bytes, Subject **subject,
                                 PinfoldError *why);

/// Gives a subject that is an engine a filter.
PinfoldStatus subject_load(Subject *subject, const RowSpec *spec, const NoiseMatrix *matrix,
                           PinfoldError *why);

#endif
