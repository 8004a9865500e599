#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# Wrong usage exits with 2. A failure exits with 1, says one line, and loses nothing.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

expect_usage "Usage:"
expect_usage "unknown command 'mix'" mix
expect_usage "needs --ir" render dry.wav out.wav
expect_usage "needs an input and an output" render --ir ir.wav dry.wav
expect_usage "unexpected argument 'ir.wav'" info ir.wav
expect_usage "unknown option '--loud'" info --ir ir.wav --loud
expect_usage "did you mean --backend" info --ir ir.wav --back cpu
expect_usage "--ir needs a value" info --ir
expect_usage "--json takes no value" devices --json=yes
expect_usage "out.mp3" render --ir ir.wav dry.wav out.mp3
for bad in block=0 block=-1 block=6x block=99999999999999999999 backend=opencl timing= late=never \
  layout=round ir-format=f16 ir-rate=5 inputs=257 outputs=0-1 outputs=3-2 outputs=1- device=-1 \
  gain=nan gain=1e9 dry=inf wet=loud predelay=-5 normalise=very slack=nan slack=501 gpu-memory=-1 \
  format=u8; do
  expect_usage "--${bad%=*}:" render --ir ir.wav "--$bad" dry.wav out.wav
done
expect_usage "--crossfade:" jack --ir missing.wav --crossfade 251
expect_usage "the plot is SVG" info --ir ir.wav --plot plot.png
expect_usage "cannot share" info --ir ir.wav --json --plot /dev/stdout
[[ ! -e out.wav ]] || fail "wrong usage left an output"

expect_usage "needs --rate HZ and --inputs N" render --ir ir.wav --input-format s16 - out.wav
expect_usage "--rate is for raw input" render --ir ir.wav --rate 44100 dry.wav out.wav

# No file of the filter is overwritten, by whatever name.
cp ir.wav kept.wav
ln -s kept.wav alias.wav
echo '/impulse/read 2 2 1 0 0 0 1 kept.wav' >kept.conf
expect_error "would replace" pinfold render --ir kept.wav dry.wav kept.wav
expect_error "would replace" pinfold render --ir kept.wav dry.wav alias.wav
expect_error "would replace" pinfold render --ir kept.conf dry.wav ./kept.wav
expect_error "would replace" pinfold render --ir kept.conf --type wav dry.wav kept.conf
cmp ir.wav kept.wav

mkdir results folder
echo earlier >results/out.wav
expect_intact() {
  expect_equal "the folder of results" "$(ls -A results)" out.wav
  expect_equal "the earlier output" "$(<results/out.wav)" earlier
}

# refused TEXT OPTION... IN
refused() {
  expect_error "$1" pinfold render "${@:2}" results/out.wav
  expect_intact
}

: >empty.wav
head -c 5000 ir.wav >truncated.wav
head -c 3000 "$PINFOLD" >program.wav
for bad in missing.wav empty.wav truncated.wav program.wav folder; do
  refused "$bad" --ir "$bad" dry.wav
  refused "$bad" --ir ir.wav "$bad"
  expect_error "$bad" pinfold info --ir "$bad"
done

# The same under a cap of 2 GB, with files that ask for far more.
printf '/convolver/new 256 256 64 99999999999\n/impulse/dirac 1 1 1 99999999990\n' >vast.conf
printf '/convolver/new 300 300 64 1024\n' >wide.conf
if (ulimit -v 2000000 && pinfold --version) >/dev/null 2>&1; then # A sanitizer's build needs more.
  for bad in empty.wav truncated.wav program.wav folder vast.conf wide.conf; do
    (ulimit -v 2000000 && refused "$bad" --ir "$bad" dry.wav)
  done
fi
refused "two lines.wav" --ir ir.wav $'two\nlines.wav'
refused "standard input" --ir ir.wav - </dev/null

pinfold render --ir ir.wav dry.wav whole.flac
head -c 100000 whole.flac >truncated.flac
refused "truncated.flac: truncated" --ir ir.wav truncated.flac

test_audio noise three.wav --channels 3 --frames 100
refused ir.wav --ir ir.wav three.wav
refused ir.wav --ir ir.wav --layout spread dry.wav
refused ir.wav --ir ir.wav --outputs 2-3 dry.wav
refused "dry.wav: has 2 channels" --ir ir.wav --inputs 4 dry.wav
test_audio noise slow.wav --rate 4000 --frames 100
refused "slow.wav: a sample rate of 4000 Hz" --ir ir.wav slow.wav
test_audio noise wide.wav --channels 257 --frames 10
refused "wide.wav: 257 channels" --ir ir.wav wide.wav
test_audio noise nine.wav --channels 9 --frames 10
refused "at most 8 channels" --ir nine.wav --type flac nine.wav
refused "s16 and s24" --ir ir.wav --type flac --format f32 dry.wav

for backend in resident cufft; do
  CUDA_VISIBLE_DEVICES='' refused "$backend" --ir ir.wav --backend "$backend" dry.wav
  CUDA_VISIBLE_DEVICES='' expect_error "$backend" pinfold info --ir ir.wav --backend "$backend"
done

expect_error "nowhere/out.wav: No such file" pinfold render --ir ir.wav dry.wav nowhere/out.wav
expect_error "folder: Is a directory" pinfold render --ir ir.wav dry.wav folder
expect_error "a pipe takes only" pinfold render --ir ir.wav --type aiff dry.wav -
for type in wav flac; do
  expect_error "No space left" pinfold render --ir ir.wav --type "$type" dry.wav /dev/full
done
info_to_full_disk() {
  pinfold info --ir ir.wav >/dev/full
}
expect_error "standard output" info_to_full_disk

# The disk fills early, and then within the last kilobyte, which FLAC writes only as it closes.
for type in wav flac aiff; do
  pinfold render --ir ir.wav --type "$type" dry.wav whole
  for kilobytes in 8 $((($(stat -c %s whole) - 1) / 1024)); do
    (ulimit -f "$kilobytes" && refused "out.wav: File too large" --ir ir.wav --type "$type" dry.wav)
  done
done

# A signal in mid-stream. The input is a pipe that stays open, so the render cannot finish first.
has_temporary() {
  compgen -G 'results/.pinfold-*' >/dev/null
}
mkfifo pipe
for signal in INT TERM HUP; do
  exec 3<>pipe
  start env --default-signal "$PINFOLD" render --ir ir.wav pipe results/out.wav
  render=$!
  head -c 100000 dry.wav >&3
  wait_for has_temporary
  expect_status $((128 + $(kill -l "$signal"))) stop "$render" "$signal"
  exec 3>&-
  expect_intact
done

# A link is written through, and the file keeps its mode.
chmod 640 results/out.wav
ln -s results/out.wav link.wav
pinfold render --ir ir.wav dry.wav link.wav
[[ -L link.wav ]] || fail "the link was replaced"
expect_equal "the mode" "$(stat -c %a results/out.wav)" 640
test_audio check results/out.wav dry.wav ir.wav
(umask 027 && pinfold render --ir ir.wav dry.wav new.wav)
expect_equal "a new file's mode" "$(stat -c %a new.wav)" 640

# A matrix of 35 TB is refused before a tap is read, whatever asks for its taps.
for input in {1..256}; do
  printf "/impulse/dirac $input %d 1 67000000\n" {1..256}
done >endless.conf
for option in --json --normalise=peak --trim; do
  CUDA_VISIBLE_DEVICES='' expect_error "MB of memory" timeout 60 "$PINFOLD" info --ir endless.conf "$option"
done
