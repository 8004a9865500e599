// SPDX-License-Identifier: ISC
// An engine that plays files: what a plugin or a live client needs above pinfold/engine.h.
//
// Requests say what should sound, and return at once. pinfold_player_work carries them out: call it
// yourself, from a host's worker, or let the player's own thread do so. Requests that pile up
// meanwhile are merged, the newest winning, and work that has begun is finished, so a stream of
// them still gets through. A failed load keeps the old sound.
//
// Audio passes through until a file is named. While a named file is missing, with no earlier one,
// the wet signal is silent.
//
// Each of PINFOLD_LAYERS layers has files of its own. Where a function names no layer, it means the
// first.
#ifndef PINFOLD_PLAYER_H
#define PINFOLD_PLAYER_H

#include <pinfold/engine.h>
#include <pinfold/ir.h>
#include <pinfold/live.h>

/// The files that pinfold_player_set_file can put side by side.
#define PINFOLD_PLAYER_FILES 4u

typedef struct PinfoldPlayer PinfoldPlayer;

/// One layer, in the terms of PinfoldReport. The library may add fields at its end.
typedef struct {
  const char *const *files;
  size_t file_count;
  const PinfoldIrFile *linked;
  size_t linked_count;
  const char *origin;
  PinfoldStatus status;
  const char *error;
  bool sounding;
  uint32_t own_inputs, own_outputs; ///< Of what sounds, as in PinfoldIr.
} PinfoldLayerReport;

/// The state of a player at one moment. The library allocates it, and may add fields at its end.
typedef struct {
  uint32_t serial; ///< Grows each time that work is done.
  /// The files that are named, even if they are missing or still loading.
  const char *const *files;
  size_t file_count;
  const PinfoldIrFile *linked; ///< The files that those name in turn, as a .conf does.
  size_t linked_count;
  const char *origin;          ///< Where the first file came from; "" with no file.
  PinfoldStatus status;        ///< Whether what was last asked for sounds.
  const char *error;           ///< If not, why; else "".
  const char *const *warnings; ///< The loader's, on the files that sound.
  size_t warning_count;
  bool sounding;    ///< A filter from files is in the engine.
  PinfoldPlan plan; ///< Its plan.
  /// The files above are those of the first layer. The rest is of all layers together.
  const PinfoldLayerReport *layers[PINFOLD_LAYERS];
} PinfoldReport;

typedef enum {
  PINFOLD_NEWS_LOADED = 0,  ///< Other files sound now, or the same ones were read again, or none.
  PINFOLD_NEWS_CHANGED = 1, ///< The same files sound with other shaping or settings.
  PINFOLD_NEWS_FAILED = 2,  ///< The report's error says why.
  PINFOLD_NEWS_PLAN = 3,    ///< The engine changed its plan by itself; the plan's reason says why.
} PinfoldNews;

typedef struct {
  uint32_t inputs, outputs, rate;
  PinfoldSettings settings;
  bool own_thread; ///< Work is done by a thread of the player's own.
  /// PINFOLD_BACKEND and PINFOLD_TIMING stand in for auto, and PINFOLD_IR is the first request. If
  /// that is set, pinfold_player_new carries it out; a failure shows in the report.
  bool environment;
  /// Told of each result, on the thread that did the work. It may only make requests. May be NULL.
  void (*tell)(void *context, PinfoldNews news, const PinfoldReport *report);
  /// For a log: given each error, warning and loss of the GPU as one line, likewise. May be NULL.
  void (*warn)(void *context, const char *line);
  /// Turns a number from pinfold_player_select into a pinfold_player_request, on the thread that
  /// does the work. A failure counts as a failed load. May be NULL.
  PinfoldStatus (*select)(void *context, PinfoldPlayer *player, uint32_t number, PinfoldError *why);
  void *context;
  bool no_meters; ///< The meters stay at zero, which makes each call cheaper.
  /// For controls that move. Layout, shaping and live controls then come only from
  /// pinfold_player_set_controls and pinfold_player_set_live. What pinfold/live.h names acts on the
  /// stream and glides. What remakes the filter is taken up at most four times in a second of
  /// audio. Without this, all is made part of the filter, so a change is as smooth as a change of
  /// file.
  bool live;
  bool channel_controls; ///< Each input and output has a gain and a peak meter.
  /// Files will be read again. A dense matrix then keeps its taps, which is half as much memory
  /// again, so that only the paths whose files have changed are read.
  bool reloads;
  uint64_t reserved[3];
} PinfoldPlayerSetup;

