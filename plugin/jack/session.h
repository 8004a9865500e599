// SPDX-License-Identifier: ISC
// What sounds on a stream: the player, and the state that outlives it. [main thread]
#ifndef PINFOLD_JACK_SESSION_H
#define PINFOLD_JACK_SESSION_H

#include "listener.h"
#include "stream.h"

/// The inputs, or the outputs.
typedef struct {
  uint32_t count, first_number;
  float gains_db[PINFOLD_MAX_CHANNELS];
  bool mutes[PINFOLD_MAX_CHANNELS];
  float peaks[PINFOLD_MAX_CHANNELS]; ///< As of the last tick.
} SessionSide;

typedef struct {
  const LiveOptions *options;
  PinfoldIrOptions ir;          ///< As last asked for, with the stream's rate and channels.
  Blend blend;                  ///< Likewise.
  char **names[PINFOLD_LAYERS]; ///< The memory of their files, unless those are the options'.
  uint32_t all_outputs;         ///< Of the whole matrix, where the ports are a slice.
  SessionSide sides[2];         ///< By PinfoldSide.
  Listener listener;
  bool starts_still; ///< The first filter is no bank that moves.
  Stream stream;
  PinfoldPlayer *player;
  float gain_db;
  bool bypass;
  PinfoldMeters meters; ///< As of the last tick.
  atomic_bool started;  ///< Until then, the player's news is not printed.
  atomic_uint reloads;
  atomic_bool retrying;    ///< The work under way is a retry, which need not repeat itself.
  PinfoldError last_error; ///< [the player's thread]
  uint32_t shapes[PINFOLD_LAYERS][2]; ///< Each layer's own inputs and outputs. [likewise]
} Session;

/// Loads the filter, joins the server and starts the audio. Close it even after a failure.
bool session_open(Session *session, const LiveOptions *options);

void session_close(Session *session);

/// Starts over at the server's sample rate, if that has changed; under PipeWire it can.
bool session_follow_rate(Session *session);

/// Fades a layer over to other files, once they have loaded. Only the first takes several.
void session_load(Session *session, uint32_t layer, const char *const *files, size_t count);

/// Asks again for the files that were last asked for, and failed.
void session_retry(Session *session);

/// Makes `gain_db` and `bypass` heard.
void session_apply_mix(Session *session);

/// Makes the shaping of `ir` and the live controls of `blend` heard.
void session_apply_controls(Session *session);

/// Makes a channel's gain and mute heard.
void session_apply_channel(Session *session, PinfoldSide side, uint32_t channel);

/// Reads the meters. Call it on each tick.
void session_measure(Session *session);

#endif
