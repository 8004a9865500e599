// SPDX-License-Identifier: ISC
// The scenarios that need no GPU. The last three use one where there is.
#include "suites/suites.h"

#include "base/numbers.h"
#include "peers.h"
#include "record.h"

#include <math.h>
#include <string.h>

static RowSpec on_cpu(const Session *session, uint32_t channels, double ir_seconds,
                      bool free_running) {
  RowSpec spec = session_spec(session, PINFOLD_BACKEND_CPU, PINFOLD_TIMING_AUTO, channels,
                              ir_seconds, free_running ? 2 : 5);
  spec.free_running = free_running;
  return spec;
}

static void against_zita(Session *session, RowSpec spec, const List *vias) {
  const RowFigures zita = run_yardstick(session, spec, CHOICE_ZITA);
  FOR_EACH(via, *vias) {
    spec.kind = (RowKind)via->whole;
    const RowFigures *got = session_row(session, spec);
    char name[64];
    snprintf(name, sizeof name, "%ux%u of %g s by %s, %s", spec.inputs, spec.outputs,
             spec.ir_seconds, record_via_name(spec.kind), spec.free_running ? "flat out" : "paced");
    session_target(session, got->cpu_percent / zita.cpu_percent, AT_MOST,
                   spec.free_running ? 0.5 : 0.666, "%s, CPU time over zita's", name);
    if (!spec.free_running)
      session_target(session, got->p99_us / zita.p99_us, AT_MOST, 1, "%s, p99 over zita's", name);
    if (spec.inputs >= 8)
      session_target(session, got->bytes_per_tap, AT_MOST, 12, "%s, bytes a tap", name);
  }
}

void suite_cpu(Session *session) {
  static const List api = {{{.whole = ROW_API}}, 1};
  session_section(session, "cpu", "The CPU back end against zita-convolver");
  against_zita(session, on_cpu(session, 1, 0.05, true), &api);
  against_zita(session, on_cpu(session, 2, 10, true), &api);
  against_zita(session, on_cpu(session, 16, 2, true), &api);
  against_zita(session, on_cpu(session, 2, 10, false), &api);
  session_target(session, session_row(session, on_cpu(session, 8, 2, true))->bytes_per_tap, AT_MOST,
                 12, "8x8 of 2 s, bytes a tap");
  RowSpec crowd = on_cpu(session, 2, 3, false);
  crowd.instances = 32;
  const List vias = wanted_vias(session);
  FOR_EACH(via, vias) {
    crowd.kind = (RowKind)via->whole;
    const RowFigures *got = session_row(session, crowd);
    expect_p99(session, &crowd, got, 1);
    expect_to_hold(session, &crowd, got);
  }
}

void suite_silence(Session *session) {
  session_section(session, "silence",
                  "Silence, and ten minutes of denormal numbers, against signal");
  const List vias = wanted_vias(session);
  FOR_EACH(via, vias) {
    RowSpec spec = on_cpu(session, 2, 10, true);
    spec.kind = (RowKind)via->whole;
    const double signal = session_row(session, spec)->cpu_percent;
    spec.signal = SIGNAL_SILENCE;
    session_target(session, session_row(session, spec)->cpu_percent / signal, AT_MOST, 0.1,
                   "silence by %s, CPU time over signal's", record_via_name(spec.kind));
    spec.signal = SIGNAL_FADING;
    spec.audio_seconds = session->request->seconds > 0 ? 0 : 600;
    session_target(session, session_row(session, spec)->cpu_percent / signal, AT_MOST, 1,
                   "fading silence by %s, CPU time over signal's", record_via_name(spec.kind));
  }
}

void suite_fft(Session *session) {
  session_section(session, "fft",
                  "A forward and an inverse FFT: Pinfold's leave the bins unordered and give half "
                  "the window, FFTW's measured plans order them and give it all");
  CommandResult result = {0};
  PinfoldError why;
  if (peers_present() && peers_run_ffts(&result, &why)) {
    session_fail(session, "fft", &why);
    return;
  }
  double worst = NAN;
  char *rest = NULL;
  for (char *line = strtok_r(result.output, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest)) {
    const double size = figure_find(line, "size");
    const double own = figure_find(line, "pinfold_us");
    const double fftw = figure_find(line, "fftw_us");
    if (isnan(worst))
      session_say(session, "%8s %10s %10s %6s", "size", "Pinfold us", "FFTW us", "ratio");
    session_say(session, "%8.0f %10.2f %10.2f %6.2f", size, own, fftw, own / fftw);
    session_record(session, "ffts",
                   json_pack("{so so so}", "size", record_number(size), "pinfold_us",
                             record_number(own), "fftw_us", record_number(fftw)));
    worst = fmax(worst, own / fftw);
  }
  session_target(session, worst, AT_MOST, 1.3, "time over FFTW's at the worst size");
}

