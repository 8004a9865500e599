// SPDX-License-Identifier: ISC
#include "bench.h"

#include <stdio.h>

int bench_main(int argc, char **argv) {
  (void)argc;
  fprintf(stderr, "pinfold %s: nothing to measure yet\n", argv[0]);
  return 1;
}
