import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { styleText } from 'node:util';
import { Argument, type Command, Option } from 'commander';
import { userSettingsPath } from '../../claude/settings.ts';
import { type Explained, explainConfig } from '../../lib/config.ts';
import { checkKey, configJsonSchema, SETTINGS, saveConfigValue } from '../../lib/config-schema.ts';
import { print, printJson, warn } from '../../lib/output.ts';
import { packageRoot, stateDir, userConfigPath } from '../../lib/paths.ts';
import { padColumns, printable } from '../../lib/text.ts';
import { newCommand } from '../../session/command.ts';
import { addAllowRules, missingAllowRules, removeAllowRules } from '../../setup/allow-rules.ts';
import { type Check, diagnose } from '../../setup/diagnose.ts';
import { installPath, installPlugin, uninstallPlugin } from '../../setup/install.ts';
import { rehearseHandoff } from '../../setup/rehearsal/demo.ts';
import { liveAudience } from '../../setup/rehearsal/demo-live.ts';
import { rehearseRoutes } from '../../setup/rehearsal/routes.ts';
import { claudeBinary, findClaude, findTmux } from '../../setup/requirements.ts';
import { loadToolNames } from '../tools.ts';
import { printStatusLine } from './status-line.ts';

const demoCommand: Command = newCommand('demo', 'Watch a handoff, with a scripted model', {
  'tidemark demo': 'Watch it live; q leaves',
  'tidemark demo --print': 'Read it afterwards',
})
  .description('Show a whole handoff in your Claude Code, in a throwaway home. It needs no account and no network.')
  .option('--print', 'print each step and the final screen, as happens without a terminal')
  .action(async (options: { print?: boolean }) => {
    const [claude, tmux] = await Promise.all([findClaude(), findTmux()]);
    const problem = claude.problem ?? tmux.problem;
    if (problem) throw new Error(problem);

    print(
      `Claude Code${claude.version ? ` ${claude.version}` : ''}, tmux and Tidemark are real. The model is scripted.\n`,
    );
    const live = !options.print && process.stdin.isTTY && process.stdout.isTTY;
    let steps = 0;
    const audience = live
      ? liveAudience()
      : { size: { columns: 100, rows: 90 }, step: (caption: string): void => print(`${++steps}. ${caption}`) };
    const { screen, log } = await rehearseHandoff(claudeBinary(), audience);
    print(`\nThe final screen:\n\n${screen}\n\n$ tidemark log\n${log}\n`);
    print('The handoff happened: one compaction, and every line of the ledger reached the fresh context.');
    print('To supervise your own work: tidemark run');
  });

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export const doctorCommand: Command = newCommand('doctor', 'Check everything that a handoff depends on', {
  'claude update && tidemark doctor --live': 'Check a new release of Claude Code',
})
  .option('--live', 'also rehearse a handoff on each route, with a scripted model and at no token cost')
  .option('--json', 'print an array of {topic, status, text}')
  .action(async ({ live, json }: { live?: boolean; json?: boolean }) => {
    const checks = await diagnose(process.cwd());
    if (!json) checks.forEach(printCheck);
    for await (const rehearsal of live ? rehearse() : []) {
      checks.push(rehearsal);
      if (!json) printCheck(rehearsal);
    }
    if (json) printJson(checks);
    if (checks.some(({ status }) => status === 'fail')) process.exitCode = 1;
  });

function printCheck({ topic, status, text }: Check): void {
  print(`${styleText(COLOURS[status], status.padEnd(4))}  ${topic.padEnd(11)}  ${printable(text)}`);
}

async function* rehearse(): AsyncGenerator<Check> {
  const [claude, tmux] = await Promise.all([findClaude(), findTmux()]);
  const lacking = claude.problem ? 'Claude Code' : tmux.problem && 'tmux';
  if (lacking) yield { topic: 'Rehearsal', status: 'fail', text: `It needs ${lacking}.` };
  else yield* rehearseRoutes(claudeBinary(), claude.version);
}

type ConfigOptions = { json?: boolean; schema?: boolean; unset?: boolean };

const configCommand: Command = newCommand('config', 'Show each setting and where it came from, or change one', {
  'tidemark config at 250k': 'Hand off near 250k tokens',
  'tidemark config notify \'["notify-send", "Tidemark"]\'': 'Be told of a stall',
})
  .argument('[key]', 'show only this setting')
  .argument('[value]', 'save this in your config: plain text, or JSON')
  .option('--unset', 'remove the key from your config')
  .option('--json', 'print JSON')
  .addOption(new Option('--schema', 'print the JSON Schema of a config file').conflicts('unset'))
  .action((key: string | undefined, value: string | undefined, { json, schema, unset }: ConfigOptions) => {
    if (schema) return printJson(configJsonSchema());
    if (unset && (!key || value)) configCommand.error('error: --unset takes a key and no value.');
    if (key) checkKey(key);
    if (key && (unset || value !== undefined)) saveConfigValue(key, value && fromCommandLine(value));

    const explained = explainConfig(process.cwd());
    const settings = (key ? [key] : Object.keys(SETTINGS)).map((name) => settingOf(name, explained));
    const problems = explained.problems.map(({ message }) => message);
    if (json) printJson({ file: userConfigPath(), settings, problems });
    else print(printable(table(settings) + (key ? '' : `\n\nYour config: ${userConfigPath()}`)));
    problems.forEach(warn);
    if (problems.length > 0) process.exitCode = 1;
  });

