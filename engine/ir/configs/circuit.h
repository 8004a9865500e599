// SPDX-License-Identifier: ISC
// What the readers of CamillaDSP, BruteFIR and Equalizer APO wire up: signals that go through
// filters and are mixed.
//
// A reader runs at least twice. A survey makes nothing, but finds the rate to work at: the
// stream's, unless taps or coefficients hold only at another. After an error, nothing more is done.
#ifndef PINFOLD_IR_CONFIGS_CIRCUIT_H
#define PINFOLD_IR_CONFIGS_CIRCUIT_H

#include "ir/chains/matrix.h"
#include "ir/chains/section.h"
#include "ir/layouts/load_context.h"

/// What each input adds to a signal. Zeros are silence.
typedef struct {
  Formula *from[PINFOLD_MAX_CHANNELS];
  uint32_t lags; ///< Files that it went through, each of which has the lag of the recipe.
} Signal;

typedef struct {
  const Load *load;
  Formulas *formulas;
  Matrix *matrix;
  const char *path; ///< With `line`, where errors and warnings point.
  uint32_t line;
  PinfoldStatus status;
  PinfoldError *why;

  bool surveying;
  bool survey_again;   ///< The reader has changed its mind about `inputs` or `outputs`.
  uint32_t rate;       ///< To work at.
  uint32_t own_rate;   ///< As the configuration states it; else 0.
  uint32_t bound_rate; ///< The only one at which some filter holds; else 0.
  bool counts_frames;  ///< Some filter does, at a rate that only the files or the caller give.
  double highest_hz;
  uint32_t inputs, outputs;
  bool takes_any_inputs;
  bool inputs_are_fixed; ///< By an earlier survey.
  bool keeps_delays; ///< A survey found that a delay which could be left out is not on every path.
} Circuit;

/// Whether there has been no error.
bool circuit_ok(Circuit *circuit);

__attribute__((format(printf, 2, 3))) void circuit_fail(Circuit *circuit, const char *format, ...);
__attribute__((format(printf, 2, 3))) void circuit_warn(Circuit *circuit, const char *format, ...);

/// Takes on the failure of another step, at the current line.
void circuit_adopt(Circuit *circuit, PinfoldStatus status, const PinfoldError *cause);

/// Zeroed; NULL after an error. Release it with free.
void *circuit_allocate(Circuit *circuit, size_t count, size_t size);

/// The rate at which the stream runs, or else would.
uint32_t circuit_stream_rate(const Circuit *circuit);

/// That of files that do not say; 0 where it is the rate to work at.
uint32_t circuit_unsaid_rate(const Circuit *circuit);

/// Signals that a filter acts on.
typedef struct {
  Signal **signals;
  size_t count;
} Selected;

#define ONLY(signal) ((Selected){(Signal *[]){signal}, 1})

void circuit_input(Circuit *circuit, Signal *signal, uint32_t input);

/// Adds `gain` times `from`.
void circuit_mix(Circuit *circuit, Signal *signal, const Signal *from, double gain);

void circuit_filter(Circuit *circuit, Selected selected, Formula *formula);
void circuit_gain(Circuit *circuit, Selected selected, double gain);

/// Rounds to whole frames.
void circuit_delay(Circuit *circuit, Selected selected, double frames);

void circuit_allpass(Circuit *circuit, Selected selected, const Allpass *allpass);

void circuit_section(Circuit *circuit, Selected selected, const Section *section);

/// The filter b / a, where a[0] is 1. Refuses one that is unstable, or rings for too long.
void circuit_recursive(Circuit *circuit, Selected selected, const double *b, size_t b_count,
                       const double *a, size_t a_count);

void circuit_convolve(Circuit *circuit, Selected selected, const Term *term);

/// Makes these signals the outputs.
void circuit_finish(Circuit *circuit, Signal *outputs, uint32_t count);

#endif
