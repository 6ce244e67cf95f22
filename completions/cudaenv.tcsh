# Tab completion for cudaenv. The binary knows the commands, flags and installed versions, but it
# cannot hand over to tcsh's own completion of paths, which is better, so the usual places for those are named here.
alias _cudaenv_choices 'cudaenv complete --line';
complete cudaenv 'C@[/.~]*@f@' 'n/--/c/' 'n/{add,modulefiles,--prefix,--python}/d/' 'c/--*=/`_cudaenv_choices`/'
    'p/*/`_cudaenv_choices`/';
