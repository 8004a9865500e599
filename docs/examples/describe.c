// SPDX-License-Identifier: ISC
// Loads a file of any kind, and says what it holds and how it would run.
//   cc describe.c $(pkg-config --cflags --libs pinfold) -o describe && ./describe hall.wav
#include <pinfold/pinfold.h>

#include <stdio.h>

static PinfoldStatus describe(const PinfoldIr *ir, PinfoldError *why) {
  for (size_t i = 0; i < ir->warning_count; i++)
    printf("warning: %s\n", ir->warnings[i]);
  PinfoldAnalysis analysis;
  PinfoldPlan plan;
  PinfoldStatus status = pinfold_analyse(ir->filter, PINFOLD_ALL, PINFOLD_ALL, &analysis, why);
  if (!status)
    status = pinfold_plan(ir->filter, NULL, &plan, why);
  if (status)
    return status;
  printf("%u in, %u out, %s\n", pinfold_filter_inputs(ir->filter),
         pinfold_filter_outputs(ir->filter), pinfold_layout_name(ir->layout));
  printf("%zu taps, decay %.2f s, level %.1f dB\n", analysis.length, analysis.decay_seconds,
         analysis.level_db);
  printf("%s: %s\n", pinfold_backend_name(plan.backend), plan.reason);
  return PINFOLD_OK;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs("usage: describe FILE...\n", stderr);
    return 2;
  }
  const PinfoldIrOptions options = {
      .files = (const char *const *)argv + 1,
      .file_count = (size_t)argc - 1,
      .rate = 48000,
      .shaping = {.normalise = PINFOLD_NORMALISE_ENERGY},
  };
  PinfoldError why;
  PinfoldIr *ir = NULL;
  const bool failed = pinfold_ir_load(&options, &ir, &why) || describe(ir, &why);
  if (failed)
    fprintf(stderr, "describe: %s\n", why.message);
  pinfold_ir_free(ir);
  return failed;
}
