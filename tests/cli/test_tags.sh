#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# render keeps tags, the time reference and the channel mask, as ffprobe sees them.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need ffmpeg ffprobe

test_audio impulse unit.wav --frames 1
test_audio noise six.wav --channels 6 --frames 1001

# has FILE FIELD=VALUE...
has() {
  local field
  ffprobe -v error -show_entries format_tags:stream=channel_layout,codec_name -of default=nw=1 "$1" >fields
  for field in "${@:2}"; do
    grep -qixF -e "$field" -e "TAG:$field" fields || fail "$1 lacks $field: $(<fields)"
  done
}

# silently IN OUT [OPTION...]
silently() {
  expect_status 0 pinfold render --ir unit.wav "${@:3}" "$1" "$2"
  [[ ! -s stderr ]] || fail "$1 to $2: $(<stderr)"
}

tagged=(ffmpeg -v error -y -i six.wav -af 'channelmap=0|1|2|3|4|5:5.1(side)')
tags=(-metadata 'title=Prélude' -metadata artist=Someone -metadata 'comment=Take 3')
kept=('title=Prélude' 'comment=Take 3' 'channel_layout=5.1(side)')
time=time_reference=5000000000

"${tagged[@]}" "${tags[@]}" -metadata "$time" -write_bext 1 -c:a pcm_f32le take.wav
for type in wav rf64 flac; do
  silently take.wav "out.$type"
  has "out.$type" "${kept[@]}" artist=Someone "$time"
  test_audio same "out.$type" six.wav
done
silently out.flac back.wav
has back.wav "${kept[@]}" "$time"
cp take.wav same.wav
silently same.wav same.wav --format s24
has same.wav "${kept[@]}" "$time"
for type in wav flac; do
  pinfold render --ir unit.wav --type "$type" - - < <(cat take.wav) | cat >"piped.$type"
  has "piped.$type" "${kept[@]}" "$time"
done

expect_status 0 pinfold render --ir unit.wav take.wav out.aiff
expect_text stderr "kept only in its own type of file: bext"
silently out.aiff again.aiff
has again.aiff "${kept[@]}"
test_audio same again.aiff six.wav

# Within one type, tags that libsndfile does not know are kept too: here a chunk of odd size behind
# the samples, and a cover.
cp take.wav noted.wav
printf 'iXML\x07\0\0\0<SCENE>\0' >>noted.wav
silently noted.wav out.wav
grep -qaF '<SCENE>' out.wav || fail "the iXML chunk was lost"
test_audio same out.wav six.wav
ffmpeg -v error -i take.wav -f lavfi -i color=s=16x16:d=0.04 -map 0 -map 1 -c:v png -disposition:v attached_pic \
  -metadata MOOD=calm cover.flac
silently cover.flac cover.flac
has cover.flac MOOD=calm codec_name=png
test_audio same cover.flac six.wav
expect_status 0 pinfold render --ir unit.wav cover.flac out.wav
expect_text stderr " picture"
expect_text stderr " MOOD"

# A slice keeps its part of the mask. None is made up, also where the length was unknown.
silently take.wav out.wav --outputs 1-3
has out.wav channel_layout=3.0
pinfold render --ir unit.wav - out.wav < <(cat six.wav)
has out.wav channel_layout=unknown

# Samples of an odd size in all are padded, and the pad is no sound.
test_audio noise odd.wav --frames 101
for type in wav rf64 aiff; do
  silently odd.wav "out.$type" --format s24
  (($(stat -c %s "out.$type") % 2 == 0)) || fail "out.$type is not padded"
  silently "out.$type" back.wav
  test_audio same back.wav odd.wav
done
