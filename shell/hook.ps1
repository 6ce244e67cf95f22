# The prompt hook for PowerShell, in the syntax of 5.1. It mirrors hook.bash, which has the reasons.
$global:_CUDAENV_FILES = $global:_CUDAENV_CLUES = $global:_CUDAENV_PATHS = $global:_CUDAENV_VIEW_INPUTS = $global:_CUDAENV_MARKERS = @()
$global:_CUDAENV_VARIABLES = @('PATH')
$global:_CUDAENV_LINK = $global:_CUDAENV_RETRY = $global:_CUDAENV_SEEN = $global:_CUDAENV_PINS = ''
$global:_CUDAENV_PENDING = $global:_CUDAENV_FAILED = $global:_CUDAENV_RUNTIME = ''
$global:_CUDAENV_PAST = $global:_CUDAENV_LISTS = $global:_CUDAENV_PWD = ''
$global:_CUDAENV_HAS_LINKS = [bool][IO.FileInfo].GetProperty('LinkTarget') # From 7.2 on.

function global:_cudaenv_read([IO.FileInfo]$File) {
    try {
        if ($File.Exists -and $File.Attributes -band [IO.FileAttributes]::ReparsePoint -and
            $global:_CUDAENV_HAS_LINKS -and $File.LinkTarget) {
            $File = $File.ResolveLinkTarget($true)
        }
        if ($File.Exists -and $File.Length -gt 0 -and $File.Length -lt 66000) {
            [Convert]::ToBase64String([IO.File]::ReadAllBytes($File.FullName))
        }
    } catch {
        $global:Error.RemoveAt(0)
    }
    '/'
}

# The nearest directory that still exists, even while the location is in the registry.
function global:_cudaenv_directory {
    $directory = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    while ($directory -and -not [IO.Directory]::Exists($directory)) {
        $directory = [IO.Path]::GetDirectoryName($directory)
    }
    $directory
}

function global:_cudaenv_look_at_files {
    :search for ($place = _cudaenv_directory; $place; $place = [IO.Path]::GetDirectoryName($place)) {
        foreach ($name in '.cudaversion', '.cuda-version') {
            $file = [IO.Path]::Combine($place, $name)
            if ([IO.File]::Exists($file) -or [IO.Directory]::Exists($file)) {
                $file
                _cudaenv_read $file
                break search
            }
        }
    }
    foreach ($file in $global:_CUDAENV_FILES) {
        if ($file) { _cudaenv_read $file }
    }
}

function global:_cudaenv_look_at_the_rest {
    foreach ($each in $global:_CUDAENV_VARIABLES) {
        "$each=$([Environment]::GetEnvironmentVariable($each))"
    }
    $here = "$(_cudaenv_directory)"
    foreach ($each in $global:_CUDAENV_PATHS) {
        $each = [IO.Path]::Combine($here, $each)
        [IO.File]::Exists($each) -or [IO.Directory]::Exists($each)
    }
    foreach ($each in $global:_CUDAENV_CLUES) { _cudaenv_read ([IO.Path]::Combine($here, $each)) }
    foreach ($each in $global:_CUDAENV_VIEW_INPUTS) {
        [IO.Directory]::GetLastWriteTimeUtc($each).Ticks
    }
    if ($global:_CUDAENV_HAS_LINKS -and [IO.File]::Exists($global:_CUDAENV_RUNTIME)) {
        "$([IO.File]::ResolveLinkTarget($global:_CUDAENV_RUNTIME, $true))"
    }
    $link = $global:_CUDAENV_LINK
    if ($link -and [IO.Directory]::Exists([IO.Path]::GetDirectoryName($link))) {
        [IO.Directory]::GetFileSystemEntries([IO.Path]::GetDirectoryName($link), 'cuda-*')
        if ($global:_CUDAENV_HAS_LINKS -and [IO.Directory]::Exists($link)) {
            "$([IO.Directory]::ResolveLinkTarget($link, $true))"
        }
    }
}

