// SPDX-License-Identifier: ISC
// What the loader's tests share. Each check fails the test case with its own message.
#ifndef PINFOLD_TESTS_IR_LOADING_H
#define PINFOLD_TESTS_IR_LOADING_H

#include "base/numbers.h"
#include "support/support.h"

#include <pinfold/pinfold.h>

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/// The options for one file, then any others by name.
#define OPTIONS(path, ...)                                                                         \
  (&(PinfoldIrOptions){.files = (const char *[]){path}, .file_count = 1, __VA_ARGS__})

/// A list of floats, and their count.
#define TAPS(...) (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float)

#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __LINE__)
void check_near(double value, double expected, double tolerance, int line);

PinfoldIr *must_load(const PinfoldIrOptions *options);

/// The load fails with one line that names a file of the options, and holds `words`.
void must_refuse(const PinfoldIrOptions *options, PinfoldStatus status, const char *words);

bool has_warning(const PinfoldIr *ir, const char *words);

void assert_dimensions(const PinfoldIr *ir, uint32_t inputs, uint32_t outputs, uint32_t paths);

/// The path has just these taps, to a float's precision.
void assert_path(const PinfoldFilter *filter, uint32_t input, uint32_t output, const float *taps,
                 size_t length);

/// Each path of `part` has the very taps that `whole` has, `first` outputs further on.
void assert_part_of(const PinfoldFilter *part, const PinfoldFilter *whole, uint32_t first);

/// Release it with free.
float *read_path(const PinfoldFilter *filter, uint32_t input, uint32_t output);

/// From the taps, by the definition of the transform.
double gain_db_at(const PinfoldFilter *filter, uint32_t input, uint32_t output, double hz);

size_t peak_position(const PinfoldFilter *filter, uint32_t input, uint32_t output);

/// Writes `audio` as a scratch WAV file, and frees it.
const char *save(const char *name, TestAudio audio);

/// A mono scratch file of these taps.
const char *save_taps(const char *name, uint32_t rate, const float *taps, size_t length);

/// A scratch file at 48 kHz in which frame k of channel c, from 0, is 100 * (c + 1) + k.
const char *save_numbered(const char *name, uint32_t channels, size_t frames);

/// Takes `bytes` off the end of a file.
void cut_short(const char *path, off_t bytes);

/// A path in the corpus; skips the test case where it is absent.
const char *need_corpus(const char *name);

/// `input` through the engine, with the whole tail.
TestAudio render(const PinfoldIr *ir, const TestAudio *input);

/// A short burst at the filter's rate, on each of its inputs.
TestAudio noise_for(const PinfoldIr *ir);

/// Runs a program that must succeed. False if it is not installed. NULL ends `arguments`.
bool run_program(const char *const *arguments);

/// The files up to four folders deep. Release them with globfree.
void find_files(const char *folder, glob_t *found);

bool ends_with(const char *text, const char *end);

#endif
