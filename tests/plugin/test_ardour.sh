#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# In Ardour: insert, load, export, save, move the session, delete the original IR, reopen, export.
# Then two exports with the same automation.
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"
lua=$(command -v ardour7-lua ardour8-lua | tail -n 1 || true)
[[ $lua ]] || skip "Ardour 7 or 8 is not installed"
need ffmpeg

FRAMES=96000
test_audio noise in.wav --frames $FRAMES --gain 0.25
test_audio ir reference.wav --frames 48000
mkdir library .lv2 .lv2/choice.lv2
cp reference.wav 'library/Hall 50:50.wav'
cp reference.wav library/second.wav

# Ardour 7's Lua cannot set a property, so the files are chosen through a preset. Pipelined timing
# gives the plugin a latency, which Ardour must take out again.
cat >.lv2/choice.lv2/manifest.ttl <<'END'
@prefix lv2: <http://lv2plug.in/ns/lv2core#> .
@prefix pset: <http://lv2plug.in/ns/ext/presets#> .
<urn:pinfold:test:choice> a pset:Preset ;
  lv2:appliesTo <urn:pinfold:mono> ;
  <http://www.w3.org/2000/01/rdf-schema#label> "choice" ;
  lv2:port [ lv2:symbol "gain" ; pset:value -20.0 ], [ lv2:symbol "timing" ; pset:value 3.0 ] ;
  <http://lv2plug.in/ns/ext/state#state> [ <urn:pinfold:ir> <../../library/Hall%2050%3A50.wav> ;
    <urn:pinfold:layer2> <../../library/second.wav> ] .
END
export LV2_PATH=$LV2_PATH:$scratch/.lv2

# ardour STEP SESSION [RAMP]...: the step exports STEP.wav, whose first channel becomes track.wav.
# Ardour 7 often corrupts its heap as an export ends, also with no plugin, so its status says nothing.
ardour() {
  rm -f "$1.wav"
  "$lua" -- "$tests/plugin/ardour.lua" "$1" "$scratch/$2" "$scratch" $FRAMES "${@:3}" \
    >ardour.log 2>&1 || true
  expect_text ardour.log saved
  ! grep -F "patch:Set" ardour.log || fail "Ardour complains of our messages, in its audio thread"
  ffmpeg -nostdin -loglevel error -y -i "$1.wav" -af channelmap=0:mono -c:a pcm_f32le track.wav
}

is_the_reference() {
  test_audio check track.wav in.wav reference.wav --gain 0.2 --frames $FRAMES
}

ardour create here
is_the_reference
mv here there
rm -r library .lv2/choice.lv2
ardour reopen there
is_the_reference

ramps=(Length 1000 100 "High cut" 10000 1000 Predelay 0 50)
ardour ramp there "${ramps[@]}"
! is_the_reference >/dev/null 2>&1 || fail "the automation was not played"
mv track.wav first.wav
ardour ramp there "${ramps[@]}"
test_audio same track.wav first.wav