# Whether a link or a marker, such as .venv, is on the way up from the first directory to what both share.
function global:_cudaenv_passes([string]$Place, [string]$Other) {
    $slash = [IO.Path]::DirectorySeparatorChar
    for (; $Place -and -not "$Other$slash".StartsWith("$Place$slash"); $Place = [IO.Path]::GetDirectoryName($Place)) {
        if ([IO.DirectoryInfo]::new($Place).Attributes -band [IO.FileAttributes]::ReparsePoint) { return $true }
        foreach ($marker in $global:_CUDAENV_MARKERS) {
            if ([IO.File]::Exists("$Place/$marker") -or [IO.Directory]::Exists("$Place/$marker")) { return $true }
        }
    }
    $false
}

# Whether another variable holds PATH or LD_LIBRARY_PATH, so that the list may have been restored from it.
function global:_cudaenv_has_copy {
    $lists = "${env:PATH}:$env:LD_LIBRARY_PATH"
    if (-not $global:_CUDAENV_PAST -or $lists -ceq $global:_CUDAENV_LISTS) { return $false }
    foreach ($each in Get-Variable -Scope Global -Exclude _CUDAENV*) {
        $value = $each.Value
        if ($value -isnot [string] -or -not $value) { continue }
        if ($value -ceq $env:PATH -or $value -ceq $env:LD_LIBRARY_PATH) { return $true }
        $entries = $value.Split([IO.Path]::PathSeparator)
        if ($entries.Count -gt 1 -and $entries[0] -and $lists.Contains($value) -and
            $global:_CUDAENV_PAST.Contains("set,$($entries[0])")) { return $true }
    }
    $false
}

# Starts the binary through .NET, because running it as a command would change $LASTEXITCODE.
function global:_cudaenv_run($Occasion) {
    $binary = $global:_CUDAENV_BINARY
    if (-not [IO.File]::Exists($binary)) {
        _cudaenv_fail "$binary is gone" 'put it back, or open a new terminal'
        return $false
    }
    $start = [Diagnostics.ProcessStartInfo]::new($binary, "hook pwsh $Occasion guarded")
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $true
    $start.RedirectStandardError = [bool]$global:_CUDAENV_FAILED
    $start.WorkingDirectory = $start.Environment['PWD'] = _cudaenv_directory
    $start.Environment['_CUDAENV_PAST'] = $global:_CUDAENV_PAST
    if (_cudaenv_has_copy) { $start.Environment['_CUDAENV_RESTORED'] = '1' }
    $status = 126
    try {
        $process = [Diagnostics.Process]::Start($start)
        $code = $process.StandardOutput.ReadToEnd()
        $process.WaitForExit()
        $status = $process.ExitCode
        $process.Dispose()
    } catch {
        $global:Error.RemoveAt(0)
    }
    if ($status -eq 0) {
        _cudaenv_apply $code
    } else {
        _cudaenv_fail "$binary failed with status $status" 'each prompt tries again; for the cause, run: cudaenv current'
    }
    $status -eq 0
}

function global:_cudaenv_fail($Cause, $Remedy) {
    if ($global:_CUDAENV_FAILED -cne "-$global:_CUDAENV_PINS") {
        _cudaenv_say "cudaenv: warning: the toolkit was not switched, because $Cause`n  $Remedy`n"
    }
    $global:_CUDAENV_FAILED = "-$global:_CUDAENV_PINS"
    $global:_CUDAENV_RETRY = '1'
}

function global:_cudaenv_apply($Code) {
    $global:_CUDAENV_PENDING = $Code
    & ([scriptblock]::Create($Code))
    $global:_CUDAENV_PENDING = ''
}

