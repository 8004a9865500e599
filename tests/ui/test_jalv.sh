#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The editor in jalv's window, worked with real clicks and keys. Each step is checked by its sound.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/../jack/server.sh"
# shellcheck source=tests/ui/display.sh
. "$(dirname "$0")/display.sh"
need jackd jalv.gtk3 xdotool
cd "$scratch"

mkdir cabs
test_audio ir cabs/1.wav --frames 1000 --seed 1
test_audio ir cabs/2.wav --frames 1000 --seed 2
echo "not audio" >cabs/3.wav
test_audio ir cabs/4.wav --frames 1000 --seed 4
test_audio impulse direct.wav --frames 1
{ echo 1 && printf '0\n%.0s' {1..1000} && echo 0.5; } >echo.txt
"$PINFOLD_UI_WHERE" urn:pinfold:mono cabs/1.wav >spots

# point_at NAME: moves the pointer to a spot of the editor.
point_at() {
  local x y
  read -r x y < <(awk -F '\t' -v name="$1" '$1 == name { print $3, $4 }' spots)
  xdotool mousemove --window "$window" "$x" "$y"
}

listen() {
  probe -t 0.1 -p pinfold:in -r pinfold:out sent.wav received.wav >/dev/null
}

sounds() {
  listen && check_recording "$@" >/dev/null 2>&1
}

find_window() {
  window=$(xdotool search --onlyvisible --classname '^pinfold$')
}

# The editor has no spots until it has painted them, so this repeats what is safe to repeat.
turn_wet_off() {
  point_at wet
  xdotool click --repeat 130 --delay 1 5
  listen && awk '{ exit $4 != 0 }' < <(test_audio info received.wav)
}

double_click() {
  point_at "$1"
  xdotool click --repeat 2 --delay 1 1
}

cut_the_echo() {
  point_at "length handle"
  xdotool mousedown 1 mousemove_relative -- -300 0 mouseup 1
  sounds direct.wav
}

start_display 1280 800
start_server 48000 256
start env HOME="$scratch" NO_AT_BRIDGE=1 PINFOLD_IR="$scratch/cabs/1.wav" \
  jalv.gtk3 --jack-name pinfold urn:pinfold:mono >jalv.log 2>&1
jalv_pid=$!
wait_for find_window
wait_for sounds cabs/1.wav

echo "The wheel, and a double click"
wait_for turn_wet_off
double_click wet
wait_for sounds cabs/1.wav

echo "A typed value"
point_at gain
xdotool click 1 type -- "-20 dB"
xdotool key Return
wait_for sounds cabs/1.wav --gain 0.1
double_click gain

echo "Next and previous, past a bad file"
point_at next
xdotool click 1
wait_for sounds cabs/2.wav
xdotool click 1
wait_for sounds cabs/4.wav
xdotool key Prior
wait_for sounds cabs/2.wav

echo "Bypass"
point_at enabled
xdotool click 1
wait_for sounds direct.wav
xdotool click 1
wait_for sounds cabs/2.wav

echo "The browser, and a handle"
point_at file
xdotool click 1 type "$scratch/echo.txt"
xdotool key Return
wait_for cut_the_echo

! has_ended "$jalv_pid" || fail "jalv has ended: $(<jalv.log)"
