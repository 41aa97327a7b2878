// Claude Code puts these back after a summary, but not after a compaction that a mod answers.
import { parseStanding, renderStanding, STANDING_INTRO, type Standing } from '../../core/texts/instant.ts';
import { readText } from '../../lib/files.ts';
import { clip } from '../../lib/text.ts';
import { isAtLeast } from '../../lib/versions.ts';
import { BOUNDARY_NEEDLE, blocksOf, findBackward, isBoundary, type Row, textOf } from './rows.ts';

/** About what Claude Code allows skills: 5,000 tokens each, and 25,000 together. */
const MAX_ITEM_LENGTH = 20_000;
const MAX_TOTAL_LENGTH = 100_000;
const KINDS: Standing['kind'][] = ['goal', 'plan', 'instructions', 'skill'];

const NEEDLES = [
  BOUNDARY_NEEDLE,
  STANDING_INTRO,
  '"isMeta":true',
  '"commandName"',
  '<command-name>',
  '"invoked_skills"',
  '"planFilePath"',
  '"goal_status"',
  '"nested_memory"',
];

const SURROUNDINGS = [
  '"environment"',
  '"model"',
  '"deferred_tools_delta"',
  '"agent_listing_delta"',
  '"mcp_instructions_delta"',
  '"skill_listing"',
];
/** The oldest release seen to send them all with the next prompt. 2.1.287 does not. */
const RESENDS_WITH_PROMPT = '2.1.358';
const REMINDER_TAG = /^<system-reminder>\n|\n<\/system-reminder>$/g;

/** The texts that the first request after such a compaction would lack. */
export function readInForce(transcript: string, midTurn: boolean): string[] {
  const standing = readStanding(transcript);
  return [...readSurroundings(transcript, midTurn), ...(standing.length > 0 ? [renderStanding(standing)] : [])];
}

/** The goal, the plan, folders' instructions and invoked skills since the last compaction, or put back by it. */
function readStanding(transcript: string): Standing[] {
  const newest = new Map<string, Standing>();
  const bodies = new Map<unknown, string>();
  findBackward(transcript, { needles: NEEDLES }, (row) => {
    for (const item of row.type === 'user' ? skillIn(row, bodies) : itemsIn(row)) {
      const key = item.kind === 'goal' || item.kind === 'plan' ? item.kind : `${item.kind} ${item.name}`;
      if (!newest.has(key)) newest.set(key, item);
    }
    return isBoundary(row) || undefined;
  });
  let room = MAX_TOTAL_LENGTH;
  return [...newest.values()]
    .sort((one, other) => KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind))
    .flatMap(({ kind, name, text }) => {
      const whole = kind === 'plan' || kind === 'instructions' ? (readText(name) ?? '') : text;
      const kept = clip(whole.trim(), MAX_ITEM_LENGTH, '\n[The rest is left out.]');
      // Tidemark's own skills ask for the handoff that has just happened.
      if (!kept || kept.length > room || name.startsWith('tidemark:')) return [];
      room -= kept.length;
      return { kind, name, text: kept };
    });
}

/** The environment and the lists, if the first request would lack them: Claude Code sends them again a step later. */
function readSurroundings(transcript: string, midTurn: boolean): string[] {
  const texts: string[] = [];
  findBackward(transcript, { needles: [BOUNDARY_NEEDLE, ...SURROUNDINGS] }, (row) => {
    if (!midTurn && row.version && isAtLeast(row.version, RESENDS_WITH_PROMPT)) return true;
    if (SURROUNDINGS.includes(`"${row.attachment?.type}"`))
      texts.unshift(...blocksOf(row.rendered).map(({ content }) => textOf(content).replace(REMINDER_TAG, '')));
    return isBoundary(row) || undefined;
  });
  return texts.filter(Boolean);
}

/** A skill's body is a hidden row. The row that names it comes before it, and so is met after it. */
function skillIn(row: Row, bodies: Map<unknown, string>): Standing[] {
  const content = row.message?.content;
  if (row.isMeta) {
    if (Array.isArray(content)) bodies.set(row.sourceToolUseID ?? row.parentUuid, textOf(content));
    return [];
  }
  const called = (row.toolUseResult as { commandName?: string } | undefined)?.commandName;
  const name = called ?? /<command-name>\/?(.*?)<\/command-name>/.exec(textOf(content))?.[1];
  const text = bodies.get(called && Array.isArray(content) ? content[0]?.tool_use_id : row.uuid);
  return name && text ? [{ kind: 'skill', name, text }] : [];
}

/** A file's text is read afresh later. A goal that has ended has none. */
function itemsIn({ attachment }: Row): Standing[] {
  const { type, content, condition, met, failed, path, planFilePath, skills } = attachment ?? {};
  if (typeof planFilePath === 'string') return [{ kind: 'plan', name: planFilePath, text: '' }];
  if (type === 'nested_memory') return [{ kind: 'instructions', name: `${path}`, text: '' }];
  if (type === 'goal_status') return [{ kind: 'goal', name: 'goal', text: met || failed ? '' : `${condition ?? ''}` }];
  if (type === 'invoked_skills' && Array.isArray(skills))
    return skills.map((skill) => ({ kind: 'skill', name: `${skill.name}`, text: `${skill.content}` }));
  if (type !== 'hook_additional_context' || !Array.isArray(content)) return [];
  return content.flatMap((text) => (`${text}`.startsWith(STANDING_INTRO) ? parseStanding(text) : []));
}
