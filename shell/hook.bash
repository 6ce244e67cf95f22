# shellcheck shell=bash
# The prompt hook for bash 4.2 and later. `cudaenv init` sets _CUDAENV_BINARY before this.
#
# At each prompt it describes what it watches in two strings: _cudaenv_files for the pin and the
# settings, and _cudaenv_now for the rest. It runs the binary only when they change.

# `set -a` is off until the end of this file. It would export these functions to scripts, which lack
# the variables that they need.
_CUDAENV_OPTIONS=$-
set +a

_CUDAENV_VARIABLES=() _CUDAENV_MARKERS=() _CUDAENV_KNOWN='' _CUDAENV_RETRY='' _CUDAENV_SEEN=-
_CUDAENV_PENDING='' _CUDAENV_SETTLED='' _CUDAENV_FAILED='' _CUDAENV_PWD=${PWD-} _CUDAENV_UNWINDS=''
_CUDAENV_PAST=${_CUDAENV_PAST-} _CUDAENV_LISTS=$PATH:${LD_LIBRARY_PATH-}

# Asks the binary if anything has changed, or in any case when given an occasion. Keeps $?.
# bash copies a function at each call, so what a usual prompt does not need is left to others.
# Nothing is local here, since that would slow the lookup of every variable that is watched.
function _cudaenv_hook {
    # shellcheck disable=SC2319 # It is the status of the user's command.
    _CUDAENV_STATUS=$?
    if [[ -f .cudaversion && -s .cudaversion && -r .cudaversion ]] &&
        ! read -r -d '' -n 66000 _cudaenv_text <.cudaversion; then
        _cudaenv_files=${PWD-}/.cudaversion/$_cudaenv_text/
    else
        _cudaenv_read_nearest_pin
    fi
    _cudaenv_look
    # Two options always need _cudaenv_react: nocasematch, under which A equals a and this comparison
    # is not exact, and allexport, which has just exported the variables above.
    # shellcheck disable=SC2050
    [[ ${1-}$_cudaenv_files$_cudaenv_now${PWD-}${PROMPT_COMMAND-}${BASH_ALIASES[cd]-} == "$_CUDAENV_SETTLED" &&
        A != a && ! -o allexport ]] || _cudaenv_react "${1-}"
    return "$_CUDAENV_STATUS"
}

# Handles a prompt at which something differs. It then stores in _CUDAENV_SETTLED the string that
# _cudaenv_hook will build for as long as nothing changes again.
function _cudaenv_react {
    local _cudaenv_each
    _CUDAENV_SETTLED=''
    { [ "$1$_cudaenv_files$_cudaenv_now" = "$_CUDAENV_SEEN" ] && _cudaenv_stays_alike; } || _cudaenv_ask "${1:-change}"
    [[ ${FUNCNAME[2]-starship_precmd} != starship_precmd ]] || _cudaenv_join_others
    [[ $_CUDAENV_UNWINDS ]] || _CUDAENV_SETTLED=$_CUDAENV_SEEN$_CUDAENV_PWD$_CUDAENV_OTHERS
    [[ ! -o allexport ]] || _cudaenv_unexport
}

# Each answer replaces this function. The new one looks at everything but the pin, with the help of
# the functions below. It sets _cudaenv_now, and adds the settings to _cudaenv_files.
function _cudaenv_look { _cudaenv_now=''; }

