// SPDX-License-Identifier: ISC
// Everything that the benchmark can run. Each opens its own sections.
#ifndef PINFOLD_BENCH_SUITES_H
#define PINFOLD_BENCH_SUITES_H

#include "session.h"
#include "suite_list.h"

#include <math.h>

#define DECLARE_SUITE(name, gpu) void suite_##name(Session *session);
SUITES(DECLARE_SUITE)

/// The blocks from 64 to 4096, up to a 0.
extern const uint32_t every_block[];

/// Rows that the flags describe.
void run_grid(Session *session);
void run_quick(Session *session);

/// Rows over block size, IR length and channels: what a report charts.
void run_survey(Session *session);

void run_link(Session *session);
void run_capacity(Session *session);

/// The card's read bandwidth in bytes a second, measured, printed and recorded; NaN on failure.
double measure_bandwidth(Session *session);

/// The same for the spectra that the last level of a GPU plan reads, when it runs flat out.
double measure_last_level(Session *session, RowSpec spec);

/// The targets of `suite_latency`, through the API or a plugin.
void latency_through(Session *session, const List *vias);

/// Runs the yardstick `choice` for `spec`, unless it is not wanted or not there: then all is NaN.
RowFigures run_yardstick(Session *session, RowSpec spec, uint32_t choice);

/// The targets of a load that holds: no miss, no overrun and no stand-in.
void expect_to_hold(Session *session, const RowSpec *spec, const RowFigures *got);

/// The target of a p99 within `share` of the period.
void expect_p99(Session *session, const RowSpec *spec, const RowFigures *got, double share);

typedef struct {
  char text[128];
} Name;

/// What a target is about, such as "resident direct by lv2".
Name name_of(const RowSpec *spec);

/// The same with its size and conditions, such as "cufft hybrid by lv2, 128 of 2x2".
Name name_of_load(const RowSpec *spec);

/// The back ends from `first` on that the session wants.
#define FOR_EACH_BACKEND(backend, first, session)                                                  \
  for (PinfoldBackend(backend) = (first); (backend) <= PINFOLD_BACKEND_CUFFT; (backend)++)         \
    if (session_wants((session), (backend)))

/// The GPU's among them.
#define FOR_EACH_EXECUTOR(backend, session)                                                        \
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_RESIDENT, session)

/// What --via says; by default the API.
static inline List wanted_vias(const Session *session) {
  return list_or_one(&session->request->vias, (ListItem){.whole = ROW_API});
}

static inline bool wants_gpu_rows(const Session *session) {
  return session_wants(session, PINFOLD_BACKEND_RESIDENT) ||
         session_wants(session, PINFOLD_BACKEND_CUFFT);
}

/// The back end that auto picks here for a large load.
static inline PinfoldBackend best_backend(const Session *session) {
  return session->machine.has_gpu ? session->machine.gpu.choice : PINFOLD_BACKEND_CPU;
}

/// auto, unless --timing says otherwise.
static inline PinfoldTiming first_timing(const Session *session) {
  return (PinfoldTiming)session->request->timings.items[0].whole;
}

/// Misses, overruns and, where they were counted, stand-ins. A load holds only if there are none.
static inline double late_calls(const RowFigures *got) {
  return got->misses + got->overruns + fmax(got->stand_ins, 0);
}

/// Whether a paced row kept up, but for stray late calls that may be the machine's doing.
static inline bool keeps_up(const RowSpec *spec, const RowFigures *got) {
  return got->p99_us <= row_period_us(spec) && late_calls(got) <= got->calls / 100;
}

#endif
