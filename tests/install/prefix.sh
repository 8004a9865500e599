# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# Checks of an installed Pinfold, and ways to get its source. meson sets $PINFOLD_SOURCE.
# shellcheck source=tests/support/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/lib.sh"
# shellcheck source=tests/python/python.sh
. "$(dirname "${BASH_SOURCE[0]}")/../python/python.sh"

# meson points the first into the build tree. The second is for a shell that a git hook started.
unset LD_LIBRARY_PATH GIT_DIR
source_dir=${PINFOLD_SOURCE:?}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  "$@" >"$scratch/quiet.log" 2>&1 || fail "$*: $(tail -n 60 "$scratch/quiet.log")"
}

# clone_into FOLDER: what is committed, through a git URL.
clone_into() {
  need git
  [[ -e $source_dir/.git ]] || skip "the source is not a git checkout"
  quietly git clone "file://$source_dir" "$1"
}

check_files() {
  local file library
  for file in share/man/man1/pinfold.1 share/bash-completion/completions/pinfold \
    share/pinfold/pipewire/pinfold-{room-correction,headphones,tracked,no-upmix}.conf; do
    compgen -G "$1/$file*" >/dev/null || fail "$file is not installed"
  done
  [[ -n $(find "$1" -path '*/systemd/user/pinfold@.service') ]] || fail "no unit is installed"
  readelf -d "$1/lib/libpinfold.so" >"$scratch/dynamic"
  expect_text "$scratch/dynamic" "soname: [libpinfold.so.0]"
  for file in "$1"/bin/pinfold "$1"/lib/{ladspa,lv2/pinfold.lv2}/*.so "$1"/lib/clap/pinfold.clap; do
    library=$(ldd "$file" | awk '$1 == "libpinfold.so.0" { print $3 }')
    [[ $library -ef $1/lib/libpinfold.so.0 ]] || fail "$file takes libpinfold from '$library'"
  done
}

# The installed hall through the command, the LADSPA and CLAP plugins, and the LV2 plugin live at 64 frames.
check_sound() {
  local hall=$1/lib/lv2/pinfold.lv2/hall.flac
  test_audio noise in.wav --channels 2 --frames 24000 --gain 0.1
  quietly "$1/bin/pinfold" render --ir "$hall" in.wav rendered.wav
  test_audio check rendered.wav in.wav "$hall"
  PINFOLD_IR=$hall LADSPA_PATH=$1/lib/ladspa \
    quietly ffmpeg -nostdin -i in.wav -af ladspa=f=pinfold:p=pinfold_stereo -c:a pcm_f32le ladspa.wav
  test_audio check ladspa.wav in.wav "$hall" --frames 24000
  PINFOLD_CLAP=$1/lib/clap/pinfold.clap "$PINFOLD_CLAP_PROBE" "$hall" in.wav clap.wav
  test_audio check clap.wav in.wav "$hall" --frames 24000
  LV2_PATH=$1/lib/lv2 "$source_dir/scripts/check-live" --seconds 1 "$hall" cpu auto
}

# Where the CUDA module is installed, it must be found and must load, with or without a GPU.
check_module() {
  "$1/bin/pinfold" devices >devices.txt 2>&1 || true
  if [[ -e $1/lib/pinfold/pinfold-cuda.so ]]; then
    ! grep -E 'CUDA module|not the module' devices.txt || fail "the CUDA module is not in use"
  else
    expect_text devices.txt "CUDA module is not installed"
  fi
}

# check_prefix PREFIX: all of the above, from an empty folder.
check_prefix() {
  need ffmpeg jackd jalv readelf
  cd "$(mktemp -d -p "$scratch")" || exit
  check_files "$1"
  check_sound "$1"
  check_module "$1"
  check_python "$1"/lib/python3*/*-packages "$1/lib/libpinfold.so.0"
}
