// SPDX-License-Identifier: ISC
// The scenarios that need a GPU. Their targets are for an H100 or better.
#include "suites/suites.h"

#include "core/numbers.h"
#include "record.h"

#include <math.h>

#define HALL_SECONDS 10
#define FOR_EACH_EXECUTOR(backend, session)                                                        \
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_RESIDENT, session)

static RowSpec hall(const Session *session, PinfoldBackend backend, PinfoldTiming timing,
                    double seconds) {
  RowSpec spec = session_spec(session, backend, timing, 2, HALL_SECONDS, seconds);
  spec.kind = first_via(session);
  return spec;
}

// The resident kernel, unless only cufft is wanted.
static PinfoldBackend best_executor(const Session *session) {
  return session_wants(session, PINFOLD_BACKEND_RESIDENT) ? PINFOLD_BACKEND_RESIDENT
                                                          : PINFOLD_BACKEND_CUFFT;
}

static void expect_no_miss(Session *session, const RowSpec *spec, const RowFigures *got) {
  session_target(session, missed_deadlines(got), AT_MOST, 0, "%s, %ux%u, missed deadlines in %g s",
                 pinfold_backend_name(spec->settings.backend), spec->inputs, spec->outputs,
                 spec->seconds);
}

static void expect_p99(Session *session, const RowSpec *spec, const RowFigures *got, double share) {
  session_target(
      session, got->p99_us / row_period_us(spec), AT_MOST, share,
      "%s %s, %u instance%s, p99 over the period", pinfold_backend_name(spec->settings.backend),
      pinfold_timing_name(spec->settings.timing), spec->instances, spec->instances == 1 ? "" : "s");
}

void latency_through(Session *session, const RowKind *vias, size_t via_count) {
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_DIRECT, 3);
  const RowFigures floor = run_yardstick(session, spec, CHOICE_FLOOR);
  const RowFigures baseline = run_yardstick(session, spec, PINFOLD_BACKEND_BASELINE);
  for (size_t v = 0; v < via_count; v++) {
    FOR_EACH_EXECUTOR(backend, session) {
      spec.kind = vias[v];
      spec.settings.backend = backend;
      const RowFigures *got = session_row(session, spec);
      const bool resident = backend == PINFOLD_BACKEND_RESIDENT;
      char name[32];
      snprintf(name, sizeof name, "%s by %s", pinfold_backend_name(backend),
               record_via_name(spec.kind));
      session_target(session, got->p50_us / floor.p50_us, AT_MOST, resident ? 2.5 : 6,
                     "%s, p50 over the echo floor's", name);
      if (resident)
        session_target(session, got->p99_us / floor.p99_us, AT_MOST, 3,
                       "%s, p99 over the echo floor's", name);
      session_target(session, got->p50_us / baseline.p50_us, AT_MOST, resident ? 0.5 : 1,
                     "%s, p50 over cudaMemcpy's", name);
    }
  }
}

void suite_latency(Session *session) {
  session_section(session, "latency", "Latency against the echo floor and cudaMemcpy");
  latency_through(session, &(RowKind){first_via(session)}, 1);
}

void suite_blocks(Session *session) {
  static const uint32_t usual_blocks[] = {64, 128, 256, 512, 1024, 2048, 4096, 0};
  session_section(session, "blocks", "Every block size against cudaMemcpy");
  const List blocks = list_or(&session->request->blocks, usual_blocks);
  double worst[PINFOLD_BACKEND_CUFFT + 1] = {0};
  FOR_EACH(block, blocks) {
    RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_DIRECT, 1);
    spec.settings.block = block->whole;
    run_yardstick(session, spec, CHOICE_FLOOR);
    const RowFigures baseline = run_yardstick(session, spec, PINFOLD_BACKEND_BASELINE);
    FOR_EACH_EXECUTOR(backend, session) {
      spec.settings.backend = backend;
      const double ratio = session_row(session, spec)->p50_us / baseline.p50_us;
      if (isnan(ratio) || ratio > worst[backend])
        worst[backend] = ratio;
    }
  }
  FOR_EACH_EXECUTOR(backend, session) {
    session_target(session, worst[backend], AT_MOST, 1,
                   "%s, p50 over cudaMemcpy's at its worst block size",
                   pinfold_backend_name(backend));
  }
}

