// SPDX-License-Identifier: ISC
// Rows for every combination of the lists on the command line.
#include "suites/suites.h"

#include "base/numbers.h"

#define USUAL_SECONDS 2
#define USUAL_IR_SECONDS 10

static const uint32_t usual_timings[] = {PINFOLD_TIMING_DIRECT, PINFOLD_TIMING_HYBRID, 0};

// They come first, so that each row after them can show its ratios.
static void run_yardsticks(Session *session, RowSpec work) {
  const BenchRequest *request = session->request;
  const bool gpu = wants_gpu_rows(session) && work.instances == 1 && work.signal == SIGNAL_NOISE;
  const struct {
    uint32_t choice;
    bool fitting;
  } yardsticks[] = {{CHOICE_FLOOR, gpu},
                    {PINFOLD_BACKEND_BASELINE, gpu},
                    {CHOICE_ZITA, session_wants(session, PINFOLD_BACKEND_CPU)}};
  for (size_t i = 0; i < COUNT_OF(yardsticks); i++)
    if (list_has(&request->backends, yardsticks[i].choice))
      session_row(session, session_yardstick(work, yardsticks[i].choice));
    else if (yardsticks[i].fitting)
      run_yardstick(session, work, yardsticks[i].choice);
}

static void run_backend(Session *session, RowSpec spec, PinfoldBackend backend) {
  const BenchRequest *request = session->request;
  const bool gpu = backend >= PINFOLD_BACKEND_RESIDENT;
  const List timings =
      gpu ? list_or(&request->timings, usual_timings)
          : list_or_one(&request->timings, (ListItem){.whole = PINFOLD_TIMING_AUTO});
  const List vias = wanted_vias(session);
  bool without_latency = false;
  spec.settings.backend = backend;
  FOR_EACH(timing, timings) {
    // On the CPU, every timing that adds no latency is the same.
    if (backend == PINFOLD_BACKEND_CPU && timing->whole != PINFOLD_TIMING_PIPELINED) {
      if (without_latency)
        continue;
      without_latency = true;
    }
    spec.settings.timing = (PinfoldTiming)timing->whole;
    FOR_EACH(via, vias) {
      spec.kind = (RowKind)via->whole;
      session_row(session, spec);
    }
  }
}

static void run_work(Session *session, RowSpec work) {
  run_yardsticks(session, work);
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_AUTO, session) {
    run_backend(session, work, backend);
  }
}

static RowSpec flagged_spec(const Session *session, double usual_seconds) {
  const BenchRequest *request = session->request;
  RowSpec spec = session_spec(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_AUTO, 2,
                              USUAL_IR_SECONDS, usual_seconds);
  spec.free_running = request->free_running;
  spec.visitors = request->visitors;
  spec.swaps = request->swaps;
  spec.hog = request->hog;
  spec.stall_ms = request->stall_ms;
  return spec;
}

static void run_filter(Session *session, RowSpec work) {
  const BenchRequest *request = session->request;
  const List instances = list_or_one(&request->instances, (ListItem){.whole = 1});
  const List signals = list_or_one(&request->signals, (ListItem){.whole = SIGNAL_NOISE});
  const List blocks = list_or(&request->blocks, every_block);
  FOR_EACH(count, instances) {
    FOR_EACH(signal, signals) {
      FOR_EACH(block, blocks) {
        work.instances = count->whole;
        work.signal = (RowSignal)signal->whole;
        work.settings.block = block->whole;
        run_work(session, work);
      }
    }
  }
}

void run_grid(Session *session) {
  const BenchRequest *request = session->request;
  const List matrices = list_or_one(&request->matrices, (ListItem){.whole = 2, .across = 2});
  const List lengths = list_or_one(&request->ir_seconds, (ListItem){.number = USUAL_IR_SECONDS});
  session_section(session, "grid",
                  request->free_running ? "Callbacks, flat out"
                                        : "Callbacks, paced like a sound card");
  RowSpec work = flagged_spec(session, USUAL_SECONDS);
  FOR_EACH(matrix, matrices) {
    FOR_EACH(length, lengths) {
      work.inputs = matrix->whole;
      work.outputs = matrix->across;
      work.ir_seconds = length->number;
      run_filter(session, work);
    }
  }
}

void run_survey(Session *session) {
  static const struct {
    uint32_t channels;
    float ir_seconds;
    uint32_t block;
  } points[] = {{2, 10, 64},     {2, 10, 256},  {2, 10, 1024}, {2, 10, 4096},
                {2, 0.125F, 64}, {2, 0.5F, 64}, {2, 2, 64},    {1, 2, 64},
                {4, 2, 64},      {8, 2, 64},    {16, 2, 64}};
  session_section(session, "survey", "Callbacks by block size, IR length and channels");
  RowSpec work = flagged_spec(session, 1);
  for (size_t i = 0; i < COUNT_OF(points); i++) {
    work.inputs = work.outputs = points[i].channels;
    work.ir_seconds = points[i].ir_seconds;
    work.settings.block = points[i].block;
    run_work(session, work);
  }
}

void run_quick(Session *session) {
  static const uint32_t usual_blocks[] = {64, 256, 1024, 0};
  const BenchRequest *request = session->request;
  const uint32_t choice =
      request->backends.count ? request->backends.items[0].whole : best_backend(session);
  session_section(
      session, "quick",
      first_timing(session) == PINFOLD_TIMING_PIPELINED
          ? "A true-stereo hall of 10 s, paced like a sound card"
          : "A true-stereo hall of 10 s with no added latency, paced like a sound card");
  const List blocks = list_or(&request->blocks, usual_blocks);
  FOR_EACH(block, blocks) {
    RowSpec spec = session_spec(session, choice, first_timing(session), 2, USUAL_IR_SECONDS, 0.5);
    spec.settings.block = block->whole;
    session_row(session, spec);
  }
}
