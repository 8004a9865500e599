#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# export writes what render would convolve with.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need sox

# has_shape FILE CHANNELS FRAMES RATE BITS
has_shape() {
  expect_equal "$1" "$(for fact in c s r b; do soxi -V1 "-$fact" "$1"; done | xargs)" "${*:2}"
}

# sounds_the_same OPTION...: for stereo input.
sounds_the_same() {
  pinfold export "$@" --inputs 2 exported.wav
  pinfold render "$@" dry.wav wet.wav
  test_audio check wet.wav dry.wav exported.wav
}
test_audio ir cab.wav --frames 6000 --decay 180 --gain 0.5
test_audio ir pair.wav --channels 2 --frames 3000 --rate 44100 --seed 3
test_audio ir ways.wav --channels 6 --frames 500 --seed 4
sounds_the_same --ir ir.wav --low-cut 200 --predelay 3 --gain -3
has_shape exported.wav 4 "$(soxi -V1 -s exported.wav)" 48000 32
sounds_the_same --ir cab.wav
has_shape exported.wav 2 6000 48000 32
sounds_the_same --ir ways.wav
pinfold export --ir pair.wav --inputs 1 spread.wav
test_audio same spread.wav pair.wav --limit -300
pinfold export --ir pair.wav --inputs 2 --rate 48000 resampled.wav
pinfold render --ir pair.wav dry.wav wet.wav
test_audio check wet.wav dry.wav resampled.wav

echo "For a pedal: cut with a fade, or padded"
expect_status 0 pinfold export --ir cab.wav --frames 1025 --format s24 pedal.wav
[[ ! -s stderr ]] || fail "a needless warning: $(<stderr)"
has_shape pedal.wav 1 1025 48000 24
expect_equal "its size" "$(stat -c %s pedal.wav)" $((44 + 3 * 1025 + 1))
sox -V1 cab.wav faded.wav fade h 0 1025s 64s
test_audio same pedal.wav faded.wav --limit -100
expect_status 0 pinfold export --ir cab.wav --frames 100 short.wav
expect_text stderr "of its energy is lost"
pinfold export --ir cab.wav --frames 8192 --format f64 - | cat >long.wav
test_audio impulse padding.wav --frames 2193
test_audio check long.wav cab.wav padding.wav
pinfold export --ir ir.wav --inputs 2 --mono --format s32 mono.wav
test_audio impulse half.wav --frames 1 --gain 0.5
pinfold render --ir=half.wav{,,,} --layout matrix --no-tail ir.wav folded.wav
test_audio same mono.wav folded.wav
pinfold export --ir cab.wav --format s16 taps.bin
sox -V1 -D cab.wav -b 16 -e signed taps.raw
cmp taps.bin taps.raw

echo "Refusals lose nothing"
test_audio impulse unit.wav --frames 8
pinfold export --ir unit.wav --format s16 full.wav
cp pedal.wav before.wav
expect_error "lower the gain by 2.1 dB" pinfold export --ir unit.wav --gain 2.05 --format s24 pedal.wav
cmp pedal.wav before.wav
pinfold export --ir unit.wav --gain 2.05 loud.wav
expect_error "would replace" pinfold export --ir cab.wav cab.wav
expect_error "No space" pinfold export --ir cab.wav /dev/full
expect_usage "name it .wav" export --ir cab.wav cab.mp3
expect_usage "needs an output file" export --ir cab.wav
expect_usage "--frames" export --ir cab.wav --frames 0 out.wav
! compgen -G '.pinfold-*' || fail "a temporary file is left"
