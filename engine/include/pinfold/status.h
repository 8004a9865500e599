// SPDX-License-Identifier: ISC
// Results of calls, and the marks that every other header uses.
#ifndef PINFOLD_STATUS_H
#define PINFOLD_STATUS_H

#ifdef __cplusplus
#define PINFOLD_API extern "C" __attribute__((visibility("default")))
#else
#define PINFOLD_API __attribute__((visibility("default")))
#endif

/// Marks a function that never allocates, locks, does I/O or waits without a bound.
#define PINFOLD_REALTIME

typedef enum {
  PINFOLD_OK = 0,
  PINFOLD_BAD_ARGUMENT = 1,
  PINFOLD_NO_MEMORY = 2,
  PINFOLD_IO_ERROR = 3,      ///< A file is missing or cannot be read.
  PINFOLD_BAD_FILE = 4,      ///< A file's content is not an impulse response.
  PINFOLD_BAD_LAYOUT = 5,    ///< The channels do not fit the layout or the stream.
  PINFOLD_TOO_LARGE = 6,     ///< Past one of the limits in filter.h.
  PINFOLD_UNAVAILABLE = 7,   ///< The back end or feature is not on this machine.
  PINFOLD_DEVICE_FAILED = 8, ///< The GPU returned an error or stopped answering.
  PINFOLD_BUSY = 9,          ///< Something that is in use stands in the way.
} PinfoldStatus;

/// Why a call failed, as one line for the user. Any `why` argument may be NULL.
typedef struct {
  char message[1024];
} PinfoldError;

/// A few words for `status`, in static storage. [any thread]
PINFOLD_API PINFOLD_REALTIME const char *pinfold_status_text(PinfoldStatus status);

/// The library's version, such as "1.2.3". [any thread]
PINFOLD_API PINFOLD_REALTIME const char *pinfold_version(void);

#endif
