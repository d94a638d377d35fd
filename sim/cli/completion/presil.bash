# shellcheck shell=bash
# Completion for bash. presil names the candidates; where it has none, file names are offered.
_presil() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _presil presil
