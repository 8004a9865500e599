// SPDX-License-Identifier: ISC
// `pinfold bench` runs this program and reads its words of the form name=number.
#include "base/error.h"
#include "child.h"
#include "peers/peers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2
#define LONGEST_RUN_SECONDS 86400
#define MOST_UNIFORM_PARTITIONS 400

static const char usage[] =
    "usage: pinfold-peers zita INPUTS OUTPUTS TAPS BLOCK SECONDS paced|free\n"
    "       pinfold-peers fft\n";

/// 0 unless `text` is a positive number of at most `most`.
static double number_in(const char *text, double most) {
  char *end = NULL;
  const double value = strtod(text, &end);
  return *end == '\0' && value > 0 && value <= most ? value : 0;
}

static bool read_zita_row(char **words, RowSpec *spec) {
  *spec = (RowSpec){.kind = ROW_ZITA,
                    .open = subject_open_zita,
                    .instances = 1,
                    .inputs = (uint32_t)number_in(words[0], PINFOLD_MAX_CHANNELS),
                    .outputs = (uint32_t)number_in(words[1], PINFOLD_MAX_CHANNELS),
                    .ir_seconds = number_in(words[2], PINFOLD_MAX_TAPS) / BENCH_RATE,
                    .settings.block = (uint32_t)number_in(words[3], PINFOLD_MAX_TAPS),
                    .seconds = number_in(words[4], LONGEST_RUN_SECONDS),
                    .free_running = strcmp(words[5], "free") == 0};
  return spec->inputs && spec->outputs && spec->ir_seconds > 0 && spec->settings.block &&
         spec->seconds > 0 && (spec->free_running || strcmp(words[5], "paced") == 0);
}

static PinfoldStatus measure(const RowSpec *spec, RowFigures *figures, PinfoldError *why) {
  Row row = {.spec = *spec};
  row_run(&row);
  *figures = row.result.figures;
  // Once zita has been late, it also spoils blocks that it does not flag.
  if (row.failed && !(figures->misses > 0))
    return FAIL(why, row.failed, "%s", row.why.message);
  return PINFOLD_OK;
}

/// On a short filter, zita's threads can cost more than they save. So it runs both ways, and the
/// cheaper counts.
static PinfoldStatus report_zita(RowSpec spec, PinfoldError *why) {
  RowFigures best;
  PinfoldStatus status = measure(&spec, &best, why);
  if (!status && row_taps(&spec) <= (size_t)MOST_UNIFORM_PARTITIONS * spec.settings.block) {
    spec.open = subject_open_zita_uniform;
    RowFigures uniform;
    status = measure(&spec, &uniform, why);
    if (uniform.cpu_percent < best.cpu_percent)
      best = uniform;
  }
  if (status)
    return status;
  for (size_t f = 0; f < FIGURE_COUNT; f++)
    if (!isnan(figure_value(&best, f)))
      printf("%s=%.10g ", figure_name(f), figure_value(&best, f));
  putchar('\n');
  return PINFOLD_OK;
}

int main(int argc, char **argv) {
  PinfoldError why;
  PinfoldStatus status = PINFOLD_OK;
  RowSpec spec;
  if (argc == 2 && strcmp(argv[1], "fft") == 0) {
    status = compare_ffts(&why);
  } else if (argc == 8 && strcmp(argv[1], "zita") == 0 && read_zita_row(argv + 2, &spec)) {
    child_setup(LONGEST_RUN_SECONDS, false); // The benchmark keeps the time.
    status = report_zita(spec, &why);
  } else {
    fputs(usage, stderr);
    return EXIT_USAGE;
  }
  if (status)
    fprintf(stderr, "pinfold-peers: %s\n", why.message);
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
