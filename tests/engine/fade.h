// SPDX-License-Identifier: ISC
// Checks on what a stream played while its filter changed.
#ifndef PINFOLD_TESTS_FADE_H
#define PINFOLD_TESTS_FADE_H

#include "engine/stream.h"

/// The output is that of `from`, then a linear fade of `frames` frames that
/// starts no earlier than `earliest`, then that of `to`.
void expect_linear_fade(Stream *stream, const Matrix *from, const Matrix *to, size_t earliest,
                        size_t frames);

/// Every frame is the output of `matrix` times a gain between `low` and `high`, which moves by at
/// most `step` from one frame to the next.
void expect_smooth_gain(Stream *stream, const Matrix *matrix, double low, double high, double step);

#endif
