// SPDX-License-Identifier: ISC
// The scenarios that need a GPU. Their targets are for an H100 or better.
#include "suites/suites.h"

#include "base/numbers.h"
#include "record.h"

#include <math.h>

#define HALL_SECONDS 10

static RowSpec hall(const Session *session, PinfoldBackend backend, PinfoldTiming timing,
                    double seconds) {
  return session_spec(session, backend, timing, 2,
                      list_first_or(&session->request->ir_seconds, HALL_SECONDS), seconds);
}

// The resident kernel, unless only cufft is wanted.
static PinfoldBackend best_executor(const Session *session) {
  return session_wants(session, PINFOLD_BACKEND_RESIDENT) ? PINFOLD_BACKEND_RESIDENT
                                                          : PINFOLD_BACKEND_CUFFT;
}

void latency_through(Session *session, const List *vias) {
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_DIRECT, 3);
  const RowFigures floor = run_yardstick(session, spec, CHOICE_FLOOR);
  const RowFigures baseline = run_yardstick(session, spec, PINFOLD_BACKEND_BASELINE);
  FOR_EACH(via, *vias) {
    FOR_EACH_EXECUTOR(backend, session) {
      spec.kind = (RowKind)via->whole;
      spec.settings.backend = backend;
      const RowFigures *got = session_row(session, spec);
      const bool resident = backend == PINFOLD_BACKEND_RESIDENT;
      const Name name = name_of(&spec);
      session_target(session, got->p50_us / floor.p50_us, AT_MOST, resident ? 2.5 : 6,
                     "%s, p50 over the echo floor's", name.text);
      if (row_is_like_memcpy(&spec))
        session_target(session, got->p50_us / baseline.p50_us, AT_MOST, 1,
                       "%s, p50 over cudaMemcpy's", name.text);
    }
  }
}

void suite_latency(Session *session) {
  session_section(session, "latency", "Latency against the echo floor and cudaMemcpy");
  const List vias = wanted_vias(session);
  latency_through(session, &vias);
}

void suite_blocks(Session *session) {
  session_section(session, "blocks", "Every block size against cudaMemcpy");
  const List blocks = list_or(&session->request->blocks, every_block);
  const List vias = wanted_vias(session);
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_DIRECT, 1);
  double worst[ROW_LV2 + 1] = {0};
  FOR_EACH(block, blocks) {
    spec.settings.block = block->whole;
    run_yardstick(session, spec, CHOICE_FLOOR);
    const RowFigures baseline = run_yardstick(session, spec, PINFOLD_BACKEND_BASELINE);
    FOR_EACH(via, vias) {
      FOR_EACH_EXECUTOR(backend, session) {
        spec.kind = (RowKind)via->whole;
        spec.settings.backend = backend;
        const double ratio = session_row(session, spec)->p50_us / baseline.p50_us;
        if (row_is_like_memcpy(&spec) && (isnan(ratio) || ratio > worst[spec.kind]))
          worst[spec.kind] = ratio;
      }
    }
  }
  spec.settings.backend = PINFOLD_BACKEND_CUFFT;
  FOR_EACH(via, vias) {
    spec.kind = (RowKind)via->whole;
    if (session_wants(session, PINFOLD_BACKEND_CUFFT))
      session_target(session, worst[spec.kind], AT_MOST, 1,
                     "%s, p50 over cudaMemcpy's at its worst block size", name_of(&spec).text);
  }
}

