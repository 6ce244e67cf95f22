# The prompt hook for tcsh. eval joins these lines, so a semicolon ends each statement. An alias that
# follows "if", or that was defined on the same line, is expanded only by another eval.
# A loop cannot stand on one line, so each answer spells out what to watch, in _CUDAENV_LOOK.

set _CUDAENV_OCCASION = start _CUDAENV_PAST = '' _CUDAENV_FAILED = '' _CUDAENV_LOOK = '';

# An alias of more than one command would break "pip install . |& cudaenv explain".
alias cudaenv '$_CUDAENV_BINARY:q';

alias _cudaenv_keep ':';
alias _cudaenv_unset 'unsetenv';
# tcsh cannot write to its own standard error.
alias _cudaenv_say '/bin/sh -c '\''printf %b "$0" >&2'\''';
alias _cudaenv_fail 'set _CUDAENV_TROUBLE = ( \!* )';
alias _cudaenv_warn '/bin/sh -c '\''printf "cudaenv: warning: the toolkit was not switched, because %s\n  %s\n" "$0" "$1" >&2'\''';

# This runs in a subshell, so what it exports does not last. After a failure it hides the binary's errors, so that
# they do not repeat at each prompt.
alias _cudaenv_run 'setenv _CUDAENV_PAST $_CUDAENV_PAST:q;
    if ( $?_OLD_VIRTUAL_PATH ) eval '\''setenv _OLD_VIRTUAL_PATH $_OLD_VIRTUAL_PATH:q'\'';
    if ( $%_CUDAENV_FAILED )
        exec /bin/sh -c '\''exec "$0" hook tcsh $1 guarded 2>/dev/null'\'' $_CUDAENV_BINARY:q $_CUDAENV_OCCASION;
    exec $_CUDAENV_BINARY:q hook tcsh $_CUDAENV_OCCASION guarded';

alias _cudaenv_look 'set _CUDAENV_NOW = $cwd:q; eval $_CUDAENV_LOOK:q';
alias _cudaenv_apply 'set _CUDAENV_TROUBLE = (); eval $_CUDAENV_CODE:q';
alias _cudaenv_settle 'set _CUDAENV_OCCASION = change; eval _cudaenv_look; if ( $_CUDAENV_NOW:q \!~ *:stale ) set _CUDAENV_SEEN = $_CUDAENV_NOW:q';
alias _cudaenv_give_up 'if ( x$_CUDAENV_FAILED:q \!= x$cwd:q ) eval '\''_cudaenv_warn $_CUDAENV_TROUBLE:q'\'';
    set _CUDAENV_FAILED = $cwd:q';
alias _cudaenv_ask 'set _CUDAENV_SEEN = -;
    set _CUDAENV_CODE = "`_cudaenv_run`"; set _CUDAENV_STATUS = $status;
    set _CUDAENV_TROUBLE = ( $_CUDAENV_BINARY:q" failed with status $_CUDAENV_STATUS"
        "each prompt tries again; for the cause, run: cudaenv current" );
    if ( \! -x $_CUDAENV_BINARY:q )
        set _CUDAENV_TROUBLE = ( $_CUDAENV_BINARY:q" is gone" "put it back, or open a new terminal" );
    if ( $_CUDAENV_STATUS == 0 ) eval _cudaenv_apply;
    if ( $#_CUDAENV_TROUBLE ) eval _cudaenv_give_up;
    if ( $#_CUDAENV_TROUBLE == 0 ) eval _cudaenv_settle';
alias _cudaenv_hook 'eval _cudaenv_look; if ( x$_CUDAENV_NOW:q \!= x$_CUDAENV_SEEN:q ) eval _cudaenv_ask';

# tcsh has only one alias for each event, so the user's precmd and cwdcmd are renamed, and called first.
if ( "`alias precmd`" !~ *_cudaenv_hook* ) eval 'alias _cudaenv_own_precmd "`alias precmd`"; alias precmd "_cudaenv_own_precmd; _cudaenv_hook"';
if ( "`alias cwdcmd`" !~ *_cudaenv_hook* ) eval 'alias _cudaenv_own_cwdcmd "`alias cwdcmd`"; alias cwdcmd "_cudaenv_own_cwdcmd; _cudaenv_hook"';
# Inside foreach and while, tcsh does not run cwdcmd.
if ( "`alias cd`" == "" ) alias cd 'cd \!* && eval _cudaenv_hook';
if ( "`alias pushd`" == "" ) alias pushd 'pushd \!* && eval _cudaenv_hook';
if ( "`alias popd`" == "" ) alias popd 'popd \!* && eval _cudaenv_hook';
eval _cudaenv_ask;
