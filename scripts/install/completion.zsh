#compdef gapscope
# Commands, options and causes are read from the program's own help.
if ((CURRENT == 2)); then
  compadd -- $($words[1] --help | sed -n 's/^  \([a-z]*\)   *[a-z].*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $words[2] --help 2>/dev/null | sed -n 's/^  \(-. \[ \)\{0,1\}\(--[a-z-]*\).*/\2/p')
elif [[ $words[2] == explain ]]; then
  compadd -- $($words[1] explain | sed -n 's/^  \([a-z_]*\) .*/\1/p')
else
  _files
fi