type Setting = { key: string; value: unknown; source: string | null };

/** The value is in the form that a config file takes. */
function settingOf(key: string, { config, sources }: Explained): Setting {
  const at = config.at && ('share' in config.at ? `${Number((config.at.share * 100).toFixed(6))}%` : config.at.tokens);
  return { key, value: ({ ...config, at } as Record<string, unknown>)[key] ?? null, source: sources[key] ?? null };
}

function table(settings: Setting[]): string {
  const row = ({ key, value, source }: Setting): string[] => {
    const origin = key === 'mode' && source === 'default' ? 'default; auto under `tidemark run`' : source;
    return [key, (typeof value === 'string' ? value : JSON.stringify(value ?? undefined)) ?? '-', origin ?? 'not set'];
  };
  return padColumns(settings.map(row)).join('\n');
}

function fromCommandLine(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const RESULTS = { installed: 'Installed as', updated: 'Updated', unchanged: 'Up to date:' };

const installCommand: Command = newCommand('install', 'Load Tidemark in every Claude Code conversation', {
  'tidemark install && tidemark config mode auto': 'Whole handoffs for every interactive claude',
})
  .description('Load Tidemark in every Claude Code conversation. It nudges, and hands off only if your config says so.')
  .option('--allow-tools', "add the allow rules for Tidemark's tools without asking")
  .option('--no-allow-tools', 'do not add them, and do not ask')
  .action(async ({ allowTools }: { allowTools?: boolean }) => {
    const { problem } = await findClaude();
    if (problem) throw new Error(problem);
    const rules = missingAllowRules(await loadToolNames());
    print(`${RESULTS[installPlugin()]} ${installPath()}. New conversations load it.`);
    if (rules.length === 0) return;

    print(`\nThe agent needs these rules under permissions.allow in ${userSettingsPath()}`);
    print(`to write ledgers without a permission dialog:\n\n${rules.map((rule) => `  ${rule}`).join('\n')}\n`);
    if (allowTools ?? (await agrees('Add them? [y/N] '))) {
      addAllowRules(rules);
      print('Added. `tidemark uninstall` takes them out again.');
    } else {
      print(
        'Not added, so the agent writes no ledgers and only the record is restored. To add them: tidemark install --allow-tools',
      );
    }
  });

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string>((done) => terminal.on('close', () => done('')).question(question, done));
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

const uninstallCommand: Command = newCommand('uninstall', 'Undo install', {
  'tidemark uninstall && npm uninstall --global tidemark': 'Remove the plugin, then the command',
}).action(() => {
  if (uninstallPlugin()) print(`Removed ${installPath()}. Restart any conversation that had loaded it.`);
  else print('Tidemark is not installed in Claude Code.');
  if (removeAllowRules()) print(`Removed the allow rules that it had added to ${userSettingsPath()}.`);
  print(`Ledgers and the flight log stay in ${stateDir()}.`);
});

const statuslineCommand: Command = newCommand('statusline', "Print Tidemark's part of Claude Code's status line", {
  '"statusLine": { "type": "command", "command": "tidemark statusline", "refreshInterval": 2 }':
    'In ~/.claude/settings.json',
  "tidemark statusline --wrap '~/.claude/statusline.sh'": 'Keep the status line that you have',
})
  .description('Print the reading, the threshold and the running step, as the "statusLine" command of Claude Code.')
  .option('--wrap <command>', 'a shell command for your existing status line, which is printed first')
  .action(({ wrap }: { wrap?: string }) => printStatusLine(wrap));

export const setupCommands: Command[] = [
  demoCommand,
  configCommand,
  installCommand,
  uninstallCommand,
  statuslineCommand,
];

export const shellCommand: Command = newCommand('shell', 'Print the integration for bash, zsh, fish or tmux', {
  'eval "$(tidemark shell bash)"': 'In ~/.bashrc, or with zsh in ~/.zshrc',
  'tidemark shell fish | source': 'In ~/.config/fish/config.fish',
  "run-shell 'tidemark shell tmux | bash'": 'In ~/.tmux.conf',
})
  .description('Print a `claude` function that supervises conversations, and completions; or the tmux plugin.')
  .addArgument(new Argument('<program>').choices(['bash', 'zsh', 'fish', 'tmux']))
  .option('--completions', 'only the completions, without the function')
  .action((program: string, { completions }: { completions?: boolean }) => {
    const wrapper = program === 'fish' ? 'claude.fish' : 'claude.sh';
    const files =
      program === 'tmux' ? ['tidemark.tmux'] : [`completions.${program}`, ...(completions ? [] : [wrapper])];
    for (const file of files) process.stdout.write(readFileSync(join(packageRoot, 'shell', file)));
  });
