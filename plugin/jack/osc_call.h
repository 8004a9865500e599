// SPDX-License-Identifier: ISC
// One OSC message that is being carried out: its arguments, its answer, its refusal. [main thread]
#ifndef PINFOLD_JACK_OSC_CALL_H
#define PINFOLD_JACK_OSC_CALL_H

#include "session.h"

#include <lo/lo.h>

#include <sys/socket.h>

typedef struct {
  int socket;
  Session *session;
  struct sockaddr_storage sender;
  socklen_t sender_size;
  const char *address;
  int count;
  const char *types;
  lo_arg **values;
} Call;

/// A fader sends hundreds of messages a second, so few warnings are given, and none twice running.
__attribute__((format(printf, 1, 2))) void call_warn(const char *format, ...);

/// That argument as a number, whichever type the sender chose; else NaN.
double call_number_at(const Call *call, int index);

/// The same for the only argument.
double call_number(const Call *call);

/// NULL if that argument is no string.
const char *call_text(const Call *call, int index);

/// Sends `message`, which may be NULL, to the call's own address at the sender, and frees it. An
/// argument names another port.
void call_answer(const Call *call, lo_message message);

#endif
