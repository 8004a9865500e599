// SPDX-License-Identifier: ISC
// A sparse matrix of impulse responses: one path, or none, from each input to each output.
//
// A filter is reference counted. Set its paths first; once it is loaded or shared with another
// thread it must not change. Channels count from 0.
#ifndef PINFOLD_FILTER_H
#define PINFOLD_FILTER_H

#include <pinfold/status.h>

#include <stddef.h>
#include <stdint.h>

#define PINFOLD_MAX_CHANNELS 256u
#define PINFOLD_MAX_TAPS (1u << 26)
#define PINFOLD_MIN_RATE 8000u
#define PINFOLD_MAX_RATE 768000u

typedef struct PinfoldFilter PinfoldFilter;

/// Supplies taps on demand, for a matrix that is too large to hold.
typedef struct {
  /// Writes `count` taps of one path from tap `first`, all inside its length. It is called from
  /// any thread but audio, from several at once, and must give the same taps each time.
  PinfoldStatus (*read)(void *context, uint32_t input, uint32_t output, size_t first, size_t count,
                        float *taps, PinfoldError *why);
  void (*release)(void *context); ///< Called when the filter goes. May be NULL.
  void *context;
} PinfoldSource;

/// Makes a filter with no paths. Release it with pinfold_filter_unref. [not audio]
PINFOLD_API PinfoldStatus pinfold_filter_new(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                             PinfoldFilter **filter, PinfoldError *why);

/// Makes a filter that passes audio through as the dry signal does: one input goes to every output,
/// 5.1 and 7.1 are mixed down to two, and otherwise input k goes to output k. [not audio]
PINFOLD_API PinfoldStatus pinfold_filter_new_dry(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                                 PinfoldFilter **filter, PinfoldError *why);

/// Adds a reference and returns `filter`. [any thread]
PINFOLD_API PINFOLD_REALTIME PinfoldFilter *pinfold_filter_ref(PinfoldFilter *filter);

/// Drops a reference; the last one frees the filter. NULL is ignored. [not audio]
PINFOLD_API void pinfold_filter_unref(PinfoldFilter *filter);

/// Sets a path to a copy of `taps`, which must be finite. A length of 0 removes it. [owner]
PINFOLD_API PinfoldStatus pinfold_filter_set_path(PinfoldFilter *filter, uint32_t input,
                                                  uint32_t output, const float *taps, size_t length,
                                                  PinfoldError *why);

/// Makes a path use the taps that another has now, and later the same spectra. [owner]
PINFOLD_API PinfoldStatus pinfold_filter_share_path(PinfoldFilter *filter, uint32_t input,
                                                    uint32_t output, uint32_t from_input,
                                                    uint32_t from_output, PinfoldError *why);

/// Gives the filter its one source, which it then owns. [owner]
PINFOLD_API PinfoldStatus pinfold_filter_set_source(PinfoldFilter *filter,
                                                    const PinfoldSource *source, PinfoldError *why);

/// Sets a path of `length` taps that are read from the source whenever they are needed. [owner]
PINFOLD_API PinfoldStatus pinfold_filter_set_sourced_path(PinfoldFilter *filter, uint32_t input,
                                                          uint32_t output, size_t length,
                                                          PinfoldError *why);

/// States the filter's own delay, such as half the length of a linear-phase one. An engine adds it
/// to the latency that it reports, and delays the dry signal by it. [owner]
PINFOLD_API PinfoldStatus pinfold_filter_set_latency(PinfoldFilter *filter, uint32_t frames,
                                                     PinfoldError *why);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_latency(const PinfoldFilter *filter);

/// Reads `count` taps of a path from tap `first`, with zeros past its end. [not audio]
PINFOLD_API PinfoldStatus pinfold_filter_read(const PinfoldFilter *filter, uint32_t input,
                                              uint32_t output, size_t first, size_t count,
                                              float *taps, PinfoldError *why);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_inputs(const PinfoldFilter *filter);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_outputs(const PinfoldFilter *filter);

/// The sample rate in Hz. [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_rate(const PinfoldFilter *filter);

/// The number of paths that are present. [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_paths(const PinfoldFilter *filter);

/// The taps in the longest path, of any set if it is a bank. [any thread]
PINFOLD_API PINFOLD_REALTIME size_t pinfold_filter_length(const PinfoldFilter *filter);

/// The taps in one path; 0 where there is none. [any thread]
PINFOLD_API PINFOLD_REALTIME size_t pinfold_filter_path_length(const PinfoldFilter *filter,
                                                               uint32_t input, uint32_t output);

#endif
