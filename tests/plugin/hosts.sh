# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# Lets hosts find the plugins that were built, and nothing of the user's. It enters $scratch.
tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
# A script that needs a server has taken in lib.sh through that server's file.
# shellcheck source=tests/support/lib.sh
[[ -v scratch ]] || . "$tests/support/lib.sh"

export LV2_PATH=${PINFOLD_BUNDLE%/*} LADSPA_PATH=${PINFOLD_LADSPA%/*}
export HOME=$scratch XDG_CONFIG_HOME=$scratch/config
unset PINFOLD_IR
cd "$scratch" || exit

# write_slots LINE...
write_slots() {
  mkdir -p "$XDG_CONFIG_HOME/pinfold"
  printf '%s\n' "$@" >"$XDG_CONFIG_HOME/pinfold/slots.ini"
}
