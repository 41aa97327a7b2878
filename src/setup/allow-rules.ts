import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fullToolName, lists } from '../claude/permissions.ts';
import { type ClaudeSettings, userSettingsPath } from '../claude/settings.ts';
import { peekJson, readText, sha256, writePrivate } from '../lib/files.ts';
import { editJsonFile, nodeAt, parseJsonObject, prependAt, removeAt } from '../lib/jsonc.ts';
import { stateDir } from '../lib/paths.ts';

/** What `install` added to the settings, so that `uninstall` takes out that and nothing else. */
type Added = { format: 1; rules: string[]; containers: string[][]; file: boolean; insertion?: Insertion };

/** The exact text that went in, and a digest of the file before it. The settings may hold keys, so no copy is kept. */
type Insertion = { text: string; into: string };

const ALLOW = ['permissions', 'allow'];

export function missingAllowRules(tools: string[]): string[] {
  const path = userSettingsPath();
  const settings: ClaudeSettings = parseJsonObject(readText(path) ?? '', path);
  const { permissions = {} } = settings;
  if (permissions?.constructor !== Object || !(permissions.allow === undefined || Array.isArray(permissions.allow))) {
    throw new Error(`${path}: "permissions" must be an object whose "allow" is an array.`);
  }
  return tools.map(fullToolName).filter((rule) => !lists({ path, managed: false, settings }, 'allow', rule));
}

export function addAllowRules(rules: string[]): void {
  const path = userSettingsPath();
  editJsonFile(path, (text) => {
    const containers = [ALLOW, ALLOW.slice(0, 1)].filter((container) => !nodeAt(text, container));
    const file = !lstatSync(path, { throwIfNoEntry: false });
    const added = peekJson<Added>(recordPath()) ?? { format: 1, rules: [], containers, file };
    const edited = rules.reduceRight((edited, rule) => prependAt(edited, ALLOW, rule), text);
    const allRules = [...new Set([...added.rules, ...rules])];
    writePrivate(recordPath(), JSON.stringify({ ...added, rules: allRules, insertion: insertionOf(text, edited) }));
    return edited;
  });
}

/** Says whether `install` had added any. */
export function removeAllowRules(): boolean {
  const [path, added] = [userSettingsPath(), peekJson<Added>(recordPath())];
  if (!added) return false;
  editJsonFile(path, (text) => {
    const { insertion, containers, rules } = added;
    const undone = text.replace(insertion?.text ?? '', '');
    // If the file has changed since, the rules are taken out one by one.
    const restored = sha256(undone) === insertion?.into ? undone : text;
    return containers.reduce(removeIfEmpty, rules.reduce(removeRule, restored));
  });
  if (added.file && /^(\{\})?$/.test(readText(path)?.trim() ?? '')) rmSync(path, { force: true });
  rmSync(recordPath());
  return true;
}

function insertionOf(before: string, after: string): Insertion {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  return { text: after.slice(start, start + after.length - before.length), into: sha256(before) };
}

function removeRule(text: string, rule: string): string {
  const index = nodeAt(text, ALLOW)?.children?.findIndex(({ value }) => value === rule) ?? -1;
  return index < 0 ? text : removeAt(text, [...ALLOW, index]);
}

function removeIfEmpty(text: string, container: string[]): string {
  return nodeAt(text, container)?.children?.length === 0 ? removeAt(text, container) : text;
}

/** One for each of Claude Code's config folders. */
function recordPath(): string {
  return join(stateDir(), 'added-settings', userSettingsPath());
}
