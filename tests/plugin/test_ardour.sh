#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# In Ardour: insert, load, export, save, move the session, delete the original IR, reopen, export.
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

# Ardour 7's Lua cannot set a property, so the file is chosen through a preset. Pipelined timing
# gives the plugin a latency, which Ardour must take out again.
cat >.lv2/choice.lv2/manifest.ttl <<'END'
@prefix lv2: <http://lv2plug.in/ns/lv2core#> .
@prefix pset: <http://lv2plug.in/ns/ext/presets#> .
<urn:pinfold:test:choice> a pset:Preset ;
  lv2:appliesTo <urn:pinfold:mono> ;
  <http://www.w3.org/2000/01/rdf-schema#label> "choice" ;
  lv2:port [ lv2:symbol "gain" ; pset:value -20.0 ], [ lv2:symbol "timing" ; pset:value 3.0 ] ;
  <http://lv2plug.in/ns/ext/state#state> [ <urn:pinfold:ir> <../../library/Hall%2050%3A50.wav> ] .
END
export LV2_PATH=$LV2_PATH:$scratch/.lv2

# ardour STEP SESSION: the step exports STEP.wav, whose first channel is then checked.
# Ardour 7 often corrupts its heap as an export ends, also with no plugin, so its status says nothing.
ardour() {
  "$lua" "$tests/plugin/ardour.lua" "$1" "$scratch/$2" "$scratch" $FRAMES >ardour.log 2>&1 || true
  expect_text ardour.log saved
  ! grep -F "patch:Set" ardour.log || fail "Ardour complains of our messages, in its audio thread"
  ffmpeg -nostdin -loglevel error -y -i "$1.wav" -af channelmap=0:mono -c:a pcm_f32le track.wav
  test_audio check track.wav in.wav reference.wav --gain 0.1 --frames $FRAMES
}

ardour create here
mv here there
rm -r library .lv2/choice.lv2
ardour reopen there
