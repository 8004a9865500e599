#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# Each container gives the same sound as a file, from a pipe and as an IR, or is refused.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need sox ffmpeg

test_audio impulse unit.wav --frames 1
convert() {
  ffmpeg -v error -y "$@"
}

# reads FILE EXPECTED [LIMIT]
reads() {
  pinfold render --ir unit.wav "$1" out.wav
  test_audio same out.wav "$2" --limit "${3:--120}" || fail "$1, as a file"
  pinfold render --ir unit.wav - out.wav < <(cat "$1")
  test_audio same out.wav "$2" --limit "${3:--120}" || fail "$1, from a pipe"
  pinfold render --ir "$1" unit.wav out.wav
  test_audio same out.wav "$2" --limit "${3:--120}" || fail "$1, as an IR"
}

refuses_cut() {
  head -c $(($(stat -c %s "$1") / 2)) "$1" >"cut-$1"
  expect_error "cut-$1: truncated" pinfold render --ir unit.wav "cut-$1" out.wav
  expect_error "standard input: truncated" pinfold render --ir unit.wav - out.wav < <(cat "cut-$1")
  expect_error "cut-$1: truncated" pinfold render --ir "cut-$1" unit.wav out.wav
}

# Lossless, with the length in the header and without. ffmpeg pads W64 to eight bytes.
sox -D dry.wav -b 16 plain.wav trim 0 30000s
for kind in wav:pcm_s24le rf64:pcm_s24le rf64:pcm_f32le w64:pcm_s24le w64:pcm_f32le w64:pcm_f64le \
  aiff:pcm_s16le aiff:pcm_f32be caf:pcm_s24le caf:pcm_f32be au:pcm_s24be flac:flac; do
  type=${kind%:*} format=(-f "${kind%:*}")
  [[ $type != rf64 ]] || format=(-f wav -rf64 always)
  convert -i plain.wav -c:a "${kind#*:}" "${format[@]}" "a.$type" -c:a "${kind#*:}" "${format[@]}" - |
    cat >"unstated.$type"
  reads "a.$type" plain.wav
  reads "unstated.$type" plain.wav
  refuses_cut "a.$type"
done
sox plain.wav -B -t wavpcm rifx.wav
reads rifx.wav plain.wav
sox plain.wav a.sph
reads a.sph plain.wav
refuses_cut a.sph

# Lossy, against ffmpeg's decoding. From the loud start of the MP3, libsndfile would guess a fifth
# of its length.
test_audio noise long.wav --channels 2 --frames 150000
sox -V1 dry.wav quiet.wav pad 0 3
convert -i long.wav a.ogg a.mp3
convert -i quiet.wav -q:a 0 -write_xing 0 unstated.mp3
for file in a.mp3 unstated.mp3; do
  convert -i "$file" -c:a pcm_f32le decoded.wav
  reads "$file" decoded.wav -90
done
refuses_cut a.mp3
refuses_cut a.ogg

cat a.ogg a.ogg >chain.ogg
expect_error "chain of Ogg streams" pinfold render --ir unit.wav chain.ogg out.wav
convert -i plain.wav -c:a flac a.oga -c:a pcm_s16le a.voc
expect_error "only Vorbis and Opus" pinfold render --ir unit.wav a.oga out.wav
expect_error "several blocks" pinfold render --ir unit.wav a.voc out.wav

# Surround comes out in WAV's order. Each channel has its own tone, so a swap is an error of 0 dB.
surround() {
  local tones=() hz
  for hz in "${@:2}"; do
    tones+=("0.3*sin(2*PI*$hz*t)*sin(PI*t*4)")
  done
  convert -f lavfi -i "aevalsrc=$(IFS='|' && echo "${tones[*]}"):c=$1:s=48000:d=0.25" -c:a pcm_f32le tones.wav
}
for layout in "3.0 400 700 1000" "5.0 400 700 1000 1300 1600" "5.1 400 700 1000 60 1300 1600" \
  "6.1 400 700 1000 60 1300 1600 1900" "7.1 400 700 1000 60 1300 1600 1900 2200"; do
  # shellcheck disable=SC2086 # The words are arguments.
  surround $layout
  convert -i tones.wav -q:a 8 tones.ogg
  reads tones.ogg tones.wav -20
