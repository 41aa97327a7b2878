_tidemark() {
  local -a candidates
  candidates=(${(f)"$(tidemark --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  candidates=("${(@)candidates/$'\t'/:}")
  if [[ -n $candidates ]]; then
    _describe tidemark candidates
  else
    _files
  fi
}
if (( $+functions[compdef] )); then
  compdef _tidemark tidemark
fi
