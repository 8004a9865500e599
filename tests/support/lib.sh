# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# What the test scripts share. Begin a script with:
#   # shellcheck source=tests/support/lib.sh
#   . "$(dirname "$0")/../support/lib.sh"
# It stops at the first failure. $scratch is a folder of its own, which goes at exit.
set -euo pipefail

scratch=$(mktemp -d -t pinfold-test-XXXXXX)
started_pids=()

# A script with more to undo sets its own EXIT trap, and calls this last.
clean_up() {
  local index
  for ((index = ${#started_pids[@]} - 1; index >= 0; index--)); do
    stop "${started_pids[index]}" || true
  done
  rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

skip() {
  echo "SKIP: $*"
  exit 77
}

# need PROGRAM...: skips unless each is installed.
need() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# need_corpus [PATH]: skips unless $PINFOLD_CORPUS/PATH is there.
need_corpus() {
  [[ -n ${PINFOLD_CORPUS:-} && -e $PINFOLD_CORPUS/${1:-} ]] ||
    skip "no corpus${1:+ file $1}; set PINFOLD_CORPUS"
}

# Makes and compares audio files. Run it with no arguments for its usage.
test_audio() {
  "${PINFOLD_TEST_AUDIO:-test-audio}" "$@"
}

# start COMMAND...: runs it in the background until `stop` or exit. Its process id is in $!.
start() {
  "$@" &
  started_pids+=("$!")
}

has_ended() {
  ! kill -0 "$1" 2>/dev/null
}

# stop PID [SIGNAL]: ends what `start` began, by force after 10 s, and returns its exit status.
stop() {
  local pid kept=()
  for pid in "${started_pids[@]}"; do
    [[ $pid == "$1" ]] || kept+=("$pid")
  done
  started_pids=("${kept[@]}")
  kill "-${2:-TERM}" "$1" 2>/dev/null || true
  poll 10 has_ended "$1" || kill -KILL "$1"
  wait "$1"
}

# poll SECONDS COMMAND...: repeats the command until it succeeds; false if time runs out first.
poll() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS <= deadline)) || return 1
    sleep 0.05
  done
}

# wait_for COMMAND...: fails the test unless the command succeeds within a minute.
wait_for() {
  poll 60 "$@" || fail "waited in vain for: $*"
}

# expect_status STATUS COMMAND...: leaves its output in $scratch/stdout and $scratch/stderr.
expect_status() {
  local expected=$1 status=0
  shift
  "$@" >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
  ((status == expected)) || fail "exit status $status, not $expected: $*: $(<"$scratch/stderr")"
}

# expect_text FILE TEXT: the file holds the text, taken literally.
expect_text() {
  grep -qF -- "$2" "$1" || fail "'$2' is not in $1, which has: $(<"$1")"
}

# expect_error TEXT COMMAND...: exit status 1, and one line on stderr that holds the text.
expect_error() {
  local text=$1
  shift
  expect_status 1 "$@"
  [[ $(wc -l <"$scratch/stderr") == 1 ]] || fail "not one line from $*: $(<"$scratch/stderr")"
  expect_text "$scratch/stderr" "$text"
}
