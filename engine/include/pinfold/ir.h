// SPDX-License-Identifier: ISC
// Loads a filter from files: audio, raw or text coefficients, SOFA, or a configuration of
// jconvolver, CamillaDSP, BruteFIR or Equalizer APO.
#ifndef PINFOLD_IR_H
#define PINFOLD_IR_H

#include <pinfold/motion.h>
#include <pinfold/shaping.h>

/// How the C channels of the files become paths from N inputs.
typedef enum {
  PINFOLD_LAYOUT_AUTO = 0,
  PINFOLD_LAYOUT_PARALLEL = 1,    ///< Channel k filters input k, or one channel filters each.
  PINFOLD_LAYOUT_SPREAD = 2,      ///< One input to C outputs.
  PINFOLD_LAYOUT_TRUE_STEREO = 3, ///< LL, LR, RL, RR.
  PINFOLD_LAYOUT_MATRIX = 4,      ///< C / N outputs; the channels are ordered by input.
  PINFOLD_LAYOUT_HESUVI = 5,      ///< 7 or 14 channels take stereo, 5.1 or 7.1 to two ears.
  PINFOLD_LAYOUT_PACKED = 6,      ///< Each channel is an output, with its N paths end to end.
  PINFOLD_LAYOUT_CONF = 7,        ///< Only as a result: a configuration gave the paths.
  PINFOLD_LAYOUT_SOFA = 8,        ///< Only as a result: virtual loudspeakers to two ears.
  PINFOLD_LAYOUT_BY_OUTPUT = 9,   ///< C / N outputs; the channels are ordered by output.
  PINFOLD_LAYOUT_BINAURAL = 10,   ///< Pairs of ears, of which the inputs take the first N.
  PINFOLD_LAYOUT_BRS = 11,        ///< A bank: pairs of ears by head angle, a file for each input.
  PINFOLD_LAYOUT_HRIR_RING = 12,  ///< A bank: pairs of ears by source angle.
} PinfoldLayout;

#define PINFOLD_LAYOUT_COUNT 13u

/// Describes a layout for a flag, a port or a menu.
typedef struct {
  const char *name;  ///< As a flag spells it: "true-stereo".
  const char *label; ///< For people: "True stereo".
  const char *help;  ///< One short line.
  const char *needs; ///< What the files and the stream must have, or "".
  bool selectable;   ///< If not, it is only a result.
} PinfoldLayoutInfo;

/// The little-endian samples of a file with no header.
typedef enum {
  PINFOLD_RAW_NONE = 0,
  PINFOLD_RAW_F32 = 1,
  PINFOLD_RAW_F64 = 2,
  PINFOLD_RAW_S16 = 3,
  PINFOLD_RAW_S24 = 4,     ///< In three bytes.
  PINFOLD_RAW_S24IN32 = 5, ///< In the low three of four bytes.
  PINFOLD_RAW_S32 = 6,
  PINFOLD_RAW_S24LE = 7, ///< Whichever of the two a file shows: programs use this name for both.
} PinfoldRawFormat;

typedef struct {
  const char *name; ///< As the caller or a configuration spells it, with $samplerate$ filled in.
  const char *path; ///< Where it is; absolute in a result.
} PinfoldIrFile;

/// As `latency`: the frame of the filter's peak.
#define PINFOLD_LATENCY_PEAK UINT32_MAX

typedef struct PinfoldIr PinfoldIr;

typedef struct {
  /// The channels of several files go side by side; a configuration or a SOFA file stands alone.
  /// $samplerate$ in a name stands for `rate`. $yaw$ or $set$ makes a bank of the files that
  /// have a number there.
  const char *const *files;
  size_t file_count;
  PinfoldLayout layout;
  uint32_t inputs; ///< 0: what the files suggest.
  /// 0: what the layout gives. Otherwise the filter gets exactly `inputs` and `outputs` channels,
  /// as a plugin needs, and the files are fitted to them, with a warning where a path is lost.
  uint32_t outputs;
  uint32_t rate;    ///< The stream's. 0: the first file's; failing that `ir_rate`, or 48000.
  uint32_t ir_rate; ///< For files that do not say. 0: the stream's.
  PinfoldRawFormat ir_format; ///< For files that do not say.
  uint32_t compensation;      ///< Frames to take off the start of every path: jconvolver's -L.
  /// Keeps `slice_count` outputs from `slice_first`, each as it is in the whole. 0: all.
  uint32_t slice_first, slice_count;
  PinfoldShaping shaping;
  /// Files that are no longer where their names say: pass an earlier result's `files` with their
  /// new paths. An entry whose path does not exist is passed over.
  const PinfoldIrFile *moved;
  size_t moved_count;
  /// Taps that would take more bytes than this stay in their files, and are read path by path.
  /// 0: 1 GiB, or less where memory is short.
  uint64_t memory_limit;
  /// Further stages in series after `files`, one file each, in the auto layout. All fold into one
  /// matrix, to which `outputs`, the slice and the shaping then apply.
  const char *const *then;
  size_t then_count;
  const PinfoldMotion *motion; ///< For a bank. NULL: the defaults.
  /// A result that is still held, or NULL. What it made of files that have not changed is used
  /// again. The new result does not need it afterwards.
  const PinfoldIr *earlier;
  /// The filter's own delay in frames of the stream, or PINFOLD_LATENCY_PEAK. It is reported to
  /// hosts, and delays the dry signal and the bypass.
  uint32_t latency;
  /// From 1: only this channel of `files` counts, as if it were a mono file. 0: all.
  uint32_t channel;
  uint64_t reserved[3];
} PinfoldIrOptions;

