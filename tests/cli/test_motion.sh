#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# render --motion: outside its fades, the output is the float64 convolution with the row's set.
# shellcheck disable=SC2016 # Pinfold's own tokens.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need sox

# 10 ms and a block.
settle=$((480 + 64))
yaws='room_$yaw$.wav'
test_audio noise mono.wav --frames 24000
for yaw in 0 90 180 270; do
  test_audio ir "room_$yaw.wav" --channels 2 --frames 4000 --seed $((yaw + 1)) --decay 10
done

# holds INPUT IR FROM TO [OPTION...]
holds() {
  test_audio check wet.wav "$1" "$2" --from "$3" --frames "$4" "${@:5}"
}

echo "A row takes effect at its frame, and the first at once"
printf '%s\n' time,yaw,pitch 0.05,85,0 0.1001,-100, 0.3,170,5 0.5,0,0 >turn.csv
pinfold render --ir "$yaws" --motion turn.csv --follow all mono.wav wet.wav
holds mono.wav room_90.wav 0 4805
holds mono.wav room_270.wav $((4805 + settle)) 14400
holds mono.wav room_180.wav $((14400 + settle)) 24000
holds mono.wav room_0.wav $((24000 + settle)) 27999
mv wet.wav turned.wav

echo "Later taps follow within twice their own time"
pinfold render --ir "$yaws" --motion turn.csv --follow 10 mono.wav wet.wav
holds mono.wav room_90.wav 0 4805
holds mono.wav room_270.wav $((4805 + 2 * 4000 + settle)) 14400

for backend in ${PINFOLD_GPU_MODULE:+resident cufft}; do
  echo "The same on $backend"
  pinfold render --ir "$yaws" --motion turn.csv --follow all --backend "$backend" mono.wav wet.wav
  holds mono.wav room_90.wav 0 4805
  holds mono.wav room_270.wav $((4805 + settle)) 14400
  holds mono.wav room_0.wav $((24000 + settle)) 27999
done

echo "A file as a spreadsheet, numpy or pandas saves it, in a batch or a pipe"
printf '\xEF\xBB\xBFTrial 1\r\n"Yaw [deg]";Time (s);Note\r\n85;0,05;a\r\n;;\r\n-100;0,1001\r\n' >saved.csv
printf '%s\r\n' '170;0,3;"b; c"' '0;5,0E-01;' >>saved.csv
printf '%s\n' '# time yaw' '0.05  85' '0.1001 -100' '0.3 170' '0.5 0' | iconv -t UTF-16 >numpy.txt
printf '%s\n' ,time,yaw 0,0.05,85 1,0.1001,-100 2,0.3,170 3,0.5,0 >pandas.csv
for file in saved.csv numpy.txt -; do
  pinfold render --ir "$yaws" --motion "$file" --follow all mono.wav wet.wav <pandas.csv
  cmp wet.wav turned.wav
done
printf 'mono.wav,%s\n' 1.wav 2.wav | pinfold render --ir "$yaws" --motion turn.csv --follow all --batch - --jobs 1
cmp 2.wav turned.wav

echo "The fade is linear, and the filter's own delay moves no row"
test_audio impulse level_1.wav --frames 200 --delay 100
test_audio impulse level_2.wav --frames 200 --delay 100 --gain 0.5
sox -V1 -n -r 48000 -e float -b 32 steady.wav synth 0.1 sine 0 dcshift 0.5
printf '%s\n' time,set 0,1 0.05,2 >sets.csv
pinfold render --ir 'level_$set$.wav' --motion sets.csv --latency 100 --no-tail steady.wav fade.raw
od -An -v -w4 -tf4 fade.raw | awk -v settle="$settle" '
  function near(a, b) { return (a - b) ^ 2 < 1e-11 }
  { y[NR - 1] = $1; if (near($1, 0.5)) from = NR - 1; if (!to && near($1, 0.25)) to = NR - 1 }
  END {
    if (NR != 4800 || from < 2399 || to > 2400 + settle || to - from < 32) exit 1
    for (i = 0; i < NR; i++)
      if (!near(y[i], i < from ? 0.5 : i > to ? 0.25 : 0.5 - 0.25 * (i - from) / (to - from))) exit 1
  }' || fail "the fade is not a line within 10 ms and a block of its row"

echo "Each input moves by itself, and what the file lacks stays as the flags say"
sox -V1 -M room_{0,90,180,270}.wav ring.wav
sox -V1 -M room_0.wav room_270.wav start.wav
sox -V1 -M room_0.wav room_90.wav end.wav
printf '%s\n' time,az2 0,0 0.25,180 >source.csv
pinfold render --ir ring.wav --layout hrir-ring --directions 90:45 --pose 90 --motion source.csv \
  --follow all --gain -6.0206 dry.wav wet.wav
holds dry.wav start.wav 0 12000 --layout matrix --gain 0.5
holds dry.wav end.wav $((12000 + settle)) 34000 --layout matrix --gain 0.5

echo "Refusals"
# refuses TEXT ROW...
refuses() {
  printf '%s\n' "${@:2}" >bad.csv
  expect_error "bad.csv$1" pinfold render --ir "$yaws" --motion bad.csv mono.wav none.wav
}
refuses ": has no header" 0,10 1,20
refuses ": has no rows" time,yaw
refuses ":1: the header has no time" "time (ms),yaw" 0,1
refuses ":1: the column 'Yaw' is there twice" time,yaw,Yaw 0,1,2
refuses ":2: the column 'pich' is none of" time,yaw,pich 0,1,2
refuses ":3: yaw: 'nan' is not a finite number" time,yaw 0,1 1,nan
refuses ":2: time: '#N/A' is not" time,yaw '#N/A,1'
refuses ":3: the time goes back" time,yaw 1,0 0.5,0
refuses ":2: the header has 2 columns, and this row 3" time,yaw 0,5,30
refuses ":3: the header has 3 columns, and this row 2" time,yaw,roll 0,0,0 1,5
refuses ":3: yaw: '1,200': numbers have both" "time;yaw" "0.5;0" "1;1,200"
refuses ":2: el1: '91' is not from -90 to 90" time,el1 0,91
refuses ":2: set: '0' is not a whole number from 1" time,set 0,0
refuses ": names set 5, but" time,set 0,1 1,5
refuses ": moves input 2, but mono.wav has only 1" time,az2 0,0
expect_error "room_0.wav: is no bank" pinfold render --ir room_0.wav --motion turn.csv mono.wav none.wav
expect_error "would replace the motion file" \
  pinfold render --ir "$yaws" --motion turn.csv --type wav mono.wav turn.csv
[[ ! -e none.wav ]] || fail "a refused render has left a file"
printf '%s\n' time,yaw 0,0 250,90 >late.csv
expect_status 0 pinfold render --ir "$yaws" --motion late.csv mono.wav wet.wav
expect_text stderr "its second row, at 250 s, comes after the end"