// A choice that does not keep up saves nothing by the work that it leaves undone.
static double cost_of(Session *session, RowSpec spec) {
  const RowFigures *got = session_trial(session, spec);
  return keeps_up(&spec, got) ? got->cpu_percent : INFINITY;
}

// Safe choices are those that another program on the GPU does not upset.
static double auto_over_best(Session *session, RowSpec automatic) {
  double costs[PINFOLD_BACKEND_CUFFT + 1] = {0};
  double best = INFINITY;
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_CPU, session) {
    RowSpec spec = automatic;
    spec.settings.backend = backend;
    spec.settings.timing = PINFOLD_TIMING_HYBRID;
    costs[backend] = cost_of(session, spec);
    best = fmin(best, costs[backend]);
  }
  double cost = cost_of(session, automatic);
  // Two rows of one choice differ by noise alone, which at a small load is more than the target.
  const PinfoldPlan *picked = session_last_plan(session);
  if (isfinite(cost) && picked->timing == PINFOLD_TIMING_HYBRID && isnormal(costs[picked->backend]))
    cost = costs[picked->backend];
  return isinf(best) ? NAN : cost / best;
}

void suite_auto(Session *session) {
  static const struct {
    uint32_t channels;
    double ir_seconds;
  } filters[] = {{1, 0.05}, {2, 2}, {2, 10}, {8, 2}, {16, 2}};
  static const uint32_t usual_blocks[] = {64, 1024, 0};
  session_section(session, "auto", "What auto picks, against the best safe choice");
  const List blocks = list_or(&session->request->blocks, usual_blocks);
  FOR_EACH(block, blocks) {
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
      RowSpec spec = session_spec(session, PINFOLD_BACKEND_AUTO, PINFOLD_TIMING_AUTO,
                                  filters[i].channels, filters[i].ir_seconds, 1);
      spec.settings.block = block->whole;
      session_target(session, auto_over_best(session, spec), AT_MOST, 1.3,
                     "%ux%u of %g s at %u frames, CPU time over the best", spec.inputs,
                     spec.outputs, spec.ir_seconds, block->whole);
    }
  }
}

void suite_plugins(Session *session) {
  static const List all = {{{.whole = ROW_API}, {.whole = ROW_LADSPA}, {.whole = ROW_LV2}}, 3};
  static const List plugins = {{{.whole = ROW_LADSPA}, {.whole = ROW_LV2}}, 2};
  static const List lv2 = {{{.whole = ROW_LV2}}, 1};
  session_section(session, "plugins", "The same figures through the plugins");
  if (session_wants(session, PINFOLD_BACKEND_CPU)) {
    against_zita(session, on_cpu(session, 1, 0.05, true), &all);
    against_zita(session, on_cpu(session, 2, 10, true), &all);
    against_zita(session, on_cpu(session, 2, 10, false), &all);
    against_zita(session, on_cpu(session, 16, 2, true), &lv2);
  }
  if (wants_gpu_rows(session))
    latency_through(session, &plugins);
}

void suite_soak(Session *session) {
  const BenchRequest *request = session->request;
  session_section(session, "soak",
                  "Swaps every second and instances that come and go, every sample checked");
  const List backends = list_or_one(&request->backends, (ListItem){.whole = best_backend(session)});
  FOR_EACH(backend, backends) {
    if (backend->whole >= PINFOLD_BACKEND_BASELINE)
      continue;
    RowSpec spec = session_spec(session, backend->whole, first_timing(session), 2, 10, 300);
    spec.instances = request->instances.count ? request->instances.items[0].whole : 4;
    spec.visitors = spec.swaps = spec.check_all = true;
    const RowFigures *got = session_row(session, spec);
    session_target(session, got->wrong_samples, AT_MOST, 0, "wrong samples among %.0f",
                   got->checked_samples);
  }
}