static void run_crowd(Session *session, RowSpec spec) {
  const List vias = wanted_vias(session);
  FOR_EACH(via, vias) {
    spec.kind = (RowKind)via->whole;
    spec.visitors = spec.kind == ROW_API;
    const RowFigures *got = session_row(session, spec);
    expect_p99(session, &spec, got, 1);
    const RowFigures unknown = figures_unknown();
    expect_to_hold(session, &spec, !spec.visitors || got->visits > 0 ? got : &unknown);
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
  session_section(session, "instances", "Many instances in one callback");
  const List *timings = &session->request->timings;
  for (size_t i = 0; i < COUNT_OF(crowds); i++) {
    if (!session_wants(session, crowds[i].backend) ||
        (timings->count && !list_has(timings, crowds[i].timing)))
      continue;
    RowSpec spec = hall(session, crowds[i].backend, crowds[i].timing, 3);
    spec.instances = crowds[i].count;
    run_crowd(session, spec);
  }
}

void suite_large(Session *session) {
  session_section(session, "large", "A matrix of 128x128 paths of 10 s");
  const RowSpec spec =
      session_spec(session, best_executor(session), PINFOLD_TIMING_DIRECT, 128, HALL_SECONDS, 60);
  const RowFigures *got = session_row(session, spec);
  expect_to_hold(session, &spec, got);
  expect_p99(session, &spec, got, 0.25);
  session_target(session, got->cpu_percent, AT_MOST, 10, "per cent of one core");
  session_target(session, got->peak_host_bytes / BYTES_PER_MB, AT_MOST, 4096,
                 "host memory at its peak, in MB");
}

void suite_tail(Session *session) {
  session_section(session, "tail", "The CPU time that a GPU saves");
  const RowSpec paced = session_spec(session, best_executor(session), PINFOLD_TIMING_DIRECT, 64,
                                     list_first_or(&session->request->ir_seconds, 2), 2);
  RowSpec flat_out = paced;
  flat_out.free_running = true;
  // A CPU may not keep pace with this matrix, so its cost is what it needs flat out.
  const RowFigures zita = run_yardstick(session, flat_out, CHOICE_ZITA);
  flat_out.settings.backend = PINFOLD_BACKEND_CPU;
  flat_out.settings.timing = PINFOLD_TIMING_AUTO;
  const double on_cpu = session->request->alone ? NAN : session_row(session, flat_out)->cpu_percent;
  const double on_gpu = session_row(session, paced)->cpu_percent;
  session_target(session, on_gpu / zita.cpu_percent, AT_MOST, 0.01, "CPU time over zita's");
  session_target(session, on_gpu / on_cpu, AT_MOST, 1, "CPU time over the cpu back end's");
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

static void run_disturbed(Session *session, RowSpec spec, List vias) {
  spec.instances = 2;
  // The echo's worst case shows how long the GPU really was away.
  RowSpec witness = spec;
  witness.seconds = fmin(spec.seconds, 2);
  run_yardstick(session, witness, CHOICE_FLOOR);
  FOR_EACH(via, vias) {
    FOR_EACH_EXECUTOR(backend, session) {
      spec.kind = (RowKind)via->whole;
      spec.settings.backend = backend;
      const RowFigures *got = session_row(session, spec);
      expect_to_hold(session, &spec, got);
      expect_p99(session, &spec, got, 0.1);
    }
  }
}

void suite_shared(Session *session) {
  session_section(session, "shared", "Beside a process that keeps the GPU busy");
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_HYBRID, 60);
  spec.hog = true;
  run_disturbed(session, spec, wanted_vias(session));
}

void suite_stalls(Session *session) {
  session_section(session, "stalls", "Stalls of the GPU, with more slack");
  RowSpec spec = hall(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_HYBRID, 5);
  spec.stall_ms = session->request->stall_ms > 0 ? session->request->stall_ms : 20;
  if (spec.settings.slack_ms == 0)
    spec.settings.slack_ms = (float)(2 * spec.stall_ms);
  run_disturbed(session, spec, wanted_vias(session));
}

void suite_overflow(Session *session) {
  session_section(session, "overflow",
                  "Filters in mapped host memory: past 256 MB, then all of one");
  FOR_EACH_EXECUTOR(backend, session) {
    RowSpec spec = session_spec(session, backend, first_timing(session), 16, HALL_SECONDS, 3);
    spec.settings.gpu_memory = 256 << 20;
    expect_to_hold(session, &spec, session_row(session, spec));
    spec.inputs = spec.outputs = 2;
    spec.settings.gpu_memory = 1;
    expect_to_hold(session, &spec, session_row(session, spec));
  }
}
