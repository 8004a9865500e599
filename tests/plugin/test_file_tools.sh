#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The file tool $1 gives the float64 convolution, from the first frame and with no shift.
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"
need "$1"

FRAMES=60000
test_audio noise in.wav --channels 2 --frames $FRAMES --gain 0.25
test_audio ir hall.wav --channels 4 --frames 30000
test_audio ir room.wav --channels 2 --frames 5000 --seed 2
write_slots "[1]" "ir = $scratch/room.wav" "[2]" "ir = $scratch/room.wav" "timing = pipelined"

# is_through IR [OPTION...]: checks out.wav, and removes it.
is_through() {
  test_audio check out.wav in.wav "$@" --frames $FRAMES
  rm out.wav
}

filter() {
  ffmpeg -nostdin -loglevel error -i in.wav -af "$1" -c:a pcm_f32le out.wav
}

case $1 in
lv2apply)
  lv2apply -i in.wav -o out.wav urn:pinfold:stereo
  test_audio same out.wav in.wav
  PINFOLD_IR=hall.wav lv2apply -i in.wav -o out.wav urn:pinfold:stereo
  is_through hall.wav
  PINFOLD_IR=hall.wav lv2apply -i in.wav -o out.wav -c gain -20 urn:pinfold:stereo
  is_through hall.wav --gain 0.1
  PINFOLD_IR=gone.wav expect_status 0 lv2apply -i in.wav -o out.wav urn:pinfold:stereo
  expect_text stderr gone.wav
  test_audio same out.wav in.wav --gain 0
  ;;
ffmpeg)
  lv2="lv2=p='urn\\:pinfold\\:stereo'"
  PINFOLD_IR=hall.wav filter "$lv2"
  is_through hall.wav
  PINFOLD_IR=hall.wav filter "asetnsamples=n=37:p=0,$lv2:c=gain=-20"
  is_through hall.wav --gain 0.1
  PINFOLD_IR=hall.wav filter "asetnsamples=n=37:p=0,ladspa=f=pinfold:p=pinfold_stereo"
  is_through hall.wav
  filter "ladspa=f=pinfold:p=pinfold_stereo:c=c0=1"
  is_through room.wav
  filter "ladspa=f=pinfold:p=pinfold_stereo:c=c0=2:l=1"
  is_through room.wav
  ;;
sox)
  PINFOLD_IR=hall.wav sox -V1 in.wav out.wav ladspa pinfold.so pinfold_stereo
  is_through hall.wav
  sox -V1 in.wav out.wav ladspa -l pinfold.so pinfold_stereo 2
  is_through room.wav
  ;;
applyplugin)
  # It reads and writes plain 16-bit files only, and truncates, which sets the limit here.
  need sox
  sox -V1 -D in.wav -b 16 short.wav
  mv short.wav in.wav
  PINFOLD_IR=hall.wav applyplugin in.wav out.wav pinfold.so pinfold_stereo 0 -60 0
  is_through hall.wav --limit -70
  applyplugin in.wav out.wav pinfold.so pinfold_stereo 1 -60 0
  is_through room.wav --limit -70
  ;;
esac