function _cudaenv_read_nearest_pin {
    local directory=${PWD-} pin
    until [[ -e $directory/.cudaversion || -L $directory/.cudaversion ||
        -e $directory/.cuda-version || -L $directory/.cuda-version ]]; do
        [[ $directory == */* ]] || break
        directory=${directory%/*}
    done
    pin=$directory/.cudaversion _cudaenv_files=''
    [[ -e $pin || -L $pin ]] || pin=$directory/.cuda-version
    _cudaenv_read "$pin"
}

# Files in /proc, which can block, have no size.
function _cudaenv_read {
    _cudaenv_text=''
    [[ -f $1 && -s $1 && -r $1 ]] && read -r -d '' -n 66000 _cudaenv_text <"$1" && _cudaenv_read_past_nuls <"$1"
    _cudaenv_files+=$1/$_cudaenv_text/
}

# This tells UTF-16 files apart, and the budget ends the reading of a huge one.
function _cudaenv_read_past_nuls {
    local budget=66000 empty=0 REPLY
    while read -r -d '' -n "$budget"; do
        _cudaenv_files+=$REPLY/
        empty=$((${#REPLY} ? 0 : empty + 1))
        ((budget -= ${#REPLY} + 6, budget > 0 && empty < 3)) || break
    done
}

function _cudaenv_read_clue {
    local _cudaenv_files=''
    _cudaenv_read "$1"
    _cudaenv_now+=$_cudaenv_files
}

# Under `set -u`, this stands in for one expansion of them all, which takes a tenth of the time.
function _cudaenv_look_at_variables {
    local _cudaenv_each
    _cudaenv_now=''
    for _cudaenv_each in "${_CUDAENV_VARIABLES[@]}"; do _cudaenv_now+=${!_cudaenv_each-}/; done
}

# The view comes first, and then the directories that it is made from.
function _cudaenv_look_at_view {
    local input
    for input; do [[ ! $input -nt $1 ]] || _cudaenv_now+=$input; done
}

function _cudaenv_look_at_link {
    [[ $1 -ef $2 ]] || _cudaenv_now+=relinked
    shopt -q failglob || printf -v _cudaenv_now %s "$_cudaenv_now" "$1"*
}

# Whether a link or a marker, such as .venv, is in a directory above the first path but not the second.
function _cudaenv_passes {
    local directory=$1
    while [[ $directory == */* && $2/ != "$directory"/* ]]; do
        [[ ! -L $directory ]] || return 0
        for _cudaenv_each in ${_CUDAENV_MARKERS[0]+"${_CUDAENV_MARKERS[@]}"}; do
            [[ ! -e $directory/$_cudaenv_each ]] || return 0
        done
        directory=${directory%/*}
    done
    return 1
}

function _cudaenv_stays_alike {
    ! _cudaenv_passes "${PWD-}" "$_CUDAENV_PWD" && ! _cudaenv_passes "$_CUDAENV_PWD" "${PWD-}" && _CUDAENV_PWD=${PWD-}
}

function _cudaenv_ask {
    _CUDAENV_SEEN=- # Unless this function gets to its end, the next prompt asks again.
    [[ ! $_CUDAENV_PENDING ]] || _cudaenv_finish
    # PATH may come back when a function returns, or after `PATH=x cd`.
    local _cudaenv_unwinds=${FUNCNAME[4]-}
    [[ ${PATH-}:${LD_LIBRARY_PATH-} == "$_CUDAENV_LISTS" ]] || _cudaenv_unwinds+=${FUNCNAME[3]-}
    [[ $1 == started ]] || _cudaenv_run "$1" || return 0
    _CUDAENV_FAILED=${_CUDAENV_FAILED:+-$_cudaenv_files}
    _CUDAENV_UNWINDS+=$_cudaenv_unwinds _CUDAENV_LISTS=${PATH-}:${LD_LIBRARY_PATH-} _CUDAENV_PWD=${PWD-}
    # Files count as they were before the run, so that an edit during it is not missed. If a path has
    # come or gone since the binary looked, the next prompt asks again.
    local _cudaenv_before=$_cudaenv_files
    [[ $1 == started ]] || _cudaenv_look
    [[ ${_cudaenv_now::1} == '!' && ! $_CUDAENV_FAILED ]] || _CUDAENV_SEEN=$_cudaenv_before$_cudaenv_now
}

# Under `set -a`, every variable that is assigned and every function that is defined is exported too.
function _cudaenv_unexport {
    for _cudaenv_each in "${!_CUDAENV_@}" "${!_cudaenv_@}"; do
        [[ $_cudaenv_each == _CUDAENV_STATE* ]] || export -n "${_cudaenv_each?}"
    done
    export -nf _cudaenv_look _cudaenv_complete 2>/dev/null || :
}

function _cudaenv_run {
    _CUDAENV_DONE=''
    if [[ ! -x $_CUDAENV_BINARY ]]; then
        _cudaenv_fail "$_CUDAENV_BINARY is gone" 'put it back, or open a new terminal'
    elif _CUDAENV_PENDING=$(_cudaenv_become_binary "$1"); then
        # This bypasses _cudaenv_apply, which would copy the answer two more times.
        _cudaenv_finish
        return 0
    else
        _cudaenv_fail "$_CUDAENV_BINARY failed with status $?" 'each prompt tries again; for the cause, run: cudaenv current'
    fi
    _CUDAENV_PENDING=''
    return 1
}

# Replaces a subshell with the binary. Inside the `$( )` above, bash would parse this code at each run.
function _cudaenv_become_binary {
    [[ ! $_CUDAENV_FAILED ]] || exec 2>/dev/null
    [[ ! $_CUDAENV_UNWINDS && ${PATH-}:${LD_LIBRARY_PATH-} == "$_CUDAENV_LISTS" ]] ||
        ! _cudaenv_is_restored || export _CUDAENV_RESTORED=1
    export PWD _CUDAENV_PAST _CUDAENV_KNOWN ${_OLD_VIRTUAL_PATH+_OLD_VIRTUAL_PATH}
    exec "$_CUDAENV_BINARY" hook bash "$1" guarded looking
}

# Whether a list may be back as an earlier switch made it: after a function, or from PATH=$saved.
function _cudaenv_is_restored {
    [[ ! $_CUDAENV_UNWINDS ]] || return 0
    [[ $_CUDAENV_PAST ]] || return
    local IFS=$'\n' _cudaenv_value _cudaenv_managed
    printf -v _cudaenv_managed '<%s>' "${_CUDAENV_VARIABLES[@]}"
    for _cudaenv_each in $(compgen -v 2>/dev/null); do
        _cudaenv_value=${!_cudaenv_each-}
        [[ $_cudaenv_value == /* && $_cudaenv_each != _cudaenv* && $_cudaenv_each != _CUDAENV* &&
            $_cudaenv_managed != *"<$_cudaenv_each>"* ]] || continue
        [[ $_cudaenv_value != "${PATH-}" && $_cudaenv_value != "${LD_LIBRARY_PATH-}" ]] || return 0
        [[ $_cudaenv_value != *:* || ${PATH-}:${LD_LIBRARY_PATH-} != *"$_cudaenv_value"* ||
            $_CUDAENV_PAST != *"set,${_cudaenv_value%%:*}"[,:]* ]] || return 0
    done
    return 1
}

# Says, once for each project, why there was no switch.
function _cudaenv_fail {
    [[ $_CUDAENV_FAILED == "-${_cudaenv_files-}" ]] ||
        _cudaenv_say "cudaenv: warning: the toolkit was not switched, because $1"$'\n'"  $2"$'\n'
    _CUDAENV_FAILED=-${_cudaenv_files-} _CUDAENV_RETRY=1
}

# Ctrl-C can stop an answer half way. It is kept until it is done, and the next prompt repeats it.
function _cudaenv_apply {
    _CUDAENV_DONE='' _CUDAENV_PENDING=$1
    _cudaenv_finish
}

function _cudaenv_finish {
    eval "$_CUDAENV_PENDING" || :
    _CUDAENV_PENDING=''
}

# Whether none of the named variables is read-only. `local` refuses one that is.
function _cudaenv_can_set {
    local "$@" 2>/dev/null && return
    for _cudaenv_each; do local "$_cudaenv_each" 2>/dev/null || break; done
    _cudaenv_fail "$_cudaenv_each is read-only" 'remove "readonly" where it is set, and open a new terminal'
    return 1
}

# These two keep a variable that the shell has but does not export, and put it back.
function _cudaenv_keep {
    [[ ${_CUDAENV_DONE-} == *"<$1>"* || -z ${!1+set} ]] || printf -v "_CUDAENV_KEPT_$1" %s "${!1}"
    _CUDAENV_DONE+="<$1>"
}

function _cudaenv_unset {
    local kept=_CUDAENV_KEPT_$1
    if [[ ${_CUDAENV_DONE-} != *"<$1>"* ]]; then
        # Inside a function, unsetting its local variable shows the one beneath.
        unset -v "$1" "$1" "$1"
        [[ -z ${!kept+set} ]] || printf -v "$1" %s "${!kept}"
        _CUDAENV_DONE+="<$1>"
    fi
    unset -v "$kept"
}

function _cudaenv_say {
    # Quiet inside $(cd x; pwd). Unlike `(cd x && make) | tee`, that is in the shell's own job.
    local -a process=()
    if [[ $BASH_SUBSHELL != 0 && $- == *i* && ! -t 1 && -r /proc/self/stat ]]; then
        IFS=' ' read -ra process </proc/self/stat
    fi
    [[ ${process[4]-} == "$$" ]] || printf %s "$1" >&2
}

function cudaenv {
    local _cudaenv_status=0 _cudaenv_code
    if [[ ${1-} == shell ]]; then
        _cudaenv_code=$(_CUDAENV_EVAL=bash exec "$_CUDAENV_BINARY" "$@") || return
        eval "$_cudaenv_code"
    else
        "$_CUDAENV_BINARY" "$@" || _cudaenv_status=$?
    fi
    # Not after exec or smoke: `LD_LIBRARY_PATH=x cudaenv smoke` would look like a lasting change.
    case ${1-} in
    use | local | shell | default | global | link | add | forget | install | uninstall | sync) _cudaenv_hook change || : ;;
    esac
    return "$_cudaenv_status"
}

# Makes `cd project && make` work. A function of the user's is carried inside the wrapper, which
# therefore also works where it is exported to a shell that has no hook.
function _cudaenv_wrap {
    local definition='' call="builtin $1" aliases=-u
    if declare -F "$1" >/dev/null; then
        definition=$(declare -f "$1")
        [[ $definition != *_cudaenv_hook* ]] || return 0
        call=_cudaenv_own_$1
        definition="function $call ${definition#"$1"}"
    fi
    # Aliases in the user's function have been expanded once already.
    if shopt -q expand_aliases; then aliases=-s; fi
    shopt -u expand_aliases
    eval "function $1 {
        $definition
        local _cudaenv_result=0
        $call \"\$@\" || _cudaenv_result=\$?
        \${_CUDAENV_CALL:+\"_cudaenv_hook\"} \${_CUDAENV_RETRY:+\"change\"}
        return \$_cudaenv_result
    }"
    shopt "$aliases" expand_aliases
}

# An alias such as cd=z can get past the wrapper of cd, so the functions that it calls are wrapped.
function _cudaenv_wrap_alias {
    local text=${BASH_ALIASES[$1]-} words word IFS=$' \t;&|'
    [[ $text ]] && (($2 > 0)) || return 0
    for word in '\builtin' '\command' builtin command; do text=${text//"$word cd"/\\cd}; done
    BASH_ALIASES[$1]=$text
    read -ra words <<<"$text"
    for word in "${words[@]}"; do
        [[ $word != "$1" && $word != [-.]* && $word != *[!a-zA-Z0-9_:.-]* ]] || continue
        if declare -F "$word" >/dev/null; then _cudaenv_wrap "$word"; fi
        _cudaenv_wrap_alias "$word" $(($2 - 1))
    done
}

# Other tools may be loaded before or after this. They all change PROMPT_COMMAND, or the alias of cd.
function _cudaenv_join_others {
    _CUDAENV_UNWINDS=''
    [[ ${PROMPT_COMMAND-}${BASH_ALIASES[cd]-} != "$_CUDAENV_OTHERS" ]] || return 0
    if declare -F __zoxide_cd >/dev/null; then _cudaenv_wrap __zoxide_cd; fi
    _cudaenv_wrap_alias cd 3
    # starship draws before later prompt commands run, but after those in this variable.
    if [[ ${PROMPT_COMMAND[*]-} == *starship_precmd* && ${STARSHIP_PROMPT_COMMAND-} != *_cudaenv_hook* ]]; then
        STARSHIP_PROMPT_COMMAND+=${STARSHIP_PROMPT_COMMAND:+$'\n'}$_CUDAENV_CALL
    fi
    _CUDAENV_OTHERS=${PROMPT_COMMAND-}${BASH_ALIASES[cd]-}
}

export PATH # bash keeps its built-in one to itself.
_cudaenv_wrap cd
_cudaenv_wrap pushd
_cudaenv_wrap popd

# Last, to see what the other hooks did. It expands to nothing in a shell that merely inherits
# PROMPT_COMMAND, and `&& :` keeps a failed command from tripping `set -e` or an ERR trap again.
# shellcheck disable=SC2016
_CUDAENV_CALL='${_CUDAENV_CALL:+"_cudaenv_hook"} && :' _CUDAENV_OTHERS=-
if [[ ${PROMPT_COMMAND[*]-} != *_cudaenv_hook* ]]; then
    if [[ ${PROMPT_COMMAND[1]+set} ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] > 500)); then
        PROMPT_COMMAND+=("$_CUDAENV_CALL")
    else
        printf -v PROMPT_COMMAND %s "${PROMPT_COMMAND:+${PROMPT_COMMAND[0]}$'\n'}$_CUDAENV_CALL" || :
    fi
fi
_cudaenv_join_others
_CUDAENV_OTHERS=- # The rest of the start-up file may define their functions again.
[[ $_CUDAENV_OPTIONS != *a* ]] || set -a
