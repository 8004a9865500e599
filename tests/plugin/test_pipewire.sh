#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# PipeWire's filter-chain runs the LV2 plugin with PINFOLD_IR, and the installed device that follows a
# head tracker. The other installed configurations have their own test beside the JACK client's.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/../jack/pipewire.sh"
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"

need oscsend ss
test_audio ir room.wav --channels 4 --frames 16000
cat >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/chain.conf" <<'END'
context.modules = [
  { name = libpipewire-module-filter-chain
    args = {
      node.description = chain
      audio.channels = 2
      audio.position = [ FL FR ]
      filter.graph = {
        nodes = [ { type = lv2, name = pinfold, plugin = "urn:pinfold:stereo" } ]
        inputs = [ "pinfold:in_l" "pinfold:in_r" ]
        outputs = [ "pinfold:out_l" "pinfold:out_r" ]
      }
      capture.props = { node.name = chain-input, media.class = Audio/Sink }
      playback.props = { node.name = chain-output }
    }
  }
]
END
conf=$PINFOLD_TRACKED_CONF
until port=$((20000 + RANDOM % 10000)) && [[ -z $(ss -Hanu "sport = $port") ]]; do :; done
sed "s|plugin = .*|plugin = \"$PINFOLD_LADSPA\"|; s/tracker_port = 0/tracker_port = $port/" "$conf" \
  >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/tracked.conf"
mkdir filters
test_audio ir filters/head.wav --channels 48 --frames 300
write_slots "$(sed -n 's/\.sofa$/.wav/; s/^#      //p' "$conf")" "layout = hrir-ring"
PINFOLD_IR=$scratch/room.wav PINFOLD_LATE="wait" start_pipewire
give_ports chain-input Input FL FR
give_ports chain-output Output FL FR

despite_lost_cycles probe -w -p chain:playback_FL -p chain:playback_FR \
  -r chain:output_FL -r chain:output_FR sent.wav received.wav
check_recording room.wav

surround=(FL FR FC LFE RL RR SL SR TFL TFR TRL TRR)
give_ports pinfold-tracked Input "${surround[@]}"
give_ports pinfold-tracked-output Output FL FR
device="Pinfold tracked headphones"
ports=(-r "$device:output_FL" -r "$device:output_FR")
for channel in "${surround[@]}"; do ports+=(-p "$device:playback_$channel"); done

# sounds_at YAW: the device plays what `render` has for that pose.
sounds_at() {
  despite_lost_cycles probe -w -t 0.2 "${ports[@]}" sent.wav received.wav
  "$pinfold" render --ir filters/head.wav --layout hrir-ring --gain -6 --interpolate linear \
    --pose "$1" --no-tail sent.wav rendered.wav 2>/dev/null
  test_audio same received.wav rendered.wav >/dev/null 2>&1
}

# turn_to SENT HEARD
turn_to() {
  oscsend 127.0.0.1 "$port" /ypr fff "$1" 0 0
  sounds_at "$2"
}

is_listening() {
  ss -Hanup "sport = $port" | grep "127\.0\.0\.1:$port .*pid=$server_pid," >/dev/null
}

echo "The tracked headphones"
sounds_at 0 || fail "the device does not start straight ahead"
wait_for is_listening
wait_for turn_to 37 37

echo "Recentring, as the file says"
recentre() {
  start "$PINFOLD_JACK_PROBE" -w -t 60 "${ports[@]}" playing.wav heard.wav >probe.log
  local player_pid=$!
  poll 10 has_logged probe.log playing || true
  eval "$(sed -n 's/^#   \(for .*\)/\1/p' "$conf")" >/dev/null
  stop "$player_pid" || true
  sounds_at 0
}
wait_for recentre
wait_for turn_to 10 -27
