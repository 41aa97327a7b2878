// What a ledger should keep, read from the rows by plain rules that share no code with Tidemark.

const NOT_TYPED = /^(<(local-command|bash-std|task-notification|system-reminder)|\[Request interrupted|\[tidemark\])/;

/** The user's prompts and the paths of all edit calls, whether or not the call succeeded. */
export function truthOf(rows) {
  const prompts = [];
  const paths = new Set();
  const queue = [];
  for (const row of rows.filter(({ isSidechain }) => !isSidechain)) {
    const blocks = blocksOf(row.message?.content);
    if (row.type === 'assistant') {
      for (const { name, input } of blocks.filter(({ type }) => type === 'tool_use')) {
        if (/^(Edit|MultiEdit|Write|NotebookEdit)$/.test(name)) paths.add(input.file_path ?? input.notebook_path);
      }
    }
    if (row.type === 'user' && !row.isMeta && !row.isCompactSummary) {
      prompts.push(typed(textOf(blocks)));
      prompts.push(String(row.toolUseResult).match(/^Error: The user doesn't want.*the user said:\n(.+)/s)?.[1]);
      prompts.push(...Object.values(row.toolUseResult?.answers ?? {}));
    }
    if (row.attachment?.type === 'queued_command') prompts.push(typed(textOf(blocksOf(row.attachment.prompt))));
    if (row.operation === 'enqueue') queue.push(row.content);
    else if (row.operation === 'remove' && !row.content) prompts.push(typed(textOf(blocksOf(queue.shift()))));
    else if (row.operation) queue.splice(0, row.operation === 'popAll' ? queue.length : 1);
  }
  return { prompts: prompts.filter(Boolean), paths: [...paths].filter(Boolean) };
}

export function textOf(blocks) {
  return blocks.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('\n');
}

export function blocksOf(content = []) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function typed(text) {
  if (NOT_TYPED.test(text) || text.includes('<command-name>/compact<')) return undefined;
  if (text.startsWith('<command-')) return text.match(/<command-args>(.*)<\/command-args>/s)?.[1];
  return text.replace(/<\/?bash-input>/g, '').trim();
}