function global:_cudaenv_hook([string]$Occasion) {
    $files = $global:_CUDAENV_PINS = (_cudaenv_look_at_files) -join '|'
    $before = $global:_CUDAENV_PWD
    $here = $global:_CUDAENV_PWD = _cudaenv_directory
    if ($Occasion -or $files + ((_cudaenv_look_at_the_rest) -join '|') -cne $global:_CUDAENV_SEEN -or
        ($here -cne $before -and ((_cudaenv_passes $here $before) -or (_cudaenv_passes $before $here)))) {
        $global:_CUDAENV_SEEN = '-'
        if ($global:_CUDAENV_PENDING) { _cudaenv_apply $global:_CUDAENV_PENDING }
        if ($Occasion -eq 'started' -or (_cudaenv_run $(if ($Occasion) { $Occasion } else { 'change' }))) {
            if ($global:_CUDAENV_FAILED) { $global:_CUDAENV_FAILED = "-$files" }
            $global:_CUDAENV_LISTS = "${env:PATH}:$env:LD_LIBRARY_PATH"
            $global:_CUDAENV_SEEN = $files + ((_cudaenv_look_at_the_rest) -join '|')
        }
    }
}

# Answers call this to save a shell variable that an export would overwrite. In PowerShell none can.
function global:_cudaenv_keep {}

function global:_cudaenv_unset($Name) {
    Remove-Item -LiteralPath "Env:$Name" -WhatIf:$false -Confirm:$false -ErrorAction Ignore
}

function global:_cudaenv_say($Message) {
    [Console]::Error.Write($Message)
}

# This is an advanced function, since no other kind can make $? false. PowerShell then takes flags such as -v and -o
# for itself, so the command for exec has to follow --.
function global:cudaenv {
    [CmdletBinding(PositionalBinding = $false)]
    param(
        [Parameter(ValueFromRemainingArguments = $true)][object[]]$_Words = @(),
        [Parameter(ValueFromPipeline = $true)]$_Line
    )
    $command = if ($_Words.Count) { "$($_Words[0])" } else { '' }
    $PSNativeCommandUseErrorActionPreference = $false
    # To a function, arch=compute_80,code=sm_80 is an array. A program would get it as it was typed.
    for ($at = 0; $at -lt $_Words.Count; $at++) {
        if ($_Words[$at] -is [array] -and $MyInvocation.Line.Contains($_Words[$at] -join ',')) {
            $_Words[$at] = $_Words[$at] -join ','
        }
    }
    if ($PSBoundParameters.ContainsKey('Verbose') -or $PSBoundParameters.ContainsKey('Debug')) {
        _cudaenv_say "cudaenv: error: PowerShell takes -v and -d for its own`n  put -- before the command`n"
        $global:LASTEXITCODE = 2
    } elseif ($command -eq 'shell') {
        $env:_CUDAENV_EVAL = 'pwsh'
        try { $code = & $global:_CUDAENV_BINARY @_Words } finally { $env:_CUDAENV_EVAL = $null }
        if ($global:LASTEXITCODE -eq 0) { & ([scriptblock]::Create($code -join "`n")) }
    } elseif ($MyInvocation.ExpectingInput) {
        $input | & $global:_CUDAENV_BINARY @_Words
    } else {
        & $global:_CUDAENV_BINARY @_Words
    }
    if ($command -in 'use', 'local', 'shell', 'default', 'global', 'link', 'add', 'forget', 'install', 'uninstall', 'sync') {
        _cudaenv_hook change
    }
    if ($global:LASTEXITCODE -ne 0) {
        $ErrorActionPreference = 'SilentlyContinue'
        $PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new(
            [Exception]::new("cudaenv ended with status $global:LASTEXITCODE"), 'cudaenv', 'NotSpecified', $null))
    }
}

if (-not (Test-Path Variable:global:_CUDAENV_PROMPT)) {
    $global:_CUDAENV_PROMPT = $function:prompt
    function global:prompt {
        $succeeded = $?
        _cudaenv_hook
        if (-not $succeeded) { Write-Error '' -ErrorAction Ignore } # Gives $? its value back.
        & $global:_CUDAENV_PROMPT
    }
    if ($PSVersionTable.PSVersion.Major -ge 7) {
        $ExecutionContext.InvokeCommand.LocationChangedAction = [Delegate]::Combine(
            $ExecutionContext.InvokeCommand.LocationChangedAction,
            {
                _cudaenv_hook $(if ($global:_CUDAENV_RETRY) { 'change' })
            } -as 'EventHandler[Management.Automation.LocationChangedEventArgs]')
    }
}
