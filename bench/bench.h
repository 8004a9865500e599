// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BENCH_H
#define PINFOLD_BENCH_H

/// Runs `pinfold bench`; argv[0] is "bench". Returns the exit status. [main thread]
int bench_main(int argc, char **argv);

#endif
