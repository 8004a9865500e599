// SPDX-License-Identifier: ISC
#include "cuda/claim.h"

#include "base/error.h"
#include "cuda/device_list.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  bool is_held;
  int socket;
} claims[PINFOLD_MAX_DEVICES];

/// Binds or connects a new socket to the card's name. Returns it, or -1 with errno set.
static int reach_name(uint32_t device, bool binds) {
  uint64_t uuid[2];
  memcpy(uuid, device_uuid(device), sizeof uuid);
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  const int length =
      snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "pinfold-resident-%016llx%016llx",
               (unsigned long long)uuid[0], (unsigned long long)uuid[1]);
  const socklen_t size = (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
  const int opened = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (opened < 0 || (binds ? bind : connect)(opened, (struct sockaddr *)&name, size) == 0)
    return opened;
  const int error = errno;
  close(opened);
  errno = error;
  return -1;
}

PinfoldStatus claim_take(uint32_t device, PinfoldError *why) {
  pthread_mutex_lock(&lock);
  claims[device].socket = reach_name(device, true);
  const int error = claims[device].socket < 0 ? errno : 0;
  claims[device].is_held = !error;
  pthread_mutex_unlock(&lock);
  if (error == EADDRINUSE)
    return FAIL(why, PINFOLD_BUSY, "another program keeps a resident kernel on the GPU");
  return error ? FAIL(why, PINFOLD_DEVICE_FAILED, "cannot claim the GPU: %s", strerror(error))
               : PINFOLD_OK;
}

void claim_drop(uint32_t device) {
  pthread_mutex_lock(&lock);
  if (claims[device].is_held)
    close(claims[device].socket);
  claims[device].is_held = false;
  pthread_mutex_unlock(&lock);
}

bool claim_is_held_elsewhere(uint32_t device) {
  pthread_mutex_lock(&lock);
  const int connected = claims[device].is_held ? -1 : reach_name(device, false);
  pthread_mutex_unlock(&lock);
  if (connected >= 0)
    close(connected);
  return connected >= 0;
}
