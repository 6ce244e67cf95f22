# Tab completion for cudaenv. The binary knows the commands, flags and installed versions.

def _cudaenv_paths [word: string] {
    let folder = $word | str replace --regex '[^/]*$' ''
    try { ls --short-names --all ($'($folder).' | path expand) } catch { [] } | each {|each|
        {value: ($folder + $each.name + (if ($folder + $each.name | path expand | path type) == dir { '/' } else { '' }))}
    }
}

def _cudaenv_complete [words: list<string>] {
    let words = ($words.0 | split row ' ') ++ ($words | skip 1) # A function's name has two words.
    let word = $words | last
    let flag = $word | parse --regex '^(?<flag>--[^=]*=)' | get --optional 0.flag | default ''
    let lines = ^$_CUDAENV_BINARY complete ...($words | skip 1) | complete | get stdout | lines
    let choices = $lines | each {|line|
        if $line == ':commands' {
            which --all | where type == external | each {|each| {value: $each.command} }
        } else if $line starts-with ':' {
            _cudaenv_paths ($word | str replace $flag '') | where {|each| $line == ':files' or $each.value ends-with / }
        } else {
            $line | parse "{value}\t{description}"
        }
    } | flatten | where {|each| $'($flag)($each.value)' starts-with $word }
    $choices | update value {|each| $flag + (if $each.value =~ '^[\w.,+~/-]+$' { $each.value } else { $each.value | to nuon }) }
}

# There is one completer for all programs, so the user's own is kept for the others.
$env.config.completions.external.completer = do {
    let own = $env.config.completions.external.completer
    {|words|
        if $words.0 in [cudaenv '$_CUDAENV_BINARY' '^$_CUDAENV_BINARY'] {
            _cudaenv_complete $words
        } else if $own != null {
            do $own $words
        }
    }
}
