// SPDX-License-Identifier: ISC
// Figures and curves that describe a filter.
//
// Each function looks at one path or, where `input` or `output` is PINFOLD_ALL, at every path that
// matches. Levels are in dB and never below PINFOLD_SILENCE_DB.
#ifndef PINFOLD_ANALYSIS_H
#define PINFOLD_ANALYSIS_H

#include <pinfold/filter.h>

#define PINFOLD_ALL UINT32_MAX
#define PINFOLD_SILENCE_DB (-200.0F)

typedef struct {
  size_t length;        ///< Of the longest path.
  size_t peak_position; ///< Of the largest tap.
  float peak;           ///< Its magnitude.
  float peak_gain_db;   ///< The highest gain of any one path at any frequency.
  float peak_gain_hz;   ///< That frequency.
  float level_db; ///< The loudest output's gain for independent noise up to 20 kHz on each input.
  float decay_seconds; ///< The time to fall by 60 dB, from the decay's slope; 0 if it has none.
  uint64_t reserved[4];
} PinfoldAnalysis;

/// [not audio]
PINFOLD_API PinfoldStatus pinfold_analyse(const PinfoldFilter *filter, uint32_t input,
                                          uint32_t output, PinfoldAnalysis *analysis,
                                          PinfoldError *why);

/// The energy of each path alone, at `levels_db[input * outputs + output]`. [not audio]
PINFOLD_API PinfoldStatus pinfold_path_levels(const PinfoldFilter *filter, float *levels_db,
                                              PinfoldError *why);

/// Each output's worst-case gain, at `gains_db[output]`: the highest sum of its paths' magnitudes
/// at any one frequency, which full-scale sines on all inputs can reach. `hz` may be NULL, or gets
/// those frequencies. [not audio]
PINFOLD_API PinfoldStatus pinfold_output_gains(const PinfoldFilter *filter, float *gains_db,
                                               float *hz, PinfoldError *why);

/// How much louder than bypass the filter is, in LU over all outputs, for independent pink noise
/// from 20 Hz to 20 kHz on each input and the K-weighting of ITU-R BS.1770. [not audio]
PINFOLD_API PinfoldStatus pinfold_loudness(const PinfoldFilter *filter, float *loudness_db,
                                           PinfoldError *why);

/// The lowest and highest tap in each of `points` equal parts of the first `frames` taps.
/// [not audio]
PINFOLD_API PinfoldStatus pinfold_waveform_curve(const PinfoldFilter *filter, uint32_t input,
                                                 uint32_t output, size_t frames, size_t points,
                                                 float *lowest, float *highest, PinfoldError *why);

/// The share of the energy that is still to come, at the start of each of those parts: Schroeder's
/// curve, from 0 dB down. [not audio]
PINFOLD_API PinfoldStatus pinfold_decay_curve(const PinfoldFilter *filter, uint32_t input,
                                              uint32_t output, size_t frames, size_t points,
                                              float *levels_db, PinfoldError *why);

/// The gain at `points` frequencies, spaced by equal ratios from `low_hz` to `high_hz`: the mean
/// power over the paths and over a band of `octaves` around each. 0 makes the bands just touch.
/// [not audio]
PINFOLD_API PinfoldStatus pinfold_response_curve(const PinfoldFilter *filter, uint32_t input,
                                                 uint32_t output, float low_hz, float high_hz,
                                                 float octaves, size_t points, float *gains_db,
                                                 PinfoldError *why);

/// The phase, from -180 to 180 degrees, and the group delay of one path at the same frequencies,
/// both with `delay_frames` taken off. They are NaN where the path passes nothing. Either array may
/// be NULL. [not audio]
PINFOLD_API PinfoldStatus pinfold_phase_curve(const PinfoldFilter *filter, uint32_t input,
                                              uint32_t output, float low_hz, float high_hz,
                                              double delay_frames, size_t points, float *degrees,
                                              float *group_delays_ms, PinfoldError *why);

#endif