typedef struct {
  /// Copied. No files means pass-through. The rate is the player's, and so are the channels unless
  /// a slice is taken.
  PinfoldIrOptions options;
  /// What `options` gave, if the caller has loaded it already. The player frees it, come what may.
  PinfoldIr *loaded;
  const PinfoldSettings *settings; ///< NULL keeps them.
  const char *origin; ///< Where the first file was copied from; steps go through that folder.
  bool keep_controls; ///< Layout, shaping and latency stay, whatever `options` says.
  /// The files stay named even if they fail while earlier ones sound, as saved state must.
  bool keep_name;
  const PinfoldLive *live; ///< Goes with the shaping. NULL: the defaults.
  uint32_t layer;          ///< Whose files these are. The others keep theirs.
  uint64_t reserved[2];
} PinfoldRequest;

/// What knobs set. Back end, timing, slack, device and precision replace those of the settings.
typedef struct {
  PinfoldLayout layout;
  PinfoldShaping shaping;
  PinfoldBackend backend;
  PinfoldTiming timing;
  float slack_ms;
  uint32_t device;
  PinfoldPrecision precision;
  uint32_t latency; ///< As in PinfoldIrOptions.
  uint32_t moves;   ///< As in PinfoldMotion. With the next, it counts where it is not 0.
  PinfoldInterpolation interpolation;
  uint32_t reserved[3];
} PinfoldControls;

/// All but `clipped` cover the calls since the meters were last read.
typedef struct {
  float input_peak, output_peak;     ///< The largest magnitude on any channel.
  float mean_seconds, worst_seconds; ///< The time that one call took.
  float worst_share; ///< The most that a call took of the time that its frames last.
  uint32_t calls;
  uint64_t clipped; ///< Calls so far whose output went above full scale.
  uint64_t reserved[4];
} PinfoldMeters;

/// [not audio]
PINFOLD_API PinfoldStatus pinfold_player_new(const PinfoldPlayerSetup *setup,
                                             PinfoldPlayer **player, PinfoldError *why);

/// Finishes work that its own thread has begun, and frees the player. NULL is ignored. [owner]
PINFOLD_API void pinfold_player_free(PinfoldPlayer *player);

/// For pinfold_stats and the choices of pinfold/bank.h. Everything else goes through the player.
/// [any thread]
PINFOLD_API PINFOLD_REALTIME PinfoldEngine *pinfold_player_engine(PinfoldPlayer *player);

// Requests

/// Names files, which are read even if they are the same as before. [not audio]
PINFOLD_API PinfoldStatus pinfold_player_request(PinfoldPlayer *player,
                                                 const PinfoldRequest *request, PinfoldError *why);

/// Asks for the named files to be read again. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_reload(PinfoldPlayer *player);

/// Names one of PINFOLD_PLAYER_FILES files, with the other options as they are. Index 0 drops the
/// others, and "" drops that one. False if the index or the path is too large. [audio thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_set_file(PinfoldPlayer *player, uint32_t index,
                                                          const char *path);

/// Names the one file of a layer; "" empties it. False if the layer or the path is too large.
/// [audio thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_set_layer(PinfoldPlayer *player, uint32_t layer,
                                                           const char *path);

