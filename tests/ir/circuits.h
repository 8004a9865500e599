// SPDX-License-Identifier: ISC
// What the tests of chains and of other programs' configurations share.
#ifndef PINFOLD_TESTS_IR_CIRCUITS_H
#define PINFOLD_TESTS_IR_CIRCUITS_H

#include "loading.h"

#include <complex.h>

#define THEN(...)                                                                                  \
  .then = (const char *[]){__VA_ARGS__},                                                           \
  .then_count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)

/// The gain and phase of a path, by the definition of the transform.
double complex response_at(const PinfoldFilter *filter, uint32_t input, uint32_t output, double hz);

/// The peaking filter of the Audio EQ Cookbook, on `count` samples in place.
void run_peak(double *samples, size_t count, double hz, double gain_db, double q, double rate);

/// The sizes of the errors in a path add up to less than `limit`. Zeros follow its end.
void assert_follows(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                    const double *taps, size_t count, double limit);

/// Makes a scratch folder.
void make_folder(const char *name);

int test_apo(void);
int test_brutefir(void);
int test_camilla(void);
int test_chains(void);

#endif