/// One stage of a chain, as it was read.
typedef struct {
  const char *name;   ///< Of its first file, as in PinfoldIrFile.
  const char *format; ///< In words, such as "CamillaDSP configuration".
  uint32_t inputs, outputs;
  uint64_t frames; ///< In its longest path, at the stream's rate. A chain leaves out what rings on.
} PinfoldIrStage;

/// What a .conf says of one JACK port. Either may be NULL.
typedef struct {
  const char *name;
  const char *connection;
} PinfoldIrPort;

/// What was loaded. The library allocates it, and may add fields at its end.
struct PinfoldIr {
  PinfoldFilter *filter;       ///< Take a reference to keep it past pinfold_ir_free.
  PinfoldLayout layout;        ///< Never auto.
  uint32_t all_outputs;        ///< Before the slice was taken.
  const char *format;          ///< Of the first file, in words, such as "FLAC, 24-bit".
  uint32_t file_rate;          ///< Of the first file that has one; else 0.
  uint32_t channels;           ///< In all the files that hold taps.
  uint64_t file_frames;        ///< In the longest of them.
  uint32_t added_frames;       ///< The delay that resampling added to every path.
  bool in_memory;              ///< If not, the filter keeps reading its files.
  const char *const *warnings; ///< One line each.
  size_t warning_count;
  /// Each name that was read, once: the options' `files`, then their `then`, and then all that
  /// configurations name or include. These are the files to save with a session, and to watch.
  const PinfoldIrFile *files;
  size_t file_count;
  const char *jack_client, *jack_server; ///< From a .conf; else NULL.
  const PinfoldIrPort *input_ports;      ///< One for each of the filter's inputs.
  const PinfoldIrPort *output_ports;     ///< One for each of its outputs.
  const PinfoldIrStage *stages;          ///< That of the options' `files`, and then each further.
  size_t stage_count;
  uint32_t latency;            ///< The filter's own delay that is in force, in frames.
  uint32_t suggested_latency;  ///< The delay of a filter that has linear phase, or nearly; else 0.
  const PinfoldBankInfo *bank; ///< NULL unless the files hold a bank.
  /// As the files and stages give them, before they are fitted to `outputs`, or sliced.
  uint32_t own_inputs, own_outputs;
};

/// Decodes, lays out, resamples and shapes. An error names the file. [not audio]
PINFOLD_API PinfoldStatus pinfold_ir_load(const PinfoldIrOptions *options, PinfoldIr **ir,
                                          PinfoldError *why);

/// NULL is ignored. [not audio]
PINFOLD_API void pinfold_ir_free(PinfoldIr *ir);

/// In static storage; NULL past the last one. [any thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldLayoutInfo *pinfold_layout_info(PinfoldLayout layout);

/// The names that flags use, in static storage. [any thread]
PINFOLD_API PINFOLD_REALTIME const char *pinfold_layout_name(PinfoldLayout layout);
PINFOLD_API PINFOLD_REALTIME const char *pinfold_raw_format_name(PinfoldRawFormat format);

/// The reverse, in any letter case. An error lists the names that there are. [not audio]
PINFOLD_API PinfoldStatus pinfold_layout_parse(const char *name, PinfoldLayout *layout,
                                               PinfoldError *why);
PINFOLD_API PinfoldStatus pinfold_raw_format_parse(const char *name, PinfoldRawFormat *format,
                                                   PinfoldError *why);

/// Paths of files. The library allocates it, and may add fields at its end.
typedef struct {
  const char *const *paths;
  size_t count;
  /// The index of the file that was asked about. If `found` is false, where it would stand.
  size_t position;
  bool found;
} PinfoldFileList;

/// Lists the files that may be IRs, by their extensions, in natural order ("2" before "10"):
/// those beside the file `path`, or those in the folder `path`. [not audio]
PINFOLD_API PinfoldStatus pinfold_ir_neighbours(const char *path, PinfoldFileList **list,
                                                PinfoldError *why);

/// Finds by name the set that `path` belongs to, in the order to load it in: left and right, or
/// the four monos of a true-stereo set. The list is empty where there is none. [not audio]
PINFOLD_API PinfoldStatus pinfold_ir_partners(const char *path, PinfoldFileList **list,
                                              PinfoldError *why);

/// NULL is ignored. [not audio]
PINFOLD_API void pinfold_file_list_free(PinfoldFileList *list);

#endif
