# The prompt hook for Nushell 0.108 and later. It mirrors hook.bash, which has the reasons.
# Nushell cannot evaluate code, so an answer is a list of statements as data: see emit/shells/nu.cpp.
# The hook's own variables are fields of one record, which programs do not see.

$env._CUDAENV = {
    _CUDAENV_VARIABLES: [] _CUDAENV_FILES: [] _CUDAENV_CLUES: [] _CUDAENV_PATHS: [] _CUDAENV_MARKERS: []
    _CUDAENV_VIEW_INPUTS: [] _CUDAENV_RUNTIME: '' _CUDAENV_LINK: '' _CUDAENV_PAST: '' _CUDAENV_RETRY: ''
    _CUDAENV_FAILED: '' pins: [] seen: [] pwd: ''
}

def _cudaenv_read [file: string] {
    let file = $file | path expand
    if ($file | path type) != file { return null }
    try { if (ls --directory $file).0.size < 66kb { open --raw $file | into binary } }
}

def _cudaenv_above [directory: string] {
    let parts = $directory | path split
    ($parts | length)..1 | each {|count| $parts | first $count | path join }
}

def _cudaenv_look_at_files [] {
    let pins = _cudaenv_above $env.PWD
        | each {|place| [.cudaversion .cuda-version] | each {|name| $place | path join $name } }
        | flatten | where {|file| $file | path exists --no-symlink } | first 1
    [$pins ($pins ++ $env._CUDAENV._CUDAENV_FILES | each --keep-empty {|file| _cudaenv_read $file })]
}

def _cudaenv_look_at_the_rest [] {
    let own = $env._CUDAENV
    let link = $own._CUDAENV_LINK
    [
        ($own._CUDAENV_VARIABLES | each --keep-empty {|name| $env | get --optional $name })
        ($own._CUDAENV_PATHS | path exists)
        ($own._CUDAENV_CLUES | each --keep-empty {|file| _cudaenv_read $file })
        ($own._CUDAENV_VIEW_INPUTS | each {|each| try { (ls --directory $each).0.modified } })
        ([$own._CUDAENV_RUNTIME $link] | compact --empty | path expand)
        (if $link != '' { try { ls --short-names ($link | path dirname) | get name | where $it starts-with cuda } })
    ]
}

# Whether a link or a marker, such as .venv, is on the way up from the first directory to what both share.
def _cudaenv_passes [directory: string, other: string] {
    if $directory == '' { return false }
    _cudaenv_above $directory | where {|place| not ($'($other)/' starts-with $'($place)/') and $place != '/' } | any {|place|
        ($place | path type) == symlink or ($env._CUDAENV._CUDAENV_MARKERS | any {|name| $place | path join $name | path exists })
    }
}

def --env _cudaenv_fail [cause: string, remedy: string] {
    let pins = $env._CUDAENV.pins | to nuon
    if $env._CUDAENV._CUDAENV_FAILED != $pins {
        print --stderr $"cudaenv: warning: the toolkit was not switched, because ($cause)\n  ($remedy)"
    }
    $env._CUDAENV = $env._CUDAENV | merge {_CUDAENV_FAILED: $pins _CUDAENV_RETRY: '1'}
}

def --env _cudaenv_apply [statements: list] {
    for each in $statements {
        match $each {
            [export $name $value] => { load-env {$name: (if ($name | str upcase) == PATH { $value | split row (char esep) } else { $value })} }
            # A null hides it from programs. hide-env would bring back its value from before this command line.
            [_cudaenv_unset $name] => { load-env {$name: null} }
            [private $name $value] => { $env._CUDAENV = $env._CUDAENV | upsert $name $value }
            [print $text] => { print $text }
            [_cudaenv_say $text] => { print --stderr --no-newline $text }
            [_cudaenv_fail $cause $remedy] => { _cudaenv_fail $cause $remedy }
        }
    }
}

