#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack reloads on SIGHUP and, with --watch, once a file is whole.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd
cd "$scratch"

reloads=0
# reloaded_as IR
reloaded_as() {
  wait_for has_logged "$client_log" "pinfold: reloaded" $((++reloads))
  wait_for sounds_like 2 "$1"
}

for seed in 1 2 3; do
  test_audio ir "$seed.wav" --channels 2 --frames 2000 --seed "$seed"
done
start_server 48000 256

echo SIGHUP
cp 1.wav ir.wav
start_client --ir ir.wav --late wait
cp 2.wav ir.wav
sounds_like 2 1.wav
kill -HUP "$client_pid"
reloaded_as 2.wav
echo "not audio" >ir.wav
kill -HUP "$client_pid"
wait_for has_logged "$client_log" "the old filter stays: "
expect_text "$client_log" ir.wav
sounds_like 2 2.wav
stop "$client_pid"

echo "A file that a .conf names is rewritten slowly"
mkdir filters
cp 1.wav filters/ir.wav
write_conf() {
  printf '%s\n' "/convolver/new 2 2 256 2000" "/impulse/read 1 1 1 0 0 0 1 $1" \
    "/impulse/read 2 2 1 0 0 0 2 $1" >room.conf
}
write_conf filters/ir.wav
start_client --ir room.conf --late wait --watch
reloads=0
{
  head -c 5000 2.wav
  for _ in 1 2 3; do sounds_like 2 1.wav >&2; done # Several ticks pass.
  tail -c +5001 2.wav
} >filters/ir.wav
reloaded_as 2.wav

echo "It is replaced by a rename, and by a link, whose target then changes"
cp 3.wav filters/new && mv filters/new filters/ir.wav
reloaded_as 3.wav
cp 1.wav target.wav
ln -sf ../target.wav filters/ir.wav
reloaded_as 1.wav
cp 2.wav target.wav
reloaded_as 2.wav
! has_logged "$client_log" "the old filter stays" || fail "it read too soon: $(<"$client_log")"

echo "Its folder is made anew"
mkdir fresh && cp 3.wav fresh/ir.wav
mv filters stale && mv fresh filters
reloaded_as 3.wav

echo "The .conf names a file that comes later"
write_conf later.wav
wait_for has_logged "$client_log" "the old filter stays"
sounds_like 2 3.wav
cp 1.wav later.wav
reloaded_as 1.wav

echo "Also in a folder that comes later, and the wait is told of once"
write_conf far/away/ir.wav
wait_for has_logged "$client_log" "far/away/ir.wav"
sleep 2.5
mkdir -p near/away && cp 2.wav near/away/ir.wav && mv near far
reloaded_as 2.wav
(($(grep -c "far/away/ir.wav" "$client_log") == 1)) || fail "it repeats itself: $(<"$client_log")"
stop "$client_pid"

echo "The path comes to lead elsewhere"
for set in 1 2 3; do mkdir -p "sets/$set/deep" && cp "$set.wav" "sets/$set/deep/ir.wav"; done
ln -s sets/1 current
ln -s current/deep/ir.wav middle.wav
ln -s middle.wav first.wav
start_client --ir first.wav --late wait --watch
reloads=0
ln -sfn sets/2 current
reloaded_as 2.wav
mv sets/2 sets/old && mv sets/3 sets/2
reloaded_as 3.wav
ln -sf sets/1/deep/ir.wav middle.wav
reloaded_as 1.wav
echo "The file there is watched in its turn, also once its folder is removed and made again"
cp 2.wav sets/1/deep/ir.wav
reloaded_as 2.wav
rm -r sets/1 && mkdir -p sets/1/deep && cp 3.wav sets/1/deep/ir.wav
reloaded_as 3.wav
stop "$client_pid"
