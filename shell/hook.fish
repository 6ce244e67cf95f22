# The prompt hook for fish 3.1 and later. It mirrors hook.bash, which has the reasons.
# In fish, a command substitution of builtins starts no process.

set -g _CUDAENV_SEEN -
set -g _CUDAENV_PENDING
set -g _CUDAENV_KNOWN

# What bash keeps in _cudaenv_files and _cudaenv_now is in _CUDAENV_TEXTS and _CUDAENV_NOW.
function _cudaenv_hook --argument-names occasion
    set -l pin $PWD/.cudaversion
    test -e $pin; or _cudaenv_find_pin
    set -g _CUDAENV_TEXTS
    _cudaenv_read "$pin"
    _cudaenv_look
    test "$occasion$_CUDAENV_TEXTS$_CUDAENV_NOW$PWD" = "$_CUDAENV_SEEN$_CUDAENV_PWD"; and return
    test "$occasion$_CUDAENV_TEXTS$_CUDAENV_NOW" = "$_CUDAENV_SEEN"; and _cudaenv_stays_alike; and return
    _cudaenv_ask $occasion change
    return 0
end

function _cudaenv_look
end

function _cudaenv_find_pin --no-scope-shadowing
    set pin
    set -l directories /
    for part in (string split -n -- / $PWD)
        set -p directories $directories[1]$part/
    end
    for directory in $directories
        for file in $directory.cudaversion $directory.cuda-version
            test -e $file -o -L $file; and set pin $file; and return
        end
    end
end

function _cudaenv_read
    set -a _CUDAENV_TEXTS "$argv"
    test -f "$argv" -a -s "$argv" -a -r "$argv"; or return
    begin
        read -lz -n 66000 text
        set -a _CUDAENV_TEXTS "$text"
        read -lz -n 66000 text; or return
    end <$argv
    _cudaenv_read_past_nuls <$argv
end

function _cudaenv_read_past_nuls
    set -l budget 66000
    set -l empty
    while read -lz -n $budget chunk
        set -a _CUDAENV_TEXTS "$chunk"
        test -n "$chunk"; and set empty; or set -a empty 1
        set budget (math $budget - 6 - (string length -- "$chunk"))
        test $budget -gt 0; and not set -q empty[3]; or break
    end
end

function _cudaenv_read_clue
    set -l texts $_CUDAENV_TEXTS
    set _CUDAENV_TEXTS
    _cudaenv_read $argv
    set -a _CUDAENV_NOW $_CUDAENV_TEXTS
    set _CUDAENV_TEXTS $texts
end

function _cudaenv_look_at_view
    string match -qr '^(3\.[6-9]|[4-9])' $version; and set -a _CUDAENV_NOW (path mtime $argv[2..-1])
end

function _cudaenv_look_at_link
    set -a _CUDAENV_NOW $argv[1]*
    test -e $argv[1]; and set -a _CUDAENV_NOW (builtin realpath $argv[1])
end

function _cudaenv_passes --argument-names directory other
    while test -n "$directory"; and test (string sub -l (string length -- $directory/) -- $other/) != $directory/
        test -L $directory; and return
        for marker in $_CUDAENV_MARKERS
            test -e $directory/$marker; and return
        end
        set directory (string split -rm1 -- / $directory)[1]
    end
    return 1
end

function _cudaenv_stays_alike
    not _cudaenv_passes $PWD "$_CUDAENV_PWD"; and not _cudaenv_passes "$_CUDAENV_PWD" $PWD; or return
    set -g _CUDAENV_PWD $PWD
end

function _cudaenv_ask --argument-names occasion
    set -g _CUDAENV_SEEN -
    set -q _CUDAENV_PENDING[1]; and _cudaenv_finish
    test $occasion = started; or _cudaenv_run $occasion; or return
    test -z "$_CUDAENV_FAILED"; or set -g _CUDAENV_FAILED "-$_CUDAENV_TEXTS"
    set -g _CUDAENV_LISTS "$PATH:$LD_LIBRARY_PATH"
    set -g _CUDAENV_PWD $PWD
    set -l before "$_CUDAENV_TEXTS"
    test $occasion = started; or _cudaenv_look
    test "-$_CUDAENV_NOW[1]" = '-!' -a -z "$_CUDAENV_FAILED"; or set -g _CUDAENV_SEEN "$before$_CUDAENV_NOW"
