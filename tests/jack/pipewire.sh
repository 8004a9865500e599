# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# A PipeWire daemon of the script's own, which every JACK client of the script then joins.
# shellcheck source=tests/jack/server.sh
. "$(dirname "${BASH_SOURCE[0]}")/server.sh"
need pipewire pw-cli pw-jack pw-metadata

export XDG_RUNTIME_DIR=$scratch XDG_CONFIG_HOME=$scratch/config
unset JACK_DEFAULT_SERVER PIPEWIRE_REMOTE PIPEWIRE_RUNTIME_DIR PIPEWIRE_CONFIG_DIR
# The clients look for no real-time service on the machine's D-Bus.
export DBUS_SYSTEM_BUS_ADDRESS=unix:path=$scratch/none DBUS_SESSION_BUS_ADDRESS=unix:path=$scratch/none
LD_LIBRARY_PATH=$(pw-jack printenv LD_LIBRARY_PATH)
export LD_LIBRARY_PATH

mkdir -p "$XDG_CONFIG_HOME/pipewire/pipewire.conf.d"
cat >"$XDG_CONFIG_HOME/pipewire/pipewire.conf" <<'END'
context.properties = {
  core.daemon = true
  core.name = pipewire-0
  support.dbus = false
  default.clock.rate = 48000
  default.clock.quantum = 2048
}
context.spa-libs = {
  audio.convert.* = audioconvert/libspa-audioconvert
  audiotestsrc = audiotestsrc/libspa-audiotestsrc
  support.* = support/libspa-support
}
context.modules = [
  { name = libpipewire-module-protocol-native }
  { name = libpipewire-module-access }
  { name = libpipewire-module-metadata }
  { name = libpipewire-module-spa-node-factory }
  { name = libpipewire-module-client-node }
  { name = libpipewire-module-adapter }
  { name = libpipewire-module-link-factory }
]
context.objects = [
  { factory = spa-node-factory
    args = { factory.name = support.node.driver, node.name = clock, node.group = pipewire.dummy,
             priority.driver = 20000 } }
]
END

start_pipewire() {
  start pipewire >"$scratch/server.log" 2>&1
  server_pid=$!
  wait_for server_answers
}

# give_ports NODE DIRECTION CHANNEL...: what a session manager would do.
give_ports() {
  pw-cli set-param "$1" PortConfig "{ direction: $2, mode: dsp, format: { mediaType: audio,
    mediaSubtype: raw, format: F32P, rate: 48000, channels: $(($# - 2)), position: [ ${*:3} ] } }" \
    >/dev/null
}

# despite_lost_cycles COMMAND...: PipeWire waits for no client, so on a busy machine it can lose a
# cycle. A recording is made again when the probe has seen that happen, and for no other reason.
despite_lost_cycles() {
  local cycle_lost=3 status attempt
  for attempt in {1..20}; do
    status=0
    "$@" >/dev/null || status=$?
    ((status == cycle_lost)) || return "$status"
  done
  fail "$attempt recordings in a row lost a cycle: $(<"$scratch/server.log")"
}
