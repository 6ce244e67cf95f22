# The prompt hook for zsh. It mirrors hook.bash, which has the reasons.

typeset -ga _CUDAENV_VARIABLES _CUDAENV_MARKERS precmd_functions chpwd_functions
typeset -g _CUDAENV_KNOWN= _CUDAENV_RETRY= _CUDAENV_SEEN=- _CUDAENV_FAILED=
typeset -g _CUDAENV_PAST=${_CUDAENV_PAST-} _CUDAENV_LISTS=$PATH:${LD_LIBRARY_PATH-} _CUDAENV_PWD=$PWD _CUDAENV_UNWINDS=
export PATH
zmodload -F zsh/system b:sysread

function _cudaenv_hook {
    emulate -L zsh
    local _cudaenv_pin=$PWD/.cudaversion _cudaenv_files _cudaenv_now
    [[ -f $_cudaenv_pin && -s $_cudaenv_pin && -r $_cudaenv_pin ]] || _cudaenv_find_pin &&
        sysread -s 66000 _cudaenv_files <$_cudaenv_pin
    _cudaenv_files+=/$_cudaenv_pin/
    _cudaenv_look
    [[ $1$_cudaenv_files$_cudaenv_now$PWD$_CUDAENV_UNWINDS == "$_CUDAENV_SEEN$_CUDAENV_PWD" ]] || _cudaenv_react $1
}

function _cudaenv_react {
    [[ $1$_cudaenv_files$_cudaenv_now == "$_CUDAENV_SEEN" ]] && _cudaenv_stays_alike || _cudaenv_ask ${1:-change}
    [[ -n $funcstack[3] ]] || _CUDAENV_UNWINDS=
}

function _cudaenv_look { _cudaenv_now= }

