#compdef presil
# presil names the candidates; where it has none, file names are offered.
local -a candidates
compset -P '-*='
candidates=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT-1]}" ${IPREFIX%=} "$PREFIX" 2>/dev/null)"})
if (( $#candidates )); then compadd -a candidates; else _files; fi
