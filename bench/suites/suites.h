// SPDX-License-Identifier: ISC
// Everything that the benchmark can run. Each opens its own sections.
#ifndef PINFOLD_BENCH_SUITES_H
#define PINFOLD_BENCH_SUITES_H

#include "session.h"

/// In the order of suite_table, after "all".
#define SUITE_NAMES                                                                                \
  "all|latency|blocks|instances|large|tail|bandwidth|shared|stalls|overflow|cpu|silence|fft|auto|" \
  "plugins|"                                                                                       \
  "load|render|soak"

typedef enum { GPU_UNUSED, GPU_OPTIONAL, GPU_NEEDED } GpuUse;

typedef struct {
  void (*run)(Session *session);
  GpuUse gpu;
} Suite;

#define SUITE_COUNT 17u
extern const Suite suite_table[SUITE_COUNT];

/// Rows that the flags describe.
void run_grid(Session *session);
void run_quick(Session *session);

/// Rows over block size, IR length and channels: what a report charts.
void run_survey(Session *session);

void run_link(Session *session);
void run_capacity(Session *session);

void suite_latency(Session *session);
void suite_blocks(Session *session);
void suite_instances(Session *session);
void suite_large(Session *session);
void suite_tail(Session *session);
void suite_bandwidth(Session *session);
void suite_shared(Session *session);
void suite_stalls(Session *session);
void suite_overflow(Session *session);
void suite_cpu(Session *session);
void suite_silence(Session *session);
void suite_fft(Session *session);
void suite_auto(Session *session);
void suite_plugins(Session *session);
void suite_load(Session *session);
void suite_render(Session *session);
void suite_soak(Session *session);

/// The card's read bandwidth in bytes a second, measured, printed and recorded; NaN on failure.
double measure_bandwidth(Session *session);

/// The same for the spectra that the last level of a GPU plan reads, when it runs flat out.
double measure_last_level(Session *session, RowSpec spec);

/// The targets of `suite_latency`, through the API or a plugin.
void latency_through(Session *session, const RowKind *vias, size_t via_count);

/// Runs the yardstick `choice` for `spec`, unless it is not wanted or not there: then all is NaN.
RowFigures run_yardstick(Session *session, RowSpec spec, uint32_t choice);

/// The back ends from `first` on that the session wants.
#define FOR_EACH_BACKEND(backend, first, session)                                                  \
  for (PinfoldBackend(backend) = (first); (backend) <= PINFOLD_BACKEND_CUFFT; (backend)++)         \
    if (session_wants((session), (backend)))

/// How --via says to call a stereo convolver.
static inline RowKind first_via(const Session *session) {
  return (RowKind)session->request->vias.items[0].whole;
}

/// auto, unless --timing says otherwise.
static inline PinfoldTiming first_timing(const Session *session) {
  return (PinfoldTiming)session->request->timings.items[0].whole;
}

static inline double missed_deadlines(const RowFigures *figures) {
  return figures->misses + figures->overruns;
}

#endif
