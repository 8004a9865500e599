// SPDX-License-Identifier: ISC
// The scenarios that run without a GPU.
#include "suites/suites.h"

#include "core/numbers.h"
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

static void against_zita(Session *session, RowSpec spec, const RowKind *vias, size_t via_count) {
  const RowFigures zita = run_yardstick(session, spec, CHOICE_ZITA);
  for (size_t v = 0; v < via_count; v++) {
    spec.kind = vias[v];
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
  static const RowKind api = ROW_API;
  session_section(session, "cpu", "The CPU back end against zita-convolver");
  against_zita(session, on_cpu(session, 1, 0.05, true), &api, 1);
  against_zita(session, on_cpu(session, 2, 10, true), &api, 1);
  against_zita(session, on_cpu(session, 16, 2, true), &api, 1);
  against_zita(session, on_cpu(session, 2, 10, false), &api, 1);
  session_target(session, session_row(session, on_cpu(session, 8, 2, true))->bytes_per_tap, AT_MOST,
                 12, "8x8 of 2 s, bytes a tap");
  RowSpec crowd = on_cpu(session, 2, 3, false);
  crowd.kind = first_via(session);
  crowd.instances = 32;
  session_target(session, session_row(session, crowd)->p99_us / row_period_us(&crowd), AT_MOST, 1,
                 "32 instances of 3 s, p99 over the period");
}

void suite_silence(Session *session) {
  session_section(session, "silence",
                  "Silence, and ten minutes of denormal numbers, against signal");
  RowSpec spec = on_cpu(session, 2, 10, true);
  spec.kind = first_via(session);
  const double signal = session_row(session, spec)->cpu_percent;
  spec.signal = SIGNAL_SILENCE;
  session_target(session, session_row(session, spec)->cpu_percent / signal, AT_MOST, 0.1,
                 "silence, CPU time over signal's");
  spec.signal = SIGNAL_FADING;
  spec.audio_seconds = session->request->seconds > 0 ? 0 : 600;
  session_target(session, session_row(session, spec)->cpu_percent / signal, AT_MOST, 1,
                 "fading silence, CPU time over signal's");
}

void suite_fft(Session *session) {
  session_section(session, "fft", "A forward and an inverse FFT, against FFTW's measured plans");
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

// Safe choices are those that another program on the GPU does not upset, and that keep up.
static double cheapest_safe_choice(Session *session, RowSpec spec) {
  double cheapest = NAN;
  FOR_EACH_BACKEND(backend, PINFOLD_BACKEND_CPU, session) {
    spec.settings.backend = backend;
    spec.settings.timing =
        backend == PINFOLD_BACKEND_CPU ? PINFOLD_TIMING_AUTO : PINFOLD_TIMING_HYBRID;
    const RowFigures *got = session_row(session, spec);
    if (got->p99_us <= row_period_us(&spec) && got->misses <= got->calls / 100)
      cheapest = fmin(cheapest, got->cpu_percent);
  }
  return cheapest;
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
      const double cheapest = cheapest_safe_choice(session, spec);
      session_target(session, session_row(session, spec)->cpu_percent / cheapest, AT_MOST, 1.3,
                     "%ux%u of %g s at %u frames, CPU time over the best", spec.inputs,
                     spec.outputs, spec.ir_seconds, block->whole);
    }
  }
}

void suite_plugins(Session *session) {
  static const RowKind vias[] = {ROW_API, ROW_LADSPA, ROW_LV2};
  session_section(session, "plugins", "The same figures through the plugins");
  if (session_wants(session, PINFOLD_BACKEND_CPU)) {
    against_zita(session, on_cpu(session, 1, 0.05, true), vias, COUNT_OF(vias));
    against_zita(session, on_cpu(session, 2, 10, true), vias, COUNT_OF(vias));
    against_zita(session, on_cpu(session, 2, 10, false), vias, COUNT_OF(vias));
    against_zita(session, on_cpu(session, 16, 2, true), &(RowKind){ROW_LV2}, 1);
  }
  if (session_wants(session, PINFOLD_BACKEND_RESIDENT) ||
      session_wants(session, PINFOLD_BACKEND_CUFFT))
    latency_through(session, vias + 1, COUNT_OF(vias) - 1);
}

void suite_soak(Session *session) {
  const BenchRequest *request = session->request;
  const Machine *machine = &session->machine;
  session_section(session, "soak",
                  "Swaps every second and instances that come and go, every sample checked");
  const uint32_t best[] = {machine->has_gpu ? machine->gpu.choice : PINFOLD_BACKEND_CPU, 0};
  const List backends = list_or(&request->backends, best);
  FOR_EACH(backend, backends) {
    RowSpec spec = session_spec(session, backend->whole, first_timing(session), 2, 10, 300);
    if (backend->whole >= PINFOLD_BACKEND_BASELINE)
      continue;
    spec.instances = request->instances.count ? request->instances.items[0].whole : 4;
    spec.visitors = spec.swaps = spec.check_all = true;
    const RowFigures *got = session_row(session, spec);
    session_target(session, got->wrong_samples, AT_MOST, 0, "wrong samples among %.0f",
                   got->checked_samples);
  }
}
