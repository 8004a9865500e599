# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# Completion for pinfold. It reads options and their choices from the command's own help.

# Prints each option of a command on a line: its long name, what its value is called, its letter.
_pinfold_options() {
  "$1" "$2" --help 2>/dev/null |
    sed -nE 's/^ +((-.), )?(--[a-z0-9-]+)( ([^ ]+))?.*/\3;\5;\2/p'
}

_pinfold_files() {
  compopt -o filenames 2>/dev/null || true
  mapfile -t COMPREPLY < <(compgen -f -- "${1//\\ / }")
}

_pinfold_words() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_pinfold() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} name value letter names=--help
  if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    _pinfold_words "render jack info export devices bench help --help --version" "$word"
    return
  fi
  # Bash breaks --name=value into three words.
  [[ $word != = ]] || word=
  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}

  while IFS=';' read -r name value letter; do
    names+=" $name"
    [[ $value && $before && ($before == "$name" || $before == "$letter") ]] || continue
    case $value in
    FILE*) _pinfold_files "$word" ;;
    *'|'*) _pinfold_words "$(tr '|' '\n' <<<"$value" | grep -v '^[[:upper:]]')" "$word" ;;
    esac
    return 0
  done < <(_pinfold_options "$program" "$command")

  if [[ $command =~ ^(render|export)$ && $word != -* ]]; then
    _pinfold_files "$word"
  else
    _pinfold_words "$names" "$word"
  fi
}

complete -F _pinfold pinfold
