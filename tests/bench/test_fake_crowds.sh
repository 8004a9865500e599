#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The suite of crowds, its comparison with another build, and the chart, on a fake GPU.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
crowds=(--suite crowds --ir-seconds 0.01)
relative='[.targets[] | select(.what | test("other build"))]'

measure "${crowds[@]}" --instances 1,32 --matrix 2x2
all_rows_are_right
holds '[.rows[] | "\(.instances) \(.backend) \(.via)"] ==
  ["1 floor api", "1 resident lv2", "1 resident ladspa", "32 cpu lv2", "32 cpu ladspa"]'
holds '[.targets[] | select(.what | test("echo floor")) | .value > 0 and .limit == 2] == [true, true]'
holds "$relative | length == 2 and all(.value == null and .met == null)"
holds '[.targets[] | select(.what | test("misses and overruns")) | .value] ==
  [.rows[1:][] | .misses + .overruns]'

measure "${crowds[@]}" --instances 128 --backend cufft --via lv2
all_rows_are_right
holds '[.rows[].hog] == [false, true] and (.targets | length == (map(.what) | unique | length))'

# The other build's rows come from plain flags, and the first release wrote no precision. Only the
# cheapest row that did the same work, and did it right, counts.
measure --alone --backend cpu --timing hybrid --block 64 --ir-seconds 0.01 --instances 32 --via lv2
jq '.rows[0] |= del(.precision) | .rows[0].cpu_percent = 4e6' "$json" >"$scratch/one.json"
jq '.rows = [.rows[0] | .cpu_percent = 1 | .cpu_percent = 8e6, .block = 128, .instances = 31,
  .hog = true, .precision = "compact", .failure = "wrong", .ir_seconds = 0.02]' "$json" >"$scratch/two.json"
measure "${crowds[@]}" --backend cpu --against "$scratch/one.json" --against "$scratch/two.json"
holds "($relative | [.[].met] == [true, null]) and
  (${relative}[0].value * 4e6 / .rows[0].cpu_percent - 1 | fabs) < 0.001"
jq '.machine.cores += 1' "$json" >"$scratch/elsewhere.json"
expect_error 'another kind of machine' "${bench[@]}" "${crowds[@]}" --against "$scratch/elsewhere.json"
echo '{}' >"$scratch/empty.json"
expect_error 'not from pinfold bench' "${bench[@]}" "${crowds[@]}" --against "$scratch/empty.json"
expect_status 2 "${bench[@]}" "${crowds[@]}" --against "$json"

svg=$scratch/chart.svg
measure --alone --backend cpu,resident,cufft --timing hybrid --block 256 --ir-seconds 0.01 \
  --instances 1,4 --report "$scratch/page.html"
expect_text "$scratch/page.html" 'Cost against instances'
jq '.rows[] |= (.misses = 0 | .overruns = 0 | .stand_ins = 0 | .cpu_percent = 5) |
  .rows[-1].overruns = 1' "$json" >"$scratch/drawn.json"
expect_status 0 "$PINFOLD" bench --from "$scratch/drawn.json" --chart "$svg"
for line in 'cpu at 4: 5' 'resident hybrid at 1: 5' 'cufft hybrid at 4: 5' '&#60;script&#62;'; do
  expect_text "$svg" "$line"
done
(($(grep -c "class='hollow'" "$svg") == 1)) || fail 'one load did not hold, and is to be marked'
! command -v xmllint >/dev/null || xmllint --noout "$svg"
expect_error 'no rows' "$PINFOLD" bench --from "$scratch/one.json" --chart "$svg"
expect_status 2 "$PINFOLD" bench --from "$json" --chart "$json"

# Compact rows have a limit of their own, by flag or variable, also through the plugins.
long=(--alone --backend cpu --block 1024 --ir-seconds 1 --free --via 'api,ladspa,lv2')
is_compact='.rows | length == 3 and all(.precision == "compact" and .failure == null
  and .error_db > -120 and .error_db <= -80)'
measure "${long[@]}" --precision compact
holds "$is_compact"
PINFOLD_PRECISION=compact measure "${long[@]}"
holds "$is_compact"
PINFOLD_PRECISION=compact measure "${long[@]}" --precision full
all_rows_are_right
holds '.rows | all(.precision == "full")'
