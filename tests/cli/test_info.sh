#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# info and devices, as text, JSON and SVG.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need jq xmllint

# holds FILTER: jq finds it true of the last output.
holds() {
  jq -e "$@" stdout >/dev/null || fail "not true: $*, of $(<stdout)"
}

test_audio impulse late.wav --frames 60000 --delay 48000 --gain 0.5
expect_status 0 pinfold info --ir late.wav
expect_text stdout "1 input, 1 output, 1 path"
expect_text stdout "60000 taps, 1250.0 ms"
expect_text stdout "0.5 (-6.0 dB) at tap 48000, 1000.00 ms"
expect_text stdout "peak gain  -6.0 dB"
expect_status 0 pinfold info --ir late.wav --trim --json
holds '.peak_position < 100 and .peak == 0.5'

echo 1 >one.txt
expect_status 0 pinfold info --ir one.txt
expect_text stdout "48000 Hz, assumed"
expect_status 0 pinfold info --ir one.txt --ir-rate 44100 --rate 48000
expect_text stdout "48000 Hz, resampled from 44100 Hz"

# 90 dB in 1.5 s is 60 dB in 1 s.
test_audio ir hall.wav --channels 4 --frames 72000 --decay 90
expect_status 0 pinfold info --ir hall.wav --inputs 2 --block 128 --backend cpu --json
holds '[.layout, .inputs, .outputs, .paths, .length, .rate] == ["true-stereo", 2, 2, 4, 72000, 48000]'
holds '[.decay_seconds, .matrix[].decay_seconds] | all(. > 0.95 and . < 1.05)'
holds '[.matrix[] | [.input, .output]] == [[1, 1], [1, 2], [2, 1], [2, 2]]'
holds '.plan | .backend == "cpu" and .block == 128 and .latency == 0 and .host_bytes > 4 * 72000 * 4'
holds '[.plan.levels[] | .first_tap + .partitions * .partition] | max >= 72000'
holds '.plan | .precision == "full" and .first_compact_tap == null'
expect_status 0 pinfold info --ir hall.wav --inputs 2 --backend cpu --precision compact --json
holds '.plan | .precision == "compact" and .first_compact_tap >= 16000 and .first_compact_tap < 72000'
PINFOLD_PRECISION=compact expect_status 0 pinfold info --ir hall.wav --inputs 2 --backend cpu
expect_text "$scratch/stdout" 'precision  compact from tap'
expect_status 0 pinfold info --ir hall.wav --inputs 2 --outputs 2 --rate 96000 --json
holds '[.matrix[].output] == [2, 2] and .all_outputs == 2 and .rate == 96000 and .file_rate == 48000'

# A name stays text.
name=$'<b>&"\'%s\\ \xc3\xa9\xff\n\x1b.wav'
cp hall.wav "$name"
expect_status 0 pinfold info --ir "$name" --json --plot plot.svg
# shellcheck disable=SC2016 # The variable is jq's.
holds --arg tail $'/<b>&"\'%s\\ \xc3\xa9\xef\xbf\xbd\n\x1b.wav' '.files[0] | endswith($tail)'
xmllint --xpath 'string(/*/*[local-name() = "title"])' plot.svg >title
expect_text title $'<b>&"\'%s\\ \xc3\xa9'
expect_status 0 pinfold info --ir "$name"
! grep -q $'\x1b' stdout || fail "an escape reached the terminal"

# Two taps on one output that add up to +5.1 dB, though neither path has more than 0 dB.
printf '%s\n' '/convolver/new 2 3 64 1000' '/impulse/dirac 1 1 1 0' '/impulse/dirac 2 1 0.8 0' \
  '/impulse/dirac 2 2 -0.5 480' >mix.conf
expect_status 0 pinfold info --ir mix.conf
expect_text stdout "worst case +5.1 dB on output 1"
expect_text stdout "3      silent"
expect_status 0 pinfold info --ir mix.conf --json
holds '[.worst_case[] | [.output, (.gain_db * 10 | round)]] == [[1, 51], [2, -60], [3, -2000]]'
expect_status 0 pinfold info --ir mix.conf --json --normalise output --path 2:2
holds '(.worst_case[0].gain_db | fabs) < 0.01 and [.matrix[] | [.input, .output]] == [[2, 2]]'
expect_error "no path from input 1 to output 2" pinfold info --ir mix.conf --path 1:2
expect_error "no path from input 2 to output 1" pinfold info --ir mix.conf --outputs 2 --path 2:1
expect_usage "such as 1:2" info --ir mix.conf --path 2

in_plot() {
  xmllint --xpath "$1" plot.svg
}

# plotted CURVES OPTION...: decay, response, phase and group delay for each of a few paths, or once.
plotted() {
  pinfold info "${@:2}" --plot - >plot.svg
  expect_equal "the curves" "$(in_plot 'count(//*[@class = "curve"])')" "$1"
  ! grep -Ew 'nan|inf' plot.svg || fail "the plot has a number that is none"
}

# is_level CURVE LABEL: that curve is one line, which runs along the label of its scale.
is_level() {
  local heights label
  heights=$(in_plot "string((//*[@class = 'curve'])[$1]/*/@points)" | grep -oE ',[0-9.]+' | sort -u)
  label=$(in_plot "string((//*[@text-anchor = 'end' and . = '$2'])[last()]/@y) - 4")
  expect_equal "the lines of curve $1" "$(in_plot "count((//*[@class = 'curve'])[$1]/*)")" 1
  expect_equal "the height of curve $1" "$heights" ",$(printf %.1f "$label")"
}
test_audio impulse one.wav --frames 1
test_audio ir many.wav --channels 9 --frames 300 --rate 8000
plotted 16 --ir hall.wav --inputs 2
plotted 4 --ir one.wav
plotted 4 --ir many.wav --inputs 3
expect_text plot.svg "of the strongest path"
plotted 4 --ir late.wav
is_level 3 0°
is_level 4 "1000 ms"
plotted 4 --ir mix.conf --path 2:2
(is_level 3 180° 2>/dev/null) || is_level 3 -180°
is_level 4 "10 ms"
expect_equal "the map" "$(in_plot '//*[@fill = "#fff" or @fill = "#111"]/text()' | xargs)" "+0.0 -1.9 -6.0"
expect_error "would replace" pinfold info --ir one.wav --plot one.wav
expect_error "nowhere/plot.svg" pinfold info --ir one.wav --plot nowhere/plot.svg

expect_status 0 pinfold devices --json
holds '.cpu.instructions != "" and all(.devices[]; .memory_bytes > 0 and .auto.reason != "")'
export CUDA_VISIBLE_DEVICES=
expect_status 0 pinfold devices --json
holds '.devices == [] and .auto.backend == "cpu" and .auto.reason != ""'
expect_status 0 pinfold devices
expect_text stdout "auto picks cpu: "