def --env _cudaenv_hook [occasion: string = ''] {
    let pins = _cudaenv_look_at_files
    let own = $env._CUDAENV
    $env._CUDAENV = $own | merge {pins: $pins pwd: $env.PWD}
    if ($occasion == '' and [$pins (_cudaenv_look_at_the_rest)] == $own.seen and
        not ((_cudaenv_passes $env.PWD $own.pwd) or (_cudaenv_passes $own.pwd $env.PWD))) { return }

    $env._CUDAENV.seen = []
    if not ($_CUDAENV_BINARY | path exists) {
        _cudaenv_fail $'($_CUDAENV_BINARY) is gone' 'put it back, or open a new terminal'
        return
    }
    # An overlay that is used again, as a venv's is, brings back the PATH that it had when it was hidden.
    let restored = if (overlay list | where active | length) > 1 { {_CUDAENV_RESTORED: '1'} } else { {} }
    let run = with-env {_CUDAENV_PAST: $own._CUDAENV_PAST ...$restored} { ^$_CUDAENV_BINARY hook nu $occasion guarded | complete }
    if $own._CUDAENV_FAILED == '' { print --stderr --no-newline $run.stderr }
    if $run.exit_code != 0 {
        _cudaenv_fail $'($_CUDAENV_BINARY) failed with status ($run.exit_code)' 'each prompt tries again; for the cause, run: cudaenv current'
        return
    }
    _cudaenv_apply ($run.stdout | from nuon)
    # The files count as they were before the run, so that an edit during it is not missed. They are read again only
    # if the answer names other files, as the first one does.
    let pins = if $env._CUDAENV._CUDAENV_FILES == $own._CUDAENV_FILES { $pins } else { _cudaenv_look_at_files }
    if $env._CUDAENV._CUDAENV_FAILED != '' { $env._CUDAENV._CUDAENV_FAILED = $pins | to nuon }
    $env._CUDAENV.seen = [$pins (_cudaenv_look_at_the_rest)]
}

# Nushell's own event for a change of directory waits for the prompt, which is too late for "cd project; make".
def --env _cudaenv_cd [directory?: directory, --physical (-P)] {
    cd --physical=$physical ($directory | default ~)
    _cudaenv_hook (if $env._CUDAENV._CUDAENV_RETRY == '' { '' } else { 'change' })
}
alias cd = _cudaenv_cd

def --env _cudaenv_change [command: string, words: list] {
    if ('--help' in $words or '-h' in $words or '--json' in $words) {
        ^$_CUDAENV_BINARY $command ...$words # Only the last command of a function can feed a pipeline.
    } else if $command == shell {
        _cudaenv_apply (with-env {_CUDAENV_EVAL: nu} { ^$_CUDAENV_BINARY shell ...$words | collect } | from nuon)
        _cudaenv_hook change
    } else {
        ^$_CUDAENV_BINARY $command ...$words
        _cudaenv_hook change
    }
}

# Nushell does not expand globs for a function, so only the commands that change the selection are functions.
# Without the type "string", 9.10 would arrive as the number 9.1.
@complete _cudaenv_complete
def --env --wrapped 'cudaenv use' [...words: string] { _cudaenv_change use $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv local' [...words: string] { _cudaenv_change local $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv default' [...words: string] { _cudaenv_change default $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv global' [...words: string] { _cudaenv_change global $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv link' [...words: string] { _cudaenv_change link $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv add' [...words: string] { _cudaenv_change add $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv forget' [...words: string] { _cudaenv_change forget $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv install' [...words: string] { _cudaenv_change install $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv uninstall' [...words: string] { _cudaenv_change uninstall $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv sync' [...words: string] { _cudaenv_change sync $words }
@complete _cudaenv_complete
def --env --wrapped 'cudaenv shell' [...words: string] { _cudaenv_change shell $words }
alias cudaenv = ^$_CUDAENV_BINARY

$env.config.hooks.pre_prompt = $env.config.hooks.pre_prompt | append {|| _cudaenv_hook }
_cudaenv_hook start
