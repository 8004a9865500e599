// SPDX-License-Identifier: ISC
// A JACK server of the benchmark's own, with no sound card, and one program that plays on it. For a
// child process, which gives up the rest of JACK for it.
#ifndef PINFOLD_BENCH_STUDIO_H
#define PINFOLD_BENCH_STUDIO_H

#include "child.h"

#include <jack/jack.h>
#include <netinet/in.h>
#include <stdatomic.h>

/// The name that the program must take.
#define STUDIO_CLIENT "subject"

typedef struct {
  const char *folder; ///< Where the programs run.
  bool plays_noise;   ///< Otherwise every sample is 1.
  char osc_port[8];   ///< A free one, for the program to listen on.
  Child server, program;
  /// Two clients, as one that both fed the program and heard it would be a period behind.
  jack_client_t *source, *sink;
  jack_port_t *out, *in;
  int socket;
  struct sockaddr_in osc;

  _Atomic uint64_t frames;             ///< Those of the cycles that have run.
  _Atomic float latest;                ///< The program's first output,
  _Atomic jack_nframes_t steady_since; ///< and when it last changed.
} Studio;

/// Close it whatever the result. PINFOLD_UNAVAILABLE: jackd is not installed.
PinfoldStatus studio_open(Studio *studio, const char *folder, bool plays_noise, PinfoldError *why);
void studio_close(Studio *studio);

/// Starts the program, feeds its `inputs` inputs, and waits until it sounds. PINFOLD_UNAVAILABLE:
/// it is not installed.
PinfoldStatus studio_start(Studio *studio, const char *const *argv, uint32_t inputs,
                           PinfoldError *why);

/// Lets the server run for so many frames, and fails if it or the program has ended.
PinfoldStatus studio_wait(Studio *studio, uint64_t frames, PinfoldError *why);

/// Sends `pinfold jack` a pose.
void studio_turn(const Studio *studio, float yaw);

#endif
