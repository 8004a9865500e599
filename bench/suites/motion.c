// SPDX-License-Identifier: ISC
// Filters that change while they play: what that costs, how soon it is heard, and how cleanly.
#include "suites/suites.h"

#include "motion/clients.h"
#include "motion/sidebands.h"
#include "record.h"

enum { EARS = 2, POSES_A_SECOND = 100 };

static void note(Session *session, const char *what, const char *unit, double value) {
  session_say(session, "%-52s %8.1f %s", what, value, unit);
  session_record(
      session, "motion",
      json_pack("{ss ss so}", "what", what, "unit", unit, "value", record_number(value)));
}

/// Returns whether there is a result. A program that is not installed is no failure.
static bool run_client(Session *session, ChildJob job, ClientTask task, void *result,
                       size_t bytes) {
  PinfoldError why;
  task.spec.scratch = session_scratch(session, &why);
  const PinfoldStatus status =
      task.spec.scratch ? child_run(job, &task, result, bytes, &why) : PINFOLD_IO_ERROR;
  if (status == PINFOLD_UNAVAILABLE)
    session_say(session, "  %s", why.message);
  else if (status)
    session_fail(session, "motion", &why);
  return !status;
}

static double client_cpu(Session *session, const RowSpec *spec, bool is_ssr) {
  double percent = 0;
  if (!run_client(session, client_measure_cpu, (ClientTask){*spec, is_ssr}, &percent,
                  sizeof percent))
    return NAN;
  note(session, is_ssr ? "ssr-brs, with the head still" : "pinfold jack, with the head turning",
       "% of a core", percent);
  return percent;
}

static void run_room(Session *session) {
  RowSpec spec = session_spec(session, PINFOLD_BACKEND_CPU, PINFOLD_TIMING_AUTO, EARS,
                              list_first_or(&session->request->ir_seconds, 2), 5);
  spec.inputs = 8;
  spec.sets = 72;
  spec.move_frames = BENCH_RATE / POSES_A_SECOND;
  const RowFigures *got = session_row(session, spec);
  expect_to_hold(session, &spec, got);
  session_target(session, got->cpu_percent, AT_MOST, 15, "a head in a room, %% of a core");

  const double own = client_cpu(session, &spec, false);
  const double peer =
      session->request->alone || isnan(own) ? NAN : client_cpu(session, &spec, true);
  session_target(session, own / peer, AT_MOST, 0.1, "on JACK, CPU time over SSR's");

  Lag lag = {NAN, NAN};
  if (!isnan(own) &&
      run_client(session, client_measure_lag, (ClientTask){.spec = spec}, &lag, sizeof lag)) {
    note(session, "from OSC to the new direct sound, median", "ms", lag.median_ms);
    note(session, "from OSC to the new direct sound, worst", "ms", lag.worst_ms);
  }
  session_target(session, lag.worst_ms, AT_MOST, 10 + row_period_us(&spec) / 1000,
                 "from OSC to the new direct sound, ms");
}

static void run_many_sources(Session *session, PinfoldBackend backend, uint32_t sources) {
  RowSpec spec = session_spec(session, backend, first_timing(session), EARS,
                              list_first_or(&session->request->ir_seconds, 1), 60);
  spec.inputs = sources;
  spec.sets = 16;
  spec.move_frames = spec.settings.block;
  spec.follow_ms = INFINITY;
  expect_to_hold(session, &spec, session_row(session, spec));
}

static double run_turn(Session *session, PinfoldInterpolation interpolation, const char *what) {
  const Turn turn = {session->request->head, interpolation};
  double level = NAN;
  PinfoldError why;
  if (child_run(sidebands_measure, &turn, &level, sizeof level, &why))
    session_fail(session, "motion", &why);
  else
    note(session, what, "dB", level);
  return level;
}

void suite_motion(Session *session) {
  session_section(session, "motion", "Filters that move");
  FOR_EACH_EXECUTOR(backend, session) {
    run_many_sources(session, backend, backend == PINFOLD_BACKEND_RESIDENT ? 256 : 64);
  }
  if (!session_wants(session, PINFOLD_BACKEND_CPU))
    return;
  run_room(session);
  double level = NAN;
  if (!session->request->head)
    session_say(session, "  With no --head, no tone is turned.");
  else if (!isnan(run_turn(session, PINFOLD_INTERPOLATE_NEAREST,
                           "sidebands of a turning tone, nearest")))
    level = run_turn(session, PINFOLD_INTERPOLATE_LINEAR, "sidebands of a turning tone, linear");
  session_target(session, level, AT_MOST, -60, "sidebands of a turning tone, dB");
}
