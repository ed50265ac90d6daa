# Bash completion for gimlet. Commands, options and their values are read from --help.
# shellcheck shell=bash

_gimlet_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_gimlet() {
    local program=${1/#\~\//$HOME/} current=$2 option=$3 command=${COMP_WORDS[1]} word help value
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p')
        _gimlet_offer -W "$help --help --version" -- "$current"
        return
    fi
    # The rest is the compiler's. An empty reply completes file names.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == -- || $word == wrap ]] && return
    done
    # Bash makes three words of --option=value.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=
    help=$("$program" "$command" --help 2>/dev/null)
    if [[ $option =~ ^-[-a-z]+$ ]]; then
        value=$(sed -nE "s/^  ($option, [-a-z]+|(-., )?$option)=([^ ]+).*/\3/p" <<<"$help")
    fi
    if [[ ${value-} == *'|'* ]]; then
        _gimlet_offer -W "${value//|/ }" -- "$current"
    elif [[ ${value-} == DIR ]]; then
        compopt -o filenames 2>/dev/null
        _gimlet_offer -d -- "$current"
    elif [[ $current == -* ]]; then
        _gimlet_offer -W "$(sed -nE 's/^  (-., )?(--[-a-z0-9]+).*/\2/p' <<<"$help")" -- "$current"
    fi
}

complete -o default -F _gimlet gimlet
