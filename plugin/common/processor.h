// SPDX-License-Identifier: ISC
// One instance of a plugin, whatever its format: a player behind the table of ports.
//
// The adapter connects floats to the controls. In each callback it points `audio` at the buffers,
// and calls processor_read and then processor_run.
#ifndef PINFOLD_COMMON_PROCESSOR_H
#define PINFOLD_COMMON_PROCESSOR_H

#include "common/listener.h"
#include "common/test_sound.h"

#include <stdatomic.h>

/// The output controls, as Processor keeps them.
typedef enum {
  SHOWN_LATENCY,
  SHOWN_MISSES,
  SHOWN_STAND_INS,
  SHOWN_BACKEND,
  SHOWN_CLIPPING,
  SHOWN_STATUS,
  SHOWN_LEVEL_IN,
  SHOWN_LEVEL_OUT,
  SHOWN_CALL_TIME,
  SHOWN_LOAD,
  SHOWN_TEMPO,
  SHOWN_YAW,
  SHOWN_PITCH,
  SHOWN_ROLL,
  SHOWN_TRACKER,
  SHOWN_COUNT,
} Shown;

extern const PortId shown_ids[SHOWN_COUNT];

/// The ports that are neither those nor the two for atoms. No plugin has both layers and sources.
enum { MOST_KNOBS = PORT_COUNT - (PORT_END_OF_LAYERS - PORT_FIRST_LAYER) - SHOWN_COUNT - 2 };

/// The meters as the output ports show them.
typedef struct {
  float level_in, level_out, call_time, load;
  uint32_t frames_since_reading;
  uint32_t clipping_frames; ///< For how much longer the clipping port is on.
} Display;

/// A state that is restored in mid-stream has gains that suit its own files. So a gain that falls
/// does so before they sound, and one that rises waits until they do.
typedef struct {
  bool is_under_way;
  uint32_t falling_frames;
  float gains_db[PINFOLD_LAYERS + 1]; ///< As the player has them: each layer's, then that of all.
} Handover;

typedef struct {
  // Each call reads the fields down to `audio`, mostly from a cold cache. So they stay together.
  PinfoldPlayer *player;
  PinfoldEngine *engine;
  const PinfoldReport *report; ///< The player's latest.
  uint32_t rate;
  uint32_t block; ///< The frames of the last call.
  uint8_t inputs, knob_count;
  uint8_t outcome; ///< The PluginStatus that `report` comes to.
  bool has_head, has_run;
  bool controls_due; ///< They are passed on again, though no port has changed.
  bool loading;
  bool edited; ///< A file was chosen. The adapter tells its host, once that has loaded.
  float tempo;
  Display display;
  TestPlayer listening;
  Handover handover;
  /// No pointer is NULL: a port that is not connected has its own value, or `unseen`.
  const float *knob_ports[MOST_KNOBS];
  float knobs[MOST_KNOBS]; ///< As last read.
  float *shown_ports[SHOWN_COUNT];
  float *audio[2 * PLUGIN_MAX_CHANNELS]; ///< The inputs, then the outputs.

  float unseen;
  uint8_t places[PORT_COUNT]; ///< Of each control among the knobs, or among those shown.
  uint64_t clipped;           ///< The player's count at the last reading.
  const PluginInfo *plugin;
  Listener listener;
  /// A state was restored in mid-stream; its controls come after it. [any thread]
  atomic_bool awaits_controls;
} Processor;

/// `self` starts as zeros. The controls get their defaults. Free it even where this fails, for want
/// of a thread. [not audio]
bool processor_init(Processor *self, const PluginInfo *plugin);

/// Gives it a player for `setup.rate` and `block`. The caller also sets `own_thread`, the callbacks
/// and their context. Any earlier player's files are loaded into it. A failure goes to `warn`, and
/// leaves that player in place. [not audio, while no call runs]
bool processor_start(Processor *self, PinfoldPlayerSetup setup);

/// [not audio]
void processor_free(Processor *self);

/// For a control that the plugin has. `port` may be NULL. [audio thread]
void processor_connect(Processor *self, PortId id, float *port);

/// Forgets all past audio. [any thread, while no call runs]
void processor_reset(Processor *self);

/// In quarter notes a minute. What is no tempo is passed over. [audio thread]
void processor_set_tempo(Processor *self, double tempo);

/// Passes changed controls to the player. [audio thread]
void processor_read(Processor *self);

/// After processor_read: whether the files of a restored state may load now. They wait for its
/// controls, and for gains that fall. [audio thread]
bool processor_may_load(Processor *self);

/// Processes `audio` and fills the output controls. True if `report` is a new one. [audio thread]
bool processor_run(Processor *self, uint32_t frames);

#endif
