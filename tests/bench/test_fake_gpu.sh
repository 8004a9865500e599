#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The rows and suites that need a GPU, on a fake one.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
small=(--block 256 --ir-seconds 0.05)

measure "${small[@]}" --backend resident,cufft --timing direct,hybrid,pipelined --matrix 2x3 \
  --report "$scratch/page.html"
all_rows_are_right
holds '[.rows[].backend] | .[:3] == ["floor", "memcpy", "resident"] and length == 8'
holds '.rows | (.[2].p50_to_floor * .[0].p50_us / .[2].p50_us - 1 | fabs) < 0.001'
holds '.rows[2:] | all(.plan.backend == .backend and .plan.timing == .timing and .p50_to_memcpy > 0)'
holds '.machine.gpu.name == "<script>\"Fake\" & \ufffd"'
expect_text "$scratch/page.html" '&#60;script&#62;&#34;Fake&#34; &#38;'

measure --link --report "$scratch/page.html"
holds '.transfers | length == 78 and .[0].bytes == 4 and .[-1].bytes == 67108864'
holds '.transfers[] | select(.bytes == 1024 and .method == "pinned" and .direction == "from_gpu")
  | .us == 5.024'
holds '[.scattered_reads[].bytes] == [4, 8, 16, 32, 64, 128, 256, 512, 1024]'
expect_text "$scratch/stdout" 'half of the best rate is 64 bytes'
expect_text "$scratch/page.html" 'zero-copy from GPU'

tail=(--suite bandwidth --backend 'resident,cufft' --matrix 3x2 --ir-seconds 0.7)
measure "${tail[@]}"
holds '.levels | length == 2 and all(.error_db < -120
  and (6 * .partition * .partitions * 8e6 / .job_us / .bytes_per_second - 1 | fabs) < 0.001)'
holds '(.targets[0].value * 5e9 / .levels[0].bytes_per_second - 1 | fabs) < 0.001'
FAKE_TROUBLE=hollow expect_error 'wrong output' "${bench[@]}" "${tail[@]}"

for disturbance in --hog '--stall=4'; do
  measure "${small[@]}" --backend cufft --timing hybrid --alone "$disturbance"
  all_rows_are_right
done

# Wrong output, a process that dies and one that hangs each fail their own row alone.
direct=("${small[@]}" --backend resident --timing direct)
FAKE_TROUBLE=hollow expect_error 'wrong output' "${bench[@]}" "${direct[@]}" --alone
FAKE_TROUBLE=crash expect_error 'floor: its process died' "${bench[@]}" "${direct[@]}"
holds '[.rows[].failure == null] == [false, true, true] and .rows[2].p50_to_floor == null'
FAKE_TROUBLE=crash expect_error 'has crashed' "${bench[@]}" "${direct[@]}" --alone --hog
FAKE_TROUBLE=hang expect_error 'no progress' "${bench[@]}" "${small[@]}" --backend floor --timeout 3
expect_error 'no GPU 5' "${bench[@]}" "${direct[@]}" --device 5
