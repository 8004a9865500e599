// SPDX-License-Identifier: ISC
// What sounds on a stream: the player, and the state that outlives it. [main thread]
#ifndef PINFOLD_JACK_SESSION_H
#define PINFOLD_JACK_SESSION_H

#include "stream.h"

typedef struct {
  const LiveOptions *options;
  PinfoldIrOptions ir; ///< As last asked for, with the stream's rate and channels.
  char **names;        ///< The memory of its files, unless those are the options'.
  Stream stream;
  PinfoldPlayer *player;
  float gain_db;
  bool bypass;
  PinfoldMeters meters; ///< As of the last tick.
  atomic_bool started;  ///< Until then, the player's news is not printed.
  atomic_uint reloads;
  atomic_bool retrying;    ///< The work under way is a retry, which need not repeat itself.
  PinfoldError last_error; ///< [the player's thread]
} Session;

/// Loads the filter, joins the server and starts the audio. Close it even after a failure.
bool session_open(Session *session, const LiveOptions *options);

void session_close(Session *session);

/// Starts over at the server's sample rate, if that has changed; under PipeWire it can.
bool session_follow_rate(Session *session);

/// Fades over to other files, once they have loaded.
void session_load(Session *session, const char *const *files, size_t count);

/// Asks again for the files that were last asked for.
void session_retry(Session *session);

/// Makes `gain_db` and `bypass` heard.
void session_apply_mix(Session *session);

#endif
