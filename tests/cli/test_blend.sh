#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# Layers, the equaliser, the mix and strict, against filters that sox makes.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need sox jq

test_audio ir a.wav --frames 3000 --gain 0.5 --seed 5
test_audio ir b.wav --channels 2 --frames 2000 --gain 0.5 --seed 6
test_audio impulse unit.wav --frames 1 --gain 0.5
test_audio noise mono.wav --frames 9000

# gives INPUT REFERENCE OPTION...: render, and the exported file, sound as that filter. sox keeps 24
# bits of it, which sets the limit.
gives() {
  pinfold render --no-tail "${@:3}" "$1" wet.wav
  test_audio check wet.wav "$1" "$2" --frames 9000 --limit -100
  pinfold export "${@:3}" --inputs "$(soxi -V1 -c "$1")" exported.wav
  test_audio check wet.wav "$1" exported.wav --frames 9000
}

echo "Each flag acts on the layer before it, and mono goes with stereo"
sox -V1 b.wav late.wav delay 48s 48s
sox -V1 -M a.wav late.wav sum.wav remix -m 1v0.1,2v-1 1v0.1,3v-1
for input in mono.wav dry.wav; do
  gives "$input" sum.wav --ir a.wav --blend-gain -20 --blend b.wav --blend-invert --blend-delay 1
done
sox -V1 -M a.wav b.wav apart.wav remix 1 3
gives mono.wav apart.wav --ir a.wav --blend-pan -100 --blend b.wav --blend-channel 2 --blend-pan 100
gives mono.wav a.wav --ir unit.wav --blend-mute --blend a.wav
gives mono.wav a.wav --ir unit.wav --blend a.wav --blend-solo --blend unit.wav --blend unit.wav
pinfold render --ir a.wav --blend b.wav --normalise energy --bell1-gain 3 dry.wav whole.wav
pinfold render --ir a.wav --blend b.wav --normalise energy --bell1-gain 3 --outputs 2 dry.wav slice.wav
pinfold render --ir unit.wav --gain 6.0206 --outputs 2 whole.wav right.wav
test_audio same slice.wav right.wav

echo "auto finds delay and polarity"
sox -V1 a.wav behind.wav delay 60s vol -1
sox -V1 a.wav twice.wav delay 60s vol 2
gives mono.wav twice.wav --ir a.wav --blend behind.wav --blend-delay auto
expect_status 0 pinfold info --ir a.wav --blend behind.wav --blend-delay auto
expect_text stdout "behind.wav: +0.0 dB, delay -1.2500 ms, inverted"
expect_status 0 pinfold info --ir a.wav --blend behind.wav --blend-delay auto --json
jq -e '[.layers[] | [.delay_ms, .inverted]] == [[0, false], [-1.25, true]]' stdout >/dev/null

echo "The equaliser and the mix"
sox -V1 a.wav toned.wav pad 0 9000s bass 4 150 0.707q equalizer 2500 2q -6 treble -3 8000 0.707q
gives mono.wav toned.wav --ir a.wav --low-shelf-gain 4 --low-shelf-freq 150 \
  --bell2-freq 2.5k --bell2-q 2 --bell2-gain -6 --high-shelf-gain -3
sox -V1 -M a.wav unit.wav mixed.wav remix -m 1v0.25,2v1.5
gives mono.wav mixed.wav --ir a.wav --mix 25
expect_status 0 pinfold info --ir unit.wav --dry 0
expect_text stdout "worst case +3.5 dB"

echo "A cabinet has no reverb time to change"
test_audio ir hall.wav --frames 20000 --decay 60
expect_status 0 pinfold export --ir hall.wav --blend unit.wav --reverb-time 100 exported.wav
expect_equal "the warnings" "$(<stderr)" "pinfold: warning: unit.wav: is no reverb, so its time stays as it is"

echo "Refusals"
expect_usage "at most 4 layers" info --ir a.wav --blend=a.wav{,,,}
expect_usage "needs a second layer" info --ir a.wav --blend-delay auto
expect_usage "before --then and --blend" info --ir a.wav --blend a.wav --ir a.wav
expect_usage "no slice" info --ir b.wav --blend-pan 10 --outputs 1
expect_usage "--blend-gain" info --ir a.wav --blend-gain 99
expect_error "missing.wav" pinfold info --ir a.wav --blend missing.wav
expect_error "would replace" pinfold render --ir a.wav --blend b.wav dry.wav b.wav
expect_error "a.wav: is 1x1, but the blend is 1x4" pinfold info --ir ir.wav --inputs 1 --blend a.wav
expect_error "panning is for two outputs" pinfold info --ir ir.wav --inputs 1 --blend-pan 10
expect_error "a.wav: is 1x1, but the blend is 1x2" pinfold info --ir b.wav --inputs 1 --blend a.wav --strict
expect_usage "--strict refuses" render --ir a.wav --strict --dry -60 dry.wav wet.wav
expect_usage "--strict refuses" jack --ir a.wav --mix 99 --strict
gives mono.wav a.wav --ir a.wav --strict --dry off
