#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# On PipeWire the system: ports are those of the default device, which comes, goes and changes.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
need pw-link
cd "$scratch"

echo 'context.objects = [ { factory = metadata, args = { metadata.name = default } } ]' \
  >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/defaults.conf"

# plug CARD: it has two ports in each direction, CARD-out:playback_FL to CARD-in:capture_FR.
plug() {
  pw-cli create-node adapter "{ factory.name = support.null-audio-sink, object.linger = true,
    node.name = $1-out, media.class = Audio/Sink }" >/dev/null
  pw-cli create-node adapter "{ factory.name = audiotestsrc, object.linger = true,
    node.name = $1-in, media.class = Audio/Source }" >/dev/null
  give_ports "$1-out" Input FL FR
  give_ports "$1-in" Output FL FR
}

unplug() {
  pw-cli destroy "$1-out" >/dev/null
  pw-cli destroy "$1-in" >/dev/null
  pw-metadata -n default --delete 0 >/dev/null
}

# make_default CARD: a session manager does this some time after the ports have appeared.
make_default() {
  pw-metadata -n default 0 default.audio.sink "{ \"name\": \"$1-out\" }" >/dev/null
  pw-metadata -n default 0 default.audio.source "{ \"name\": \"$1-in\" }" >/dev/null
}

# Each link as "FROM TO", on one line.
links() {
  pw-link --output --links | awk '/^[^ ]/ { from = $1 } /\|->/ { print from, $2 }' | LC_ALL=C sort | xargs
}

has_links() {
  [[ $(links) == "$*" ]]
}

# expect_links FROM TO...: there are these, and no others.
expect_links() {
  poll 60 has_links "$@" || fail "the links are '$(links)', not '$*'"
}

# expect_card CARD
expect_card() {
  expect_links "$1-in:capture_FL" pinfold:in_1 "$1-in:capture_FR" pinfold:in_2 \
    pinfold:out_1 "$1-out:playback_FL" pinfold:out_2 "$1-out:playback_FR"
}

test_audio ir hall.wav --channels 2 --frames 100
start_pipewire
start_client --ir hall.wav --inputs 2 \
  --from system:capture_1 --from system:capture_2 --to system:playback_1 --to system:playback_2
expect_text "$client_log" "out_1 waits for the port system:playback_1"

echo "The card is plugged in after the start"
plug card
make_default card
expect_card card

echo "It is unplugged and plugged in again"
unplug card
expect_links
plug card
make_default card
expect_card card

echo "Another card is the default while it is away"
plug laptop
unplug card
make_default laptop
expect_card laptop
plug card
make_default card
expect_card card

echo "A link that the user removes stays removed, and one that the user makes stays"
pw-link --disconnect pinfold:out_2 card-out:playback_FR
pw-link pinfold:out_1 laptop-out:playback_FR
pw-metadata -n default 0 default.audio.source '{ "name": "laptop-in" }' >/dev/null
expect_links laptop-in:capture_FL pinfold:in_1 laptop-in:capture_FR pinfold:in_2 \
  pinfold:out_1 card-out:playback_FL pinfold:out_1 laptop-out:playback_FR
