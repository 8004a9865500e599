// SPDX-License-Identifier: ISC
// What Pinfold is for: many halls at small blocks, and large matrices, for little CPU.
#include "suites/suites.h"

#include "against.h"
#include "base/numbers.h"

enum { HALL_CHANNELS = 2 };

typedef struct {
  PinfoldBackend backend;
  PinfoldTiming timing;
  uint32_t instances, channels;
  float ir_seconds, seconds;
  bool hog, compact;
  // The limits beside that the load holds; 0 for none.
  double cpu_to_other, p99_to_period, p50_to_floor, gpu_gib;
} Load;

#define CPU PINFOLD_BACKEND_CPU, PINFOLD_TIMING_AUTO
#define RESIDENT(timing) PINFOLD_BACKEND_RESIDENT, PINFOLD_TIMING_##timing
#define CUFFT(timing) PINFOLD_BACKEND_CUFFT, PINFOLD_TIMING_##timing
#define HALLS(count) count, HALL_CHANNELS, 10, 3

static const Load loads[] = {
    {RESIDENT(DIRECT), HALLS(1), .p50_to_floor = 2},
    {CPU, HALLS(32), .cpu_to_other = 0.7},
    {CUFFT(HYBRID), HALLS(128), .cpu_to_other = 1.0 / 3},
    {CUFFT(HYBRID), HALLS(128), .hog = true},
    {RESIDENT(HYBRID), HALLS(128), .cpu_to_other = 0.6},
    {CUFFT(HYBRID), HALLS(512), .p99_to_period = 1},
    {CUFFT(PIPELINED), HALLS(1024), .p99_to_period = 1},
    {RESIDENT(DIRECT), 1, 128, 10, 5, .cpu_to_other = 0.6},
    {RESIDENT(DIRECT), 1, 256, 4, 60, .compact = true, .gpu_gib = 56},
};

static bool admits(const List *list, uint32_t value) {
  return !list->count || list_has(list, value);
}

static bool is_wanted(const Session *session, const Load *load) {
  const BenchRequest *request = session->request;
  return session_wants(session, load->backend) && admits(&request->instances, load->instances) &&
         admits(&request->matrices, load->channels) &&
         (!load->timing || admits(&request->timings, load->timing));
}

static void run_load(Session *session, const Load *load, RowSpec spec, const RowFigures *floor) {
  const RowFigures *got = session_row(session, spec);
  const Name name = name_of_load(&spec);
  expect_to_hold(session, &spec, got);
  if (load->cpu_to_other > 0)
    session_target(session, got->cpu_percent / against_cpu_percent(session->against, &spec),
                   AT_MOST, load->cpu_to_other, "%s, CPU time over the other build's", name.text);
  if (load->p99_to_period > 0)
    expect_p99(session, &spec, got, load->p99_to_period);
  if (load->p50_to_floor > 0)
    session_target(session, got->p50_us / floor->p50_us, AT_MOST, load->p50_to_floor,
                   "%s, p50 over the echo floor's", name.text);
  if (load->gpu_gib > 0)
    session_target(session, got->device_bytes / BYTES_PER_MB / 1024, AT_MOST, load->gpu_gib,
                   "%s, GiB of the card", name.text);
}

void suite_crowds(Session *session) {
  static const uint32_t plugins[] = {ROW_LV2, ROW_LADSPA, 0};
  static const List api = {.items = {{.whole = ROW_API}}, .count = 1};
  const BenchRequest *request = session->request;
  session_section(session, "crowds", "Crowds of halls, and large matrices");
  if (!request->against_count)
    session_say(session, "  With no --against, CPU time is not judged.");
  for (const Load *load = loads; load < loads + COUNT_OF(loads); load++) {
    if (!is_wanted(session, load))
      continue;
    RowSpec spec =
        session_spec(session, load->backend, load->timing, load->channels,
                     list_first_or(&request->ir_seconds, load->ir_seconds), load->seconds);
    spec.instances = load->instances;
    spec.hog = load->hog;
    if (load->compact)
      spec.settings.precision = PINFOLD_PRECISION_COMPACT;
    const RowFigures floor =
        load->p50_to_floor > 0 ? run_yardstick(session, spec, CHOICE_FLOOR) : figures_unknown();
    const List vias = load->channels == HALL_CHANNELS ? list_or(&request->vias, plugins) : api;
    FOR_EACH(via, vias) {
      spec.kind = (RowKind)via->whole;
      run_load(session, load, spec, &floor);
    }
  }
}
