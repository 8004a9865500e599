// SPDX-License-Identifier: ISC
// Searches for the most instances, and the largest matrix, that hold.
#include "suites/suites.h"

#include "base/numbers.h"
#include "record.h"

#include <math.h>

#define MOST_OF_CORES 0.9
enum { MOST_INSTANCES = 2048, PRECISION = 8 /* Stops within an eighth. */ };

typedef enum { GROW_INSTANCES, GROW_MATRIX } Growth;

// The share of the machine that the row took, by its callback or its CPU time; 0 if it did not
// hold.
static double try_size(Session *session, RowSpec spec, Growth growth, uint32_t size) {
  if (growth == GROW_MATRIX)
    spec.inputs = spec.outputs = size;
  else
    spec.instances = size;
  // A stray late call may be the machine's doing, so it gets one more try.
  for (int tries = 0; tries < 2; tries++) {
    const RowFigures *got = session_trial(session, spec);
    if (!keeps_up(&spec, got))
      break;
    // Long partitions have so much slack that a try can end before workers that lag miss anything.
    const double of_cores = got->cpu_percent / 100 / (double)session->machine.cores;
    if (of_cores > MOST_OF_CORES)
      break;
    if (late_calls(got) == 0)
      return fmax(got->p99_us / row_period_us(&spec), of_cores);
  }
  return 0;
}

// The next size to try while none has failed: the one that would fill the machine, within reason.
static uint32_t grown(Growth growth, uint32_t size, double share) {
  const double room = growth == GROW_MATRIX ? fmin(sqrt(1 / share), 2) : fmin(1 / share, 8);
  return (uint32_t)ceil(size * fmax(room, 1.5));
}

static uint32_t search(Session *session, RowSpec spec, Growth growth) {
  const uint32_t most = growth == GROW_MATRIX ? PINFOLD_MAX_CHANNELS : MOST_INSTANCES;
  uint32_t holds = 0;
  uint32_t fails = 0; // None yet.
  uint32_t size = growth == GROW_MATRIX ? 2 : 1;
  while (fails ? fails - holds > MAX(1, holds / PRECISION) : holds < most) {
    const double share = try_size(session, spec, growth, size);
    if (share > 0)
      holds = size;
    else
      fails = size;
    size = fails ? (holds + fails) / 2 : MIN(grown(growth, size, share), most);
  }
  return holds;
}

static void find_capacity(Session *session, RowSpec spec) {
  const uint32_t instances = search(session, spec, GROW_INSTANCES);
  const uint32_t channels = search(session, spec, GROW_MATRIX);
  if (child_interrupted())
    return;
  const char *backend = pinfold_backend_name(spec.settings.backend);
  const char *timing = pinfold_timing_name(spec.settings.timing);
  session_say(
      session,
      "  %s, %s timing, %u frames, paths of %g s: %s%u instance%s of %ux%u, or one of %ux%u",
      backend, timing, spec.settings.block, spec.ir_seconds,
      instances == MOST_INSTANCES ? "at least " : "", instances, instances == 1 ? "" : "s",
      spec.inputs, spec.outputs, channels, channels);
  session_record(session, "capacity",
                 json_pack("{ss ss si so si si si si}", "backend", backend, "timing", timing,
                           "block", (int)spec.settings.block, "ir_seconds",
                           record_number(spec.ir_seconds), "inputs", (int)spec.inputs, "outputs",
                           (int)spec.outputs, "most_instances", (int)instances, "largest_matrix",
                           (int)channels));
}

static void on_each_backend(Session *session, RowSpec spec) {
  const List timings =
      list_or_one(&session->request->timings, (ListItem){.whole = PINFOLD_TIMING_AUTO});
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_AUTO, session) {
    FOR_EACH(timing, timings) {
      spec.settings.backend = backend;
      spec.settings.timing = (PinfoldTiming)timing->whole;
      find_capacity(session, spec);
    }
  }
}

void run_capacity(Session *session) {
  static const uint32_t usual_blocks[] = {USUAL_BLOCK, 0};
  const BenchRequest *request = session->request;
  session_section(session, "capacity",
                  "Capacity: the most that runs with no miss, overrun or stand-in");
  const double ir_seconds = list_first_or(&request->ir_seconds, 2);
  RowSpec spec = session_spec(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_AUTO, 2, ir_seconds, 1);
  if (request->matrices.count) {
    spec.inputs = request->matrices.items[0].whole;
    spec.outputs = request->matrices.items[0].across;
  }
  const List blocks = list_or(&request->blocks, usual_blocks);
  FOR_EACH(block, blocks) {
    spec.settings.block = block->whole;
    on_each_backend(session, spec);
  }
}
