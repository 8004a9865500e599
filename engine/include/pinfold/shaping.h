// SPDX-License-Identifier: ISC
// Changes to the taps of a filter. Dry and wet are the engine's: see pinfold_set_mix.
#ifndef PINFOLD_SHAPING_H
#define PINFOLD_SHAPING_H

#include <pinfold/filter.h>

#include <stdbool.h>

typedef enum {
  PINFOLD_NORMALISE_OFF = 0,
  PINFOLD_NORMALISE_ENERGY = 1, ///< For rooms: white noise keeps its level on the loudest output.
  PINFOLD_NORMALISE_PEAK = 2,   ///< For filters: the highest gain at any frequency becomes 0 dB.
  /// Pink noise is as loud as in bypass: see pinfold_loudness. Taken before the cuts and width.
  PINFOLD_NORMALISE_LOUDNESS = 3,
  PINFOLD_NORMALISE_OUTPUT = 4, ///< The highest of pinfold_output_gains becomes 0 dB.
} PinfoldNormalise;

/// Zero is off, in every field. The steps run in this order, and treat every path alike.
typedef struct {
  bool trim;         ///< Cuts the silence that all paths start with.
  float start_ms;    ///< Cuts this much more from the start.
  float length_ms;   ///< Keeps at most this much.
  float decay_ms;    ///< An exponential envelope that reaches -60 dB after this time.
  float fade_in_ms;  ///< Over the start of what was kept.
  float fade_out_ms; ///< Over its end.
  bool reverse;
  float stretch_percent; ///< 100 doubles the length and -50 halves it. Pitch follows.
  float low_cut_hz;      ///< 12 dB an octave, as is the next.
  float high_cut_hz;
  float width_percent; ///< Of two outputs: -100 is mono, and 100 doubles their difference.
  float predelay_ms;
  PinfoldNormalise normalise; ///< By one factor for the whole matrix.
  float gain_db;
  bool onset; ///< As `trim`, and on to 1 ms before the direct sound, if noise precedes that.
  /// These three come first. The response is given this `decay_seconds` of pinfold_analyse, with
  /// the stretch allowed for. One that falls by 60 dB within 0.15 s is no reverb, and stays.
  float reverb_time_ms;
  float reverb_lows_percent;  ///< Then 100 doubles the time below 250 Hz, and -50 halves it.
  float reverb_highs_percent; ///< The same above 4 kHz.
  uint32_t reserved[6];
} PinfoldShaping;

/// The fields of PinfoldShaping by number, for code that treats them alike. The list only grows.
typedef enum {
  PINFOLD_SHAPE_GAIN = 0,
  PINFOLD_SHAPE_NORMALISE = 1,
  PINFOLD_SHAPE_PREDELAY = 2,
  PINFOLD_SHAPE_TRIM = 3,
  PINFOLD_SHAPE_START = 4,
  PINFOLD_SHAPE_LENGTH = 5,
  PINFOLD_SHAPE_FADE_IN = 6,
  PINFOLD_SHAPE_FADE_OUT = 7,
  PINFOLD_SHAPE_DECAY = 8,
  PINFOLD_SHAPE_REVERSE = 9,
  PINFOLD_SHAPE_STRETCH = 10,
  PINFOLD_SHAPE_LOW_CUT = 11,
  PINFOLD_SHAPE_HIGH_CUT = 12,
  PINFOLD_SHAPE_WIDTH = 13,
  PINFOLD_SHAPE_ONSET = 14,
  PINFOLD_SHAPE_REVERB_TIME = 15,
  PINFOLD_SHAPE_REVERB_LOWS = 16,
  PINFOLD_SHAPE_REVERB_HIGHS = 17,
} PinfoldShapeId;

#define PINFOLD_SHAPE_COUNT 18u

typedef enum {
  PINFOLD_PARAMETER_NUMBER = 0,
  PINFOLD_PARAMETER_TOGGLE = 1, ///< 0 or 1.
  PINFOLD_PARAMETER_CHOICE = 2, ///< An index into `choices`.
} PinfoldParameterKind;

/// Describes one field for a flag, a port or a knob. Its default is 0, which is off.
typedef struct {
  const char *name;   ///< As a flag spells it: "fade-in".
  const char *symbol; ///< As an identifier: "fade_in".
  const char *label;  ///< For people: "Fade in".
  const char *unit;   ///< "dB", "ms", "Hz", "%" or "".
  const char *help;   ///< One short line.
  PinfoldParameterKind kind;
  float minimum, maximum;
  float usual_maximum;        ///< Where a knob should end; at most `maximum`.
  bool logarithmic;           ///< Best shown on a log scale, with 0 as a stop of its own.
  const char *const *choices; ///< `maximum` + 1 names, or NULL.
} PinfoldParameter;

/// In static storage; NULL past the last one. [any thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldParameter *pinfold_shaping_parameter(PinfoldShapeId id);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME float pinfold_shaping_get(const PinfoldShaping *shaping,
                                                       PinfoldShapeId id);

/// Sets a field from a control: the value is held to its range, and a NaN is 0. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_shaping_set(PinfoldShaping *shaping, PinfoldShapeId id,
                                                      float value);

/// Sets a field from text: a number, which its unit may follow, a choice's name, or on or off. A
/// value out of range is an error. [not audio]
PINFOLD_API PinfoldStatus pinfold_shaping_parse(PinfoldShaping *shaping, PinfoldShapeId id,
                                                const char *text, PinfoldError *why);

/// Makes a shaped copy of `filter`, as pinfold_ir_load does last; so a change of shaping need not
/// read the file again. Release it with pinfold_filter_unref. [not audio]
PINFOLD_API PinfoldStatus pinfold_shape(PinfoldFilter *filter, const PinfoldShaping *shaping,
                                        PinfoldFilter **shaped, PinfoldError *why);

/// The frames that `trim` cuts from `filter`. `start_ms` counts from there. [not audio]
PINFOLD_API PinfoldStatus pinfold_leading_silence(const PinfoldFilter *filter, size_t *frames,
                                                  PinfoldError *why);

#endif
