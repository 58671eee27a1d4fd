# shellcheck shell=bash
# Completion for gapscope. Commands, options and causes are read from the program's own help.
_gapscope() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z]*\)   *[a-z].*/\1/p')
  elif [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
    choices=
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --format ]]; then
    choices=$("$program" "$command" --help | grep -A 1 -e '^  --format' | grep -owE 'text|json|html|perfetto|csv|markdown' | sort -u)
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-. \[ \)\{0,1\}\(--[a-z-]*\).*/\2/p')
  elif [[ $command == explain ]]; then
    choices=$("$program" explain | sed -n 's/^  \([a-z_]*\) .*/\1/p')
  fi
  # shellcheck disable=SC2207 # the choices are plain words
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _gapscope gapscope
