const TOOLS = ['checkpoint', 'ready', 'context', 'recall', 'load', 'backlog', 'finish'];

/** By name and never by wildcard, so that a tool added later is not approved in advance. */
export const TOOL_RULES: string[] = TOOLS.map((tool) => `mcp__plugin_tidemark_tidemark__${tool}`);

export const TOOL_NAMES: string = TOOLS.join(', ');
