# shellcheck shell=bash
# For bash and zsh: an interactive `claude` is supervised, and any other use of it is left alone.
# `command claude` goes round this function.

# The keyword keeps an alias named claude from being expanded here.
function claude {
  if [ -t 0 ] && [ -t 1 ] && command -v tidemark >/dev/null; then
    tidemark run --interactive-only -- "$@"
  else
    command claude "$@"
  fi
}
