# `command claude` goes round this function.
function claude --description 'Claude Code, supervised by Tidemark when it is interactive'
    if isatty stdin; and isatty stdout; and command -q tidemark
        tidemark run --interactive-only -- $argv
    else
        command claude $argv
    end
end
