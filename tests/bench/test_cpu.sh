#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# `pinfold bench` on a machine with no GPU.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
export PINFOLD_GPU_MODULE=$scratch/absent.so

measure --alone --block 37,4096 --matrix 1x1,3x2 --ir-seconds 0.001,0.3 --instances 1,3 \
  --report "$scratch/page.html"
all_rows_are_right
holds '[.rows[] | [.block, .inputs, .ir_seconds, .instances]] | unique | length == 16'
holds '.rows | all(.plan.backend == "cpu" and .calls == ([.histogram[][1]] | add))'
for heading in 'against the deadline' 'against block size' 'against IR length' 'Every row'; do
  expect_text "$scratch/page.html" "$heading"
done
! grep -qE '<script|src=|href=|url\(|\bnan\b' "$scratch/page.html" || fail "the page is not whole"
expect_status 0 "$PINFOLD" bench --from "$json" --report "$scratch/again.html"
expect_text "$scratch/again.html" '16 of 16'

measure --alone --free --block 64 --ir-seconds 0.1 --timing auto,pipelined \
  --signal noise,silence,fading
all_rows_are_right
holds '[.rows[].latency > 0] == [false, true, false, true, false, true]'

measure --alone --block 128 --ir-seconds 0.1 --matrix 1x1,2x2 --instances 2 --via ladspa,lv2
all_rows_are_right
holds '[.rows[] | .via, .stand_ins] == ["ladspa", null, "lv2", 0, "ladspa", null, "lv2", 0]'

# More instances than slots, each checked against taps of its own.
measure --alone --free --check-all --block 64 --ir-seconds 0.001 --matrix 1x1 --instances 130 \
  --via ladspa
all_rows_are_right

measure --quick --block 256
all_rows_are_right
(($(tail -n +3 "$scratch/stdout" | wc -L) <= 80)) || fail "the quick table is too wide"

measure --suite load,render --ir-seconds 0.1
holds '[.loads[].file_rate] == [48000, 48000, 44100, 44100] and (.loads | all(.ms > 0))'
holds '.renders | length >= 2 and all(.error_db < -100)'
[[ -z $(ls -A "$TMPDIR") ]] || fail "scratch files were left"

# However loaded the machine is, the answer is a size that held, just below one that did not.
measure --capacity --block 1 --ir-seconds 0.01 --seconds 0.02
# shellcheck disable=SC2016 # jq's variables.
holds '.capacity[0].most_instances as $most | [.rows[] | select(.inputs == 2)]
  | map(select(.misses + .overruns + .stand_ins == 0 and .failure == null).instances) as $held
  | ($most == 0 or ($held | index($most))) and any(.instances > $most and .instances <= $most * 1.125 + 1)'

expect_status 0 "$PINFOLD" bench --quick --block 64 --seconds 0.05 --late wait --json -
jq -e '.rows | length == 1' "$scratch/stdout" >/dev/null || fail "--json - is not JSON alone"

# A row that fails does not stop the run.
expect_error 'plugin' "${bench[@]}" --alone --block 64 --ir-seconds 0.01 --matrix 3x3,1x1 --via lv2
holds '[.rows[].failure == null] == [false, true] and (.failures | length == 1)'
expect_error 'host memory' "${bench[@]}" --alone --block 64 --matrix 256x256 --instances 4096 \
  --ir-seconds 1

# What was measured before a signal is kept.
: >"$scratch/table"
start "${bench[@]}" --alone --block 64 --ir-seconds 0.01 --seconds 1 \
  --instances "$(seq -s, 32)" >"$scratch/table"
running=$!
wait_for grep -q '^cpu ' "$scratch/table"
! stop "$running" || fail "an interrupted run counts as a success"
holds '.rows | length >= 1 and length < 32 and all(.failure == null)'

rm "$json"
("${bench[@]}" --alone --block 64 --ir-seconds 0.01 --instances 1,2,3 || true) 2>&1 | true
holds '.format == 1'

for flags in '--backend resident' '--backend cpu,cufft' '--backend floor' --link --hog \
  '--suite latency'; do
  read -ra words <<<"$flags"
  expect_error 'no GPU' "${bench[@]}" "${words[@]}"
done
expect_error "$scratch/absent/x.json" "$PINFOLD" bench --json "$scratch/absent/x.json"
echo '[1]' >"$scratch/other.json"
expect_error other.json "$PINFOLD" bench --from "$scratch/other.json" --report "$scratch/page.html"
expect_text "$scratch/page.html" 'Every row'
ln -s "$json" "$scratch/link.html"
expect_status 2 "$PINFOLD" bench --from "$json" --report "$scratch/link.html"
holds '.format == 1'
for flags in '--block 0' '--block 64,' '--matrix 2' '--matrix 257x1' '--seconds nan' \
  '--ir-seconds -1' '--backend gpu' '--suite none' '--from x' '--via lv2 --swaps' stray \
  '--capacity --via lv2' '--quick --free' '--suite cpu --swaps' \
  '--link --json - --report /dev/stdout' '--from x --report y --json z' \
  "--block $(seq -s, 33)"; do
  read -ra words <<<"$flags"
  expect_status 2 "$PINFOLD" bench "${words[@]}"
done