done
convert -i tones.wav -b:a 1000k tones.opus -b:a 1000k -mapping_family 255 unnamed.opus
reads tones.opus tones.wav -20
reads unnamed.opus tones.wav -20

# CAF names its order: here, by one changed byte, C L R Ls Rs LFE.
surround 5.1 400 700 1000 60 1300 1600
convert -i tones.wav -af 'channelmap=2|0|1|4|5|3:5.1(side)' -c:a pcm_f32be tones.caf
at=$(grep -obUa -m 1 chan tones.caf | head -n 1)
printf '\x7c' | dd of=tones.caf bs=1 seek=$((${at%%:*} + 13)) conv=notrunc status=none
reads tones.caf tones.wav

# Virtual loudspeakers go by the channel mask: the same as for 7.1 with the other channels silent.
test_audio ir hesuvi.wav --channels 14 --frames 200
for layout in "quad 400 700 1000 1300" "5.1(side) 400 700 1000 60 1300 1600"; do
  # shellcheck disable=SC2086 # The words are arguments.
  surround $layout
  channels=(1 2 0 0 3 4 0 0)
  [[ $layout == quad* ]] || channels=(1 2 3 4 0 0 5 6)
  sox -V1 tones.wav -t wavpcm wide.wav remix "${channels[@]}"
  pinfold render --ir hesuvi.wav wide.wav expected.wav
  pinfold render --ir hesuvi.wav tones.wav out.wav
  test_audio same out.wav expected.wav || fail "$layout"
done
surround 6.0 400 700 1000 1300 1600 1900
expect_status 0 pinfold render --ir hesuvi.wav tones.wav out.wav
expect_text stderr "loudspeakers that 7.1 lacks"

# Empty or stacked ID3 tags change nothing, and do not make MPEG of what follows.
convert -i plain.wav -id3v2_version 0 bare.mp3 -metadata title=Take titled.mp3
pinfold render --ir unit.wav bare.mp3 bare.wav
for sizes in 0 1 2 "20 30 40" "20 0 30"; do
  for size in $sizes; do
    printf 'ID3\3\0\0\0\0\0%b' "\\x$(printf %02x "$size")"
    head -c "$size" /dev/zero
  done >tags
  cat tags bare.mp3 >stacked.mp3
  reads stacked.mp3 bare.wav
  cat tags titled.mp3 >stacked.mp3
  pinfold render --ir unit.wav stacked.mp3 out.wav
  expect_equal "the title" "$(ffprobe -v error -show_entries format_tags=title -of csv=p=0 out.wav)" Take
  cat tags plain.wav >stacked.wav
  reads stacked.wav plain.wav
  for gap in '+\0' '\xff\xfb'; do
    { cat tags && printf '%briff' "$gap" && head -c 300 /dev/zero; } >neither.mp3
    expect_status 1 timeout 60 "$PINFOLD" render --ir unit.wav neither.mp3 out.wav
    expect_status 1 timeout 60 "$PINFOLD" render --ir unit.wav - out.wav < <(cat neither.mp3)
  done
done

# Raw samples, and what is said without the flags.
for samples in s16 s24 f64; do
  sox plain.wav -L -t "$samples" - |
    pinfold render --ir ir.wav --input-format "$samples" --rate 48000 --inputs 2 - out.wav
  test_audio check out.wav plain.wav ir.wav
done
expect_error "give --input-format" pinfold render --ir ir.wav - out.wav < <(head -c 4000 /dev/zero)
expect_error "not a whole number of s16 frames" \
  pinfold render --ir ir.wav --input-format s16 --rate 48000 --inputs 2 - out.wav < <(head -c 4002 /dev/zero)
