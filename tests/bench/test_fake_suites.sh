#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The suites and the search for capacity, on a fake GPU and with short filters.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

# sees SUITE TARGETS ROWS FLAG...: the rows are named by back end and way of calling.
sees() {
  measure --suite "$1" --ir-seconds 0.05 "${@:4}"
  all_rows_are_right
  holds "[.rows[] | .backend + \"/\" + .via] | join(\" \") == \"$3\""
  holds ".targets | length == $2 and (map(.what) | unique | length) == $2"
  holds '.targets | all((.value == null) == (.what | test("ladspa.*stand-ins")))'
}
plugins=(--via 'ladspa,lv2' --backend cufft)
sees latency 3 'floor/api memcpy/api resident/api cufft/api'
sees blocks 2 'floor/api memcpy/api cufft/ladspa cufft/lv2' "${plugins[@]}" --block 256
sees instances 6 'cufft/ladspa cufft/lv2' "${plugins[@]}"
sees shared 6 'floor/api cufft/ladspa cufft/lv2' "${plugins[@]}"
holds '.rows | all(.hog)'
sees stalls 6 'floor/api cufft/ladspa cufft/lv2' "${plugins[@]}" --stall 4
holds '.rows[1:] | all(.stall_ms == 4 and .slack_ms == 8)'

measure --suite tail --ir-seconds 0.002 --backend resident
all_rows_are_right
holds '[.rows[] | select(.backend != "zita") | .backend, .paced] == ["cpu", false, "resident", true]'
holds '.targets[1].value > 0'

# Flags can name a single row, also a yardstick's.
for backend in cpu resident cufft memcpy floor; do
  measure --alone --backend "$backend" --timing direct --block 256 --ir-seconds 0.01
  holds "[.rows[].backend] == [\"$backend\"]"
done
measure --alone --backend cpu --timing pipelined --slack 10 --block 64 --ir-seconds 0.01 --via api,ladspa
holds '.rows[0].latency >= 480 and .rows[0].latency == .rows[1].latency'

measure --backend auto --block 256 --ir-seconds 0.01 --report "$scratch/page.html"
expect_text "$scratch/page.html" 'auto on cpu'

# A paced plugin runs as in a live host, also with no real-time priority: on a plan for the period,
# and dropping what comes late. Whether it misses here does not matter.
plain=(prlimit --rtprio=0)
! setpriv --bounding-set -sys_nice true 2>/dev/null || plain+=(setpriv --bounding-set -sys_nice)
live=("$PINFOLD" bench --backend resident --timing direct --alone --block 1024 --ir-seconds 0.5
  --seconds 0.3)
for via in ladspa lv2; do
  FAKE_LOG=$scratch/$via.log "${plain[@]}" "${live[@]}" --via "$via" >/dev/null || true
  expect_text "$scratch/$via.log" 'partition 1024, drops'
done
FAKE_LOG=$scratch/usual.log "${live[@]}" --via ladspa >/dev/null || true
expect_text "$scratch/usual.log" 'partition 1024'
expect_error --slack "${bench[@]}" --via lv2 --slack 101 --backend cufft --block 64 --alone

# A GPU that falls behind is the end of a search, and no failure.
FAKE_TROUBLE=full measure --capacity --backend resident --timing direct --block 4096 \
  --ir-seconds 0.01 --matrix 1x1
holds '.failures == [] and (.capacity[0] | .most_instances <= 1 and .largest_matrix <= 2)'
