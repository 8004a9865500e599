// SPDX-License-Identifier: ISC
#include "suites/suites.h"

#include "peers.h"
#include "record.h"

const uint32_t every_block[] = {64, 128, 256, 512, 1024, 2048, 4096, 0};

RowFigures run_yardstick(Session *session, RowSpec spec, uint32_t choice) {
  const Machine *machine = &session->machine;
  const bool present = choice == CHOICE_ZITA
                           ? peers_present() && peers_zita_fits(&spec)
                           : machine->has_gpu && (choice == CHOICE_FLOOR || machine->gpu.has_cufft);
  if (!present || session->request->alone)
    return figures_unknown();
  return *session_row(session, session_yardstick(spec, choice));
}

Name name_of(const RowSpec *spec) {
  Name name;
  snprintf(name.text, sizeof name.text, "%s %s by %s", pinfold_backend_name(spec->settings.backend),
           pinfold_timing_name(spec->settings.timing), record_via_name(spec->kind));
  return name;
}

Name name_of_load(const RowSpec *spec) {
  Name load;
  snprintf(load.text, sizeof load.text, "%.64s, %u of %ux%u%s", name_of(spec).text, spec->instances,
           spec->inputs, spec->outputs, spec->hog ? " beside a hog" : "");
  return load;
}

void expect_to_hold(Session *session, const RowSpec *spec, const RowFigures *got) {
  const Name load = name_of_load(spec);
  session_target(session, got->misses + got->overruns, AT_MOST, 0,
                 "%s, misses and overruns in %g s", load.text, spec->seconds);
  if (spec->settings.backend != PINFOLD_BACKEND_CPU)
    session_target(session, got->stand_ins, AT_MOST, 0, "%s, stand-ins", load.text);
  if (got->late_wakeups > 0)
    session_say(session, "  not counted: %.0f callbacks ended late, as the system woke them late",
                got->late_wakeups);
}

void expect_p99(Session *session, const RowSpec *spec, const RowFigures *got, double share) {
  session_target(session, got->p99_us / row_period_us(spec), AT_MOST, share,
                 "%s, %u instance%s, p99 over the period", name_of(spec).text, spec->instances,
                 spec->instances == 1 ? "" : "s");
}