/// Moves `steps` files on through the folder, or back, in natural order and round its ends. Files
/// that do not load are passed over. With no file named, it does nothing. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_step(PinfoldPlayer *player, int32_t steps);

/// Asks for what the setup's `select` makes of `number`. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_select(PinfoldPlayer *player, uint32_t number);

/// A request only if they differ from those of the last call, which start as zero. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_controls(PinfoldPlayer *player,
                                                              const PinfoldControls *controls);

/// Likewise. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_live(PinfoldPlayer *player,
                                                          const PinfoldLive *live);

// Work

/// Whether there is work to do, or work is under way. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_busy(const PinfoldPlayer *player);

/// Whether some of it is more than the upkeep of a live control, and so worth showing. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_loading(const PinfoldPlayer *player);

/// Carries out all requests made so far, after any work that another thread is doing, and gives the
/// status of the report. [not audio]
PINFOLD_API PinfoldStatus pinfold_player_work(PinfoldPlayer *player, PinfoldError *why);

/// The state now. Free it with pinfold_report_free. [not audio]
PINFOLD_API PinfoldStatus pinfold_player_report(PinfoldPlayer *player, PinfoldReport **report,
                                                PinfoldError *why);

/// NULL is ignored. [not audio]
PINFOLD_API void pinfold_report_free(PinfoldReport *report);

/// The state when work last ended, valid until the next call. That gives the same pointer only if
/// there is no newer one. [audio thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldReport *pinfold_player_latest(PinfoldPlayer *player);

// Audio

/// As pinfold_process. Where no sound card waits, it first finishes any work, waiting at most a
/// minute for another thread's: in freewheel, and on the first call after a reset if the player has
/// its own thread, the pace is unknown and the caller has no real-time priority. Elsewhere, if work
/// is due at that first call, the wet signal is silent until it is done. So it is real-time safe
/// only in a live host. [audio thread]
PINFOLD_API void pinfold_player_process(PinfoldPlayer *player, const float *const *in,
                                        float *const *out, size_t frames);

/// As pinfold_reset. [any thread, but not during pinfold_player_process]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_reset(PinfoldPlayer *player);

/// As pinfold_set_mix. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_mix(PinfoldPlayer *player, float dry,
                                                         float wet);

/// Glides to the dry signal alone at unity gain, and back. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_bypass(PinfoldPlayer *player, bool bypass);

/// For a crossover: nothing but the filter reaches the outputs. There is no bypass, no dry signal
/// and no passing through. Files whose own matrix has other channels than the stream are refused,
/// and fall silent if they sound already. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_strict(PinfoldPlayer *player, bool strict);

/// As pinfold_set_block. A player in a live host, or one that is told to drop late results, also
/// follows the length of its calls by itself. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_block(PinfoldPlayer *player, uint32_t block);

/// As pinfold_set_pace. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_set_pace(PinfoldPlayer *player, PinfoldPace pace);

/// Reads the meters and starts them afresh; so it has one caller. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_meters(PinfoldPlayer *player,
                                                        PinfoldMeters *meters);

typedef enum { PINFOLD_INPUT = 0, PINFOLD_OUTPUT = 1 } PinfoldSide;

/// Sets a channel's linear gain, which glides over 5 ms. It acts on the dry signal and the bypass
/// too. False if the gain is not finite, or the setup has no such channel control. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_set_channel_gain(PinfoldPlayer *player,
                                                                  PinfoldSide side,
                                                                  uint32_t channel, float gain);

/// Silences a channel likewise, and keeps its gain for later. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_player_set_channel_mute(PinfoldPlayer *player,
                                                                  PinfoldSide side,
                                                                  uint32_t channel, bool mute);

/// Reads the largest magnitude on each channel, and starts afresh; so it has one caller. Inputs are
/// measured before their gains, and outputs after. All are 0 without channel controls. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_player_channel_peaks(PinfoldPlayer *player,
                                                               PinfoldSide side, float *peaks);

#endif