function _cudaenv_find_pin {
    local directory=$PWD
    until [[ -e $directory/.cudaversion || -L $directory/.cudaversion ||
        -e $directory/.cuda-version || -L $directory/.cuda-version || $directory != */* ]]; do
        directory=${directory%/*}
    done
    _cudaenv_pin=$directory/.cudaversion
    [[ -e $_cudaenv_pin || -L $_cudaenv_pin ]] || _cudaenv_pin=$directory/.cuda-version
    [[ -f $_cudaenv_pin && -s $_cudaenv_pin && -r $_cudaenv_pin ]]
}

function _cudaenv_read {
    local content
    [[ -f $1 && -s $1 && -r $1 ]] && sysread -s 66000 content <$1
    _cudaenv_files+=$content/
}

function _cudaenv_read_clue {
    local _cudaenv_files
    _cudaenv_read $1
    _cudaenv_now+=$_cudaenv_files
}

function _cudaenv_look_at_view {
    local input
    for input; do [[ ! $input -nt $1 ]] || _cudaenv_now+=$input; done
}

function _cudaenv_look_at_link {
    local beside=($1*(N))
    _cudaenv_now+=$beside
    [[ $1 -ef $2 ]] || _cudaenv_now+=relinked
}

function _cudaenv_passes {
    local directory=$1 marker
    while [[ $directory == */* && $2/ != "$directory"/* ]]; do
        [[ ! -L $directory ]] || return 0
        for marker in $_CUDAENV_MARKERS; do
            [[ ! -e $directory/$marker ]] || return 0
        done
        directory=${directory%/*}
    done
    return 1
}

function _cudaenv_stays_alike {
    ! _cudaenv_passes $PWD $_CUDAENV_PWD && ! _cudaenv_passes $_CUDAENV_PWD $PWD && _CUDAENV_PWD=$PWD
}

function _cudaenv_ask {
    _CUDAENV_SEEN=-
    local _cudaenv_unwinds=$funcstack[5]
    [[ $PATH:${LD_LIBRARY_PATH-} == "$_CUDAENV_LISTS" ]] || _cudaenv_unwinds+=$funcstack[4]
    [[ $1 == started ]] || _cudaenv_run $1 || return 0
    _CUDAENV_FAILED=${_CUDAENV_FAILED:+-$_cudaenv_files}
    _CUDAENV_UNWINDS+=$_cudaenv_unwinds _CUDAENV_LISTS=$PATH:${LD_LIBRARY_PATH-} _CUDAENV_PWD=$PWD
    local _cudaenv_before=$_cudaenv_files
    [[ $1 == started ]] || _cudaenv_look
    # A function's local variable hides the exported one, perhaps behind the same value.
    [[ -z $_cudaenv_unwinds || -z ${${(k)parameters[(R)*local*]}:*_CUDAENV_VARIABLES} ]] || return 0
    [[ $_cudaenv_now == '!'* && -z $_CUDAENV_FAILED ]] || _CUDAENV_SEEN=$_cudaenv_before$_cudaenv_now
}

function _cudaenv_run {
    local _cudaenv_code
    if [[ ! -x $_CUDAENV_BINARY ]]; then
        _cudaenv_fail "$_CUDAENV_BINARY is gone" 'put it back, or open a new terminal'
    elif _cudaenv_code=$(
        [[ -z $_CUDAENV_FAILED ]] || exec 2>/dev/null
        [[ -z $_CUDAENV_UNWINDS ]] && ! _cudaenv_has_copy || export _CUDAENV_RESTORED=1
        export PWD _CUDAENV_PAST _CUDAENV_KNOWN ${_OLD_VIRTUAL_PATH+_OLD_VIRTUAL_PATH}
        exec $_CUDAENV_BINARY hook zsh $1 guarded looking
    ); then
        _cudaenv_apply $_cudaenv_code
        return 0
    else
        _cudaenv_fail "$_CUDAENV_BINARY failed with status $?" 'each prompt tries again; for the cause, run: cudaenv current'
    fi
    return 1
}

function _cudaenv_has_copy {
    [[ -n $_CUDAENV_PAST && $PATH:${LD_LIBRARY_PATH-} != "$_CUDAENV_LISTS" ]] || return
    setopt local_options extended_glob
    local _cudaenv_name _cudaenv_value
    for _cudaenv_name in ${${${(k)parameters[(R)(scalar|array)*~*(special|tied)*]}:|_CUDAENV_VARIABLES}:#(#i)_cudaenv*}; do
        _cudaenv_value=${(j.:.)${(P)_cudaenv_name}}
        [[ $_cudaenv_value == /* ]] || continue
        [[ $_cudaenv_value != "$PATH" && $_cudaenv_value != "${LD_LIBRARY_PATH-}" ]] || return 0
        [[ $_cudaenv_value != *:* || $PATH:${LD_LIBRARY_PATH-} != *"$_cudaenv_value"* ||
            $_CUDAENV_PAST != *"set,${_cudaenv_value%%:*}"[,:]* ]] || return 0
    done
    return 1
}

function _cudaenv_fail {
    [[ $_CUDAENV_FAILED == "-${_cudaenv_files-}" ]] ||
        _cudaenv_say "cudaenv: warning: the toolkit was not switched, because $1"$'\n'"  $2"$'\n'
    _CUDAENV_FAILED=-${_cudaenv_files-} _CUDAENV_RETRY=1
}

function _cudaenv_apply {
    emulate -L zsh
    trap '' INT # Unlike bash, zsh puts the user's trap back by itself.
    eval $1
}

function _cudaenv_can_set {
    local name
    for name; do
        [[ ${(tP)name} == *readonly* ]] || continue
        _cudaenv_fail "$name is read-only" "run: typeset +r $name; cd ."
        return 1
    done
}

function _cudaenv_after_cd {
    _cudaenv_hook ${_CUDAENV_RETRY:+change}
}

function _cudaenv_keep {
    ((${(P)+1} == 0)) || typeset -g _CUDAENV_KEPT_$1=${(P)1}
}

# Unsetting a variable that is tied to an array would untie the two.
function _cudaenv_empty_tied {
    local array
    typeset -g +x $1=_cudaenv_mark
    for array in ${(k)parameters[(R)array*tied*]}; do
        [[ ${(P)array} != _cudaenv_mark ]] || set -A $array
    done
}

function _cudaenv_unset {
    local kept=_CUDAENV_KEPT_$1
    if [[ ${(tP)1} == *tied* ]]; then _cudaenv_empty_tied $1; else unset $1; fi
    [[ ${(P)+kept} == 0 || (${(P)+1} == 1 && -z ${(P)kept}) ]] || typeset -g $1=${(P)kept}
    unset $kept
}

function _cudaenv_say {
    [[ $ZSH_EVAL_CONTEXT == *cmdsubst* ]] || printf %s "$1" >&2
}

function cudaenv {
    local _cudaenv_status=0 _cudaenv_code
    if [[ ${1-} == shell ]]; then
        _cudaenv_code=$(_CUDAENV_EVAL=zsh "$_CUDAENV_BINARY" "$@") || return
        eval "$_cudaenv_code"
    else
        "$_CUDAENV_BINARY" "$@" || _cudaenv_status=$?
    fi
    case ${1-} in
    use | local | shell | default | global | link | add | forget | install | uninstall | sync) _cudaenv_hook change ;;
    esac
    return $_cudaenv_status
}

function {
    emulate -L zsh
    precmd_functions=(${precmd_functions:#_cudaenv_hook} _cudaenv_hook)
    chpwd_functions=(${chpwd_functions:#_cudaenv_after_cd} _cudaenv_after_cd)
}
