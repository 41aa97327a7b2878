#!/usr/bin/env bash
# The tmux plugin: a status segment, a key for `tidemark now` and a key for `tidemark status --watch`.
set -eu

option() {
  local value
  value=$(tmux show-option -gqv "$1")
  printf '%s' "${value:-$2}"
}

tidemark=$(option @tidemark-command tidemark)
now_key=$(option @tidemark-now-key N)
status_key=$(option @tidemark-status-key W)

# With TMUX_PANE, Tidemark tells this server's panes from another's that have the same id.
in_pane() {
  printf 'TMUX_PANE=#{pane_id} %s %s --pane #{pane_id}' "$tidemark" "$1"
}

placeholder='#{tidemark}'
for side in status-left status-right; do
  format=$(tmux show-option -gqv "$side")
  if [[ $format == *"$placeholder"* ]]; then
    tmux set-option -g "$side" "${format%%"$placeholder"*}#($(in_pane segment))${format#*"$placeholder"}"
  fi
done

if [ "$now_key" != none ]; then
  # tmux would expand a hash (octal 043) or a percent sign in the message.
  tmux bind-key -N 'Tidemark: hand off at the next safe moment' "$now_key" \
    run-shell -b "tmux display-message \"\$($(in_pane now) 2>&1 | head -n 1 | tr -d '\\043%')\""
fi
if [ "$status_key" != none ]; then
  tmux bind-key -N 'Tidemark: show every supervised pane' "$status_key" \
    display-popup -E -w 90% -h 50% "$tidemark status --watch"
fi