end

function _cudaenv_run --argument-names occasion
    set -q _OLD_VIRTUAL_PATH; and set -lx _OLD_VIRTUAL_PATH $_OLD_VIRTUAL_PATH
    set -lx _CUDAENV_PAST $_CUDAENV_PAST
    set -lx _CUDAENV_KNOWN $_CUDAENV_KNOWN
    _cudaenv_has_copy; and set -lx _CUDAENV_RESTORED 1
    set -l errors 2
    test -z "$_CUDAENV_FAILED"; or set errors -
    # Piping the answer into `read` would be faster, but in fish 3.3 and earlier, `read` drops bytes
    # that are not UTF-8.
    if not test -x $_CUDAENV_BINARY
        _cudaenv_fail "$_CUDAENV_BINARY is gone" 'put it back, or open a new terminal'
    else if set -l code ($_CUDAENV_BINARY hook fish $occasion guarded looking 2>&$errors)
        _cudaenv_apply $code
        return 0
    else
        _cudaenv_fail "$_CUDAENV_BINARY failed with status $status" 'each prompt tries again; for the cause, run: cudaenv current'
    end
    return 1
end

function _cudaenv_has_copy
    test -n "$_CUDAENV_PAST" -a "$PATH:$LD_LIBRARY_PATH" != "$_CUDAENV_LISTS"; or return
    for name in (set -gn | string match -rv '^(history$|_CUDAENV)')
        contains $name $_CUDAENV_VARIABLES; and continue
        set -l value (string join -- : $$name | string match -- '/*'); or continue
        contains -- "$value" "$PATH" "$LD_LIBRARY_PATH"; and return
        set -l first (string split -m1 -- : "$value"); or continue
        string replace -q -- "$value" '' "$PATH:$LD_LIBRARY_PATH"
        and string replace -q -- "set,$first[1]" '' "$_CUDAENV_PAST"; and return
    end
    return 1
end

function _cudaenv_fail
    test "$_CUDAENV_FAILED" = "-$_CUDAENV_TEXTS"
    or _cudaenv_say "cudaenv: warning: the toolkit was not switched, because $argv[1]"\n"  $argv[2]"\n
    set -g _CUDAENV_FAILED "-$_CUDAENV_TEXTS"
    set -g _CUDAENV_RETRY 1
end

function _cudaenv_apply
    set -g _CUDAENV_DONE
    set -g _CUDAENV_PENDING $argv
    _cudaenv_finish
end

function _cudaenv_finish
    printf '%s\n' $_CUDAENV_PENDING | source
    set -g _CUDAENV_PENDING
end

function _cudaenv_at_prompt --on-event fish_prompt
    _cudaenv_hook
end

function _cudaenv_after_cd --on-variable PWD
    test -n "$_CUDAENV_RETRY"; and _cudaenv_hook change; or _cudaenv_hook
end

function _cudaenv_keep --argument-names name
    not contains $name $_CUDAENV_DONE; and set -q $name; and set -g _CUDAENV_KEPT_$name $$name
    set -ga _CUDAENV_DONE $name
end

function _cudaenv_unset --argument-names name
    set -l kept _CUDAENV_KEPT_$name
    if not contains $name $_CUDAENV_DONE
        set -eg $name
        set -q $kept; and set -gu $name $$kept
        set -ga _CUDAENV_DONE $name
    end
    set -eg $kept
    # A universal variable belongs to every shell, so it is hidden here and not erased.
    set -qUx $name; and set -gx $name
end

function _cudaenv_say
    status is-command-substitution; or printf %s $argv >&2
end

function cudaenv --description 'Choose a CUDA toolkit'
    set -l result
    if test "$argv[1]" = shell
        _CUDAENV_EVAL=fish $_CUDAENV_BINARY $argv | source
        set result $pipestatus[1]
    else
        $_CUDAENV_BINARY $argv
        set result $status
    end
    contains -- "$argv[1]" use local shell default global link add forget install uninstall sync
    and _cudaenv_hook change
    return $result
end
