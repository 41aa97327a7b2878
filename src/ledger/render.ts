import { agentIntro, leftOut, PREAMBLE, recordIntro, SECTION_NAMES, VOICE_TAGS } from '../prose/ledger.ts';
import { formatAge, formatTime } from '../text/format.ts';
import { type Allowance, allocate, linesOf, type Section } from './fit.ts';
import { PRIORITIES } from './priorities.ts';
import { agentSections, recordSections, userSections } from './sections.ts';
import type { MechanicalLedger, StoredLedger } from './stored.ts';

export type Ledgers = { agent?: StoredLedger; mechanical?: MechanicalLedger };

/** Claude Code replaces a hook's context with a preview above 10,000 characters. */
export const INJECTION_BUDGET = 9_500;
/** The preamble, tags, headings and closing note, generously. */
const FRAME_LENGTH = 2_000;

type Voice = { tag: string; intro?: string; sections: Section[] };

/** Both ledgers within the budget; empty if they hold nothing. `fullPath` is where to read what does not fit. */
export function renderInjection(
  ledgers: Ledgers,
  { nowMs, fullPath, budget = INJECTION_BUDGET }: { nowMs: number; fullPath: string; budget?: number },
): string {
  const voices = voicesOf(ledgers, (savedAt) => formatAge(nowMs - Date.parse(savedAt)), budget - FRAME_LENGTH);
  const sections = voices.flatMap((voice) => voice.sections);
  if (sections.every(({ name, items }) => name === 'branch' || items.length === 0)) return '';
  const whole = compose(voices, everything(sections));
  if (whole.length <= budget) return whole;

  const claims = PRIORITIES[ledgers.agent ? (isHistory(ledgers) ? 'history' : 'fresh') : 'mechanical'];
  // The frame's length depends on what is left out, so fit again with less room until both agree.
  for (let room = budget - PREAMBLE.length; ; ) {
    const allowance = allocate(sections, claims, room);
    const text = `${compose(voices, allowance)}\n${leftOut(omissions(sections, allowance), fullPath)}`;
    if (text.length <= budget || room <= 0) return text;
    room -= Math.max(text.length - budget, 10);
  }
}

export function renderFull(ledgers: Ledgers): string {
  const voices = voicesOf(ledgers, (savedAt) => `at ${formatTime(savedAt)}`, Infinity);
  return compose(voices, everything(voices.flatMap((voice) => voice.sections)));
}

/** The agent's ledger was delivered at an earlier compaction. */
export function isHistory({ agent, mechanical }: Ledgers): boolean {
  return !!agent && !!mechanical && mechanical.facts.compactedAtMs >= Date.parse(agent.savedAt);
}

function voicesOf(ledgers: Ledgers, when: (savedAt: string) => string, room: number): Voice[] {
  const { agent, mechanical } = ledgers;
  const history = isHistory(ledgers);
  const voices: Voice[] = [];
  if (agent) {
    const intro = agentIntro(when(agent.savedAt), history);
    voices.push({ tag: VOICE_TAGS.agent, intro, sections: agentSections(agent.fields, history) });
  }
  if (mechanical) {
    const intro = recordIntro(when(mechanical.savedAt), !!agent);
    voices.push({ tag: VOICE_TAGS.user, sections: userSections(mechanical, agent) });
    voices.push({ tag: VOICE_TAGS.record, intro, sections: recordSections(mechanical, agent, room) });
  }
  return voices;
}

function compose(voices: Voice[], allowance: Allowance): string {
  const blocks = voices.flatMap(({ tag, intro = [], sections }) => {
    const lines = sections.flatMap((section) => linesOf(section, allowance));
    return lines.length === 0 ? [] : [`<${tag}>`, intro, lines, `</${tag}>`].flat();
  });
  return [PREAMBLE, ...blocks].join('\n');
}

function everything(sections: Section[]): Allowance {
  return new Map(sections.flatMap(({ items }) => items.map((item) => [item, item.text.length])));
}

function omissions(sections: Section[], allowance: Allowance): Parameters<typeof leftOut>[0] {
  return sections.map(({ name, items }) => ({
    name: SECTION_NAMES[name] ?? name,
    missing: items.filter((item) => !allowance.has(item)).length,
    shortened: items.filter((item) => (allowance.get(item) ?? Infinity) < item.text.length).length,
  }));
}
