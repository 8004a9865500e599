#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The files and pipes that render reads and writes, as other programs see them.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need sox ffmpeg ffprobe

# written NAME MAGIC CODEC LIMIT [OPTION...]: the limit is what rounding to the format costs.
written() {
  expect_status 0 pinfold render --ir ir.wav "${@:5}" dry.wav "$1"
  [[ ! -s stderr ]] || fail "$1: $(<stderr)"
  expect_equal "the start of $1" "$(head -c 4 "$1")" "$2"
  expect_equal "the codec of $1" \
    "$(ffprobe -v error -show_entries stream=codec_name -of csv=p=0 "$1")" "$3"
  test_audio check "$1" dry.wav ir.wav --limit "$4"
}
written a.wav RIFF pcm_f32le -120
written a.WAV RIFF pcm_s24le -120 --format s24
written a.flac fLaC flac -120
written a.aiff FORM pcm_f32be -120
written a.aif FORM pcm_s16be -79 --format s16
written a.rf64 RF64 pcm_f64le -120 --format f64
written plain RIFF pcm_s32le -120 --format s32
written a.other fLaC flac -79 --type flac --format s16

# Integers survive a unit impulse bit for bit, and full scale is not yet clipping.
test_audio impulse unit.wav --frames 1
sox -D dry.wav -b 16 whole.wav gain -n 2>/dev/null
expect_status 0 pinfold render --ir unit.wav --format s16 whole.wav whole.raw
[[ ! -s stderr ]] || fail "$(<stderr)"
sox whole.wav -t raw -L - | cmp - whole.raw

expect_status 0 pinfold render --ir unit.wav --gain 12 dry.wav loud.flac
expect_text stderr "loud.flac"
expect_text stderr "clipped; the peak is +6.0 dBFS"
sox dry.wav -b 24 -D limited.wav gain 12 2>/dev/null
test_audio same loud.flac limited.wav
expect_status 0 pinfold render --ir unit.wav --gain 20 dry.wav loud.wav
[[ ! -s stderr ]] || fail "floats do not clip: $(<stderr)"
test_audio same loud.wav dry.wav --gain 10

sox -D dry.wav -b 24 dry.flac
for source in "cat dry.flac" "sox -V1 dry.flac -t wav -" "sox -V1 dry.flac -t aiff -" \
  "ffmpeg -v error -i dry.flac -c:a pcm_f32le -f wav -" "ffmpeg -v error -i dry.flac -f flac -"; do
  $source | pinfold render --ir ir.wav - piped.wav
  expect_equal "the start of a short file from '$source'" "$(head -c 4 piped.wav)" RIFF
  test_audio check piped.wav dry.flac ir.wav || fail "from $source"
done
pinfold render --ir ir.wav - piped.wav <dry.flac
test_audio check piped.wav dry.flac ir.wav

for type in wav flac; do
  pinfold render --ir ir.wav --type "$type" dry.wav - | sox -t "$type" - -b 32 -e float by-sox.wav
  test_audio check by-sox.wav dry.wav ir.wav
  pinfold render --ir unit.wav --type "$type" dry.wav - |
    pinfold render --ir ir.wav --type "$type" - - |
    ffmpeg -v error -y -i - -c:a pcm_f32le by-ffmpeg.wav
  test_audio check by-ffmpeg.wav dry.wav ir.wav
done
pinfold render --ir ir.wav dry.wav - >redirected.wav
test_audio check redirected.wav dry.wav ir.wav

# A piped WAV goes on past the length that its writer had to make up: here 2 GiB, at 256 bytes a frame.
frames=$((2 ** 23 + 5000))
bytes=$({
  sox -V1 -n -r 48000 -c 32 -b 64 -e float -t wav - trim 0 1s
  head -c $(((frames - 1) * 256)) /dev/zero
} | pinfold render --ir unit.wav --outputs 1 --type raw --format s16 - - | wc -c)
expect_equal "the frames of a long pipe" $((bytes / 2)) "$frames"

# One NaN in the input is silence, and is reported.
test_audio impulse click.wav --frames 100 --delay 10
cp click.wav nan.wav
printf '\x00\x00\xc0\x7f' | dd of=nan.wav bs=1 seek=$(($(stat -c %s nan.wav) - 4)) conv=notrunc status=none
expect_status 0 pinfold render --ir ir.wav nan.wav out.wav
expect_text stderr "nan.wav: 1 sample"
test_audio check out.wav click.wav ir.wav
