# Tab completion for cudaenv. The binary knows the commands, flags and installed versions.
$global:_CUDAENV_COMPLETER = {
    param($Word, $Command, $Cursor)
    $binary = Get-Variable _CUDAENV_BINARY -ValueOnly -ErrorAction Ignore
    if (-not $binary) { $binary = 'cudaenv' }
    $typed = @($Command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $Cursor } | ForEach-Object { $_.Extent.Text })
    $flag = if ($Word -match '^--[^=]*=') { $Matches[0] } else { '' }
    # Before 7.3 an empty argument is dropped, so a space stands for it.
    foreach ($line in & $binary complete @typed $(if ($Word) { $Word } else { ' ' })) {
        if ($line -eq ':commands') {
            [Management.Automation.CompletionCompleters]::CompleteCommand($Word, '', 'Application')
        }
        $choice, $help = $line -split "`t"
        if ($help -and "$flag$choice".StartsWith($Word)) {
            $text = if ($choice -match '^[\w.,-]+$') { $choice } else {
                "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($choice) + "'"
            }
            [Management.Automation.CompletionResult]::new("$flag$text", $choice, 'ParameterValue', $help)
        }
    }
}
Register-ArgumentCompleter -Native -CommandName cudaenv -ScriptBlock $global:_CUDAENV_COMPLETER