void suite_instances(Session *session) {
  static const struct {
    PinfoldBackend backend;
    PinfoldTiming timing;
    uint32_t count;
  } crowds[] = {{PINFOLD_BACKEND_RESIDENT, PINFOLD_TIMING_DIRECT, 64},
                {PINFOLD_BACKEND_RESIDENT, PINFOLD_TIMING_HYBRID, 128},
                {PINFOLD_BACKEND_RESIDENT, PINFOLD_TIMING_PIPELINED, 512},
                {PINFOLD_BACKEND_CUFFT, PINFOLD_TIMING_HYBRID, 32}};
  session_section(session, "instances",
                  "Many instances in one callback, and one that comes and goes");
  const List *timings = &session->request->timings;
  for (size_t i = 0; i < COUNT_OF(crowds); i++) {
    if (!session_wants(session, crowds[i].backend) ||
        (timings->count && !list_has(timings, crowds[i].timing)))
      continue;
    RowSpec spec = hall(session, crowds[i].backend, crowds[i].timing, 3);
    spec.instances = crowds[i].count;
    spec.visitors = spec.kind == ROW_API;
    const RowFigures *got = session_row(session, spec);
    expect_p99(session, &spec, got, 1);
    if (spec.visitors)
      session_target(session, got->visits > 0 ? got->misses : NAN, AT_MOST, 0,
                     "%s, %u instances, misses while another came and went",
                     pinfold_backend_name(spec.settings.backend), spec.instances);
  }
}

void suite_large(Session *session) {
  session_section(session, "large", "A matrix of 128x128 paths of 10 s");
  const RowSpec spec =
      session_spec(session, best_executor(session), PINFOLD_TIMING_DIRECT, 128, HALL_SECONDS, 60);
  const RowFigures *got = session_row(session, spec);
  expect_no_miss(session, &spec, got);
  expect_p99(session, &spec, got, 0.25);
  session_target(session, got->cpu_percent, AT_MOST, 10, "per cent of one core");
  session_target(session, got->peak_host_bytes / BYTES_PER_MB, AT_MOST, 4096,
                 "host memory at its peak, in MB");
}

void suite_tail(Session *session) {
  session_section(session, "tail", "The CPU time that a GPU saves");
  const RowSpec paced =
      session_spec(session, best_executor(session), PINFOLD_TIMING_DIRECT, 64, 2, 2);
  RowSpec flat_out = paced;
  flat_out.free_running = true;
  // zita cannot keep pace with this matrix, so its cost is what it needs flat out.
  const RowFigures zita = run_yardstick(session, flat_out, CHOICE_ZITA);
  session_target(session, session_row(session, paced)->cpu_percent / zita.cpu_percent, AT_MOST,
                 0.01, "CPU time over zita's");
}

void suite_bandwidth(Session *session) {
  const BenchRequest *request = session->request;
  session_section(session, "bandwidth",
                  "The tail's multiply-accumulate, with its transforms and transfers");
  const double bandwidth = measure_bandwidth(session);
  const List lengths = list_or_one(&request->ir_seconds, (ListItem){.number = 2});
  const List matrices = list_or_one(&request->matrices, (ListItem){.whole = 64, .across = 64});
  FOR_EACH(matrix, matrices) {
    FOR_EACH(length, lengths) {
      FOR_EACH_EXECUTOR(backend, session) {
        RowSpec spec = session_spec(session, backend, PINFOLD_TIMING_DIRECT, matrix->whole,
                                    length->number, 0.3);
        spec.outputs = matrix->across;
        session_target(session, 100 * measure_last_level(session, spec) / bandwidth, AT_LEAST, 70,
                       "%s, %ux%u of %g s, per cent of the card's bandwidth",
                       pinfold_backend_name(backend), spec.inputs, spec.outputs, spec.ir_seconds);
      }
    }
  }
}

static void run_disturbed(Session *session, RowSpec spec) {
  spec.instances = 2;
  // The echo's worst case shows how long the GPU really was away.
  RowSpec witness = spec;
  witness.seconds = fmin(spec.seconds, 2);
  run_yardstick(session, witness, CHOICE_FLOOR);
  FOR_EACH_EXECUTOR(backend, session) {
    spec.settings.backend = backend;
    const RowFigures *got = session_row(session, spec);
    expect_no_miss(session, &spec, got);
    expect_p99(session, &spec, got, 0.1);
  }
}

void suite_shared(Session *session) {
  session_section(session, "shared", "Beside a process that keeps the GPU busy");
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_HYBRID, 60);
  spec.hog = true;
  run_disturbed(session, spec);
}

void suite_stalls(Session *session) {
  session_section(session, "stalls", "Stalls of the GPU, with more slack");
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_HYBRID, 5);
  if (spec.kind == ROW_LADSPA) // It has no control for the slack.
    spec.kind = ROW_API;
  spec.stall_ms = session->request->stall_ms > 0 ? session->request->stall_ms : 20;
  if (spec.settings.slack_ms == 0)
    spec.settings.slack_ms = (float)(2 * spec.stall_ms);
  run_disturbed(session, spec);
}

void suite_overflow(Session *session) {
  session_section(session, "overflow",
                  "Filters in mapped host memory: past 256 MB, then all of one");
  FOR_EACH_EXECUTOR(backend, session) {
    RowSpec spec = session_spec(session, backend, first_timing(session), 16, HALL_SECONDS, 3);
    spec.settings.gpu_memory = 256 << 20;
    expect_no_miss(session, &spec, session_row(session, spec));
    spec.inputs = spec.outputs = 2;
    spec.settings.gpu_memory = 1;
    expect_no_miss(session, &spec, session_row(session, spec));
  }
}
