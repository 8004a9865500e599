#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# render --batch: every good row is what render gives alone, whatever the others do.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

test_audio noise mono.wav --frames 5000 --rate 44100 --seed 3
test_audio ir room.wav --frames 3000 --rate 44100 --seed 4
cp mono.wav 'a, "b".wav'
cp mono.wav own.wav

# As a spreadsheet saves it. With one job, a filter is kept from row to row.
printf '\xEF\xBB\xBFIR,Input,Output\r\nir.wav,dry.wav,1.wav\r\nir.wav,dry.wav,2.wav\r\n,,\r\n' >list.csv
printf '%s\r\n' 'room.wav,"a, ""b"".wav",3.wav' '# A comment.' $'room.wav\town.wav\town.wav' \
  'room.wav dry.wav 4.flac' 'ir.wav; mono.wav; 5.wav' >>list.csv
pinfold render --batch list.csv --jobs 1 --gain -12 2>stderr
expect_equal "what a good list prints" "$(<stderr)" ""
test_audio check 1.wav dry.wav ir.wav --layout matrix --gain 0.251188643
test_audio check 3.wav mono.wav room.wav --gain 0.251188643
cmp 1.wav 2.wav
cmp 3.wav own.wav
pinfold render --ir room.wav --gain -12 dry.wav alone.flac
pinfold render --ir ir.wav --gain -12 mono.wav alone.wav
cmp 4.flac alone.flac
cmp 5.wav alone.wav

printf '%s\n' ,input,speaker,ir,output,remarks 0,mono.wav,A,room.wav,noted-1.wav,checked \
  1,mono.wav,,room.wav,noted-2.wav, | pinfold render --batch - --gain -12
cmp noted-1.wav 3.wav
cmp noted-2.wav 3.wav

for i in {1..20}; do echo "mono.wav,many-$i.wav"; done | pinfold render --ir room.wav --batch - --jobs 3
test_audio check many-1.wav mono.wav room.wav
expect_equal "the different outputs" "$(md5sum many-{1..20}.wav | cut -c-32 | uniq -c | wc -l)" 1

# Bad rows, and outputs that others need, by any name and in any order.
cp room.wav named.wav
cp room.wav other.wav
echo 'Convolution: named.wav' >apo.txt
ln -s own.wav link.wav
ln -s new.wav ahead.wav
cat >bad.csv <<'END'
missing.wav,room.wav,6.wav
mono.wav,room.wav,link.wav
mono.wav,room.wav,./other.wav
mono.wav,room.wav,named.wav
mono.wav,room.wav
mono.wav,room.wav,new.wav
dry.wav,ir.wav,ahead.wav
mono.wav,room.wav,bad.csv
mono.wav,room.wav,-
mono.wav,bad.csv,7.wav
mono.wav,room.wav,nowhere/8.wav
own.wav,other.wav,9.wav
mono.wav,apo.txt,10.wav
END
md5sum own.wav other.wav named.wav bad.csv >sums
expect_status 1 pinfold render --batch bad.csv --type wav
md5sum --quiet -c sums
for line in "1: missing.wav: No such file" "2: link.wav: the output would replace the input of line 12" \
  "3: ./other.wav: the output would replace a file of the filter of line 12" \
  "4: named.wav: the output would replace a file of the filter of line 13" \
  "5: a row names an input, an IR and an output" "7: ahead.wav: is the output of line 6 already" \
  "8: bad.csv: the output would replace the list" "9: a row cannot use standard" "10: bad.csv" \
  "11: nowhere/8.wav: No such file" " 10 of 13 rows failed"; do
  expect_text stderr "pinfold: bad.csv:$line"
done
expect_equal "the lines of errors" "$(wc -l <stderr)" 11
test_audio check new.wav mono.wav room.wav
test_audio check 9.wav own.wav other.wav
test_audio check 10.wav mono.wav room.wav

# A job that is killed takes only its row along. It waits for a pipe that nobody writes.
mkfifo stuck.wav
printf '%s\n' stuck.wav,11.wav mono.wav,12.wav >stuck.csv
start "$PINFOLD" render --ir room.wav --batch stuck.csv --jobs 1 2>stderr
batch=$!
exec {pipe}>stuck.wav
job=$(grep -lsx "PPid:.$batch" /proc/[0-9]*/status || true)
kill -KILL "${job//[^0-9]/}"
wait "$batch" && fail "a lost row is no failure"
exec {pipe}>&-
expect_text stderr "stuck.csv:1: stuck.wav: not rendered: Killed"
cmp 12.wav new.wav

: >empty.csv
expect_error "empty.csv: has no rows" pinfold render --batch empty.csv
expect_error "dry.wav: holds binary data" pinfold render --batch dry.wav
expect_usage "unexpected argument" render --batch list.csv dry.wav wet.wav
expect_usage "--jobs is for --batch" render --ir ir.wav --jobs 2 dry.wav wet.wav
[[ -z $(find . -name '.pinfold-*') ]] || fail "temporary files are left"
