# shellcheck shell=bash
# Tab completion for cudaenv. The binary knows the commands, flags and installed versions.

function _cudaenv_complete {
    local word=${COMP_WORDS[COMP_CWORD]-} line
    [[ $word != = ]] || word='' # bash makes a word of the sign in --cuda=
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
        '') ;;
        :directories) compopt -o dirnames ;;
        :files) compopt -o default ;;
        :commands)
            mapfile -t COMPREPLY <<<"$(compgen -c -- "$word")"
            [[ -n ${COMPREPLY[0]} ]] || COMPREPLY=()
            compopt -o default
            ;;
        *)
            printf -v line %q "${line%%$'\t'*}"
            line=${line//\\,/,}
            [[ $line != "$word"* ]] || COMPREPLY+=("$line")
            ;;
        esac
    done <<<"$(command "${_CUDAENV_BINARY:-cudaenv}" complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" \
        "$word" 2>/dev/null)"
    return 0
}

complete -F _cudaenv_complete cudaenv
