// SPDX-License-Identifier: ISC
// Small SOFA files, written by netCDF's ncgen, whose taps say which response they are.
#ifndef PINFOLD_TESTS_MOTION_SOFA_FILES_H
#define PINFOLD_TESTS_MOTION_SOFA_FILES_H

#include "listening.h"

/// What is zero has the value of a free-field set with two ears.
typedef struct {
  const char *convention, *type;
  const char *axes; ///< Of Data.IR, such as "MRN".
  uint32_t m, r, e;
  const char *sample;  ///< "double" or another type.
  const char *taps;    ///< Else those of each response are its m, r and e, from 1, and a 1.
  const char *declare; ///< Further variables and attributes.
  const char *data;    ///< Their values.
  const char *rates;   ///< One for each measurement.
} SofaFile;

#define SPHERICAL(name, axes) "double " name "(" axes "); " name ":Type = \"spherical\";"
#define CARTESIAN(name, axes) "double " name "(" axes "); " name ":Type = \"cartesian\";"

/// Ahead, to the right and to the left.
#define THREE_SOURCES SPHERICAL("SourcePosition", "M, C")
#define THREE_PLACES "SourcePosition = 0,0,1, 330,0,1, 30,0,1;"

/// Writes any netCDF file. Skips the test case where ncgen is not installed.
const char *save_cdl(const char *text);

const char *save_sofa(SofaFile file);

#define SOFA(...) save_sofa((SofaFile){__VA_ARGS__})

/// With these settings the inputs take just these measurements and emitters, such as "3.1 2.1", on
/// every output, and the result says so. With `warning` NULL there is none.
void assert_takes(const char *path, uint32_t inputs, const char *settings, const char *expected,
                  const char *warning);

#endif
