# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# Source it after support/lib.sh.

# start_display WIDTH HEIGHT: an X server of the script's own, on the first free number.
start_display() {
  need Xvfb
  start Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 "$1x$2x24" 3>"${scratch:?}/display"
  wait_for test -s "$scratch/display"
  DISPLAY=:$(<"$scratch/display")
  export DISPLAY
  unset WAYLAND_DISPLAY
}
