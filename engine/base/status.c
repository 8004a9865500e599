// SPDX-License-Identifier: ISC
#include <pinfold/status.h>

const char *pinfold_status_text(PinfoldStatus status) {
  switch (status) {
  case PINFOLD_OK:
    return "success";
  case PINFOLD_BAD_ARGUMENT:
    return "bad argument";
  case PINFOLD_NO_MEMORY:
    return "out of memory";
  case PINFOLD_IO_ERROR:
    return "cannot read the file";
  case PINFOLD_BAD_FILE:
    return "not an impulse response";
  case PINFOLD_BAD_LAYOUT:
    return "the channels do not fit";
  case PINFOLD_TOO_LARGE:
    return "too large";
  case PINFOLD_UNAVAILABLE:
    return "not available";
  case PINFOLD_DEVICE_FAILED:
    return "the GPU failed";
  case PINFOLD_BUSY:
    return "busy";
  }
  return "unknown status";
}

const char *pinfold_version(void) {
  return PINFOLD_VERSION;
}
