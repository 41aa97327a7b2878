// Times the backlog commands, SessionStart and `ready` beside `node -e 0`. Usage: npm run build && node bench/handover.mjs [rounds]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROUNDS = Number(process.argv[2] ?? 9);
const dist = join(import.meta.dirname, '../dist');
const home = realpathSync(mkdtempSync('/tmp/tidemark-'));
const project = join(home, 'project');
// This process stands in for Claude Code. The watcher that the hook starts ends with it.
const env = { HOME: home, PATH: '/usr/bin:/bin', TMUX_TMPDIR: home };
mkdirSync(project);
spawnSync('git', ['init', '-q'], { cwd: project, env });

function node(args, input) {
  const startMs = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: project, env, input });
  if (status !== 0) throw new Error(`${args.join(' ')}: ${stderr}`);
  return performance.now() - startMs;
}

const tidemark = (...args) => node([join(dist, 'cli/main.js'), ...args]);
const start = { hook_event_name: 'SessionStart', source: 'startup', session_id: 'bench', cwd: project };
const sessionStart = () =>
  node([join(dist, 'hooks/main.js')], JSON.stringify({ ...start, transcript_path: join(home, 'bench.jsonl') }));
let serial = 0;
const ready = () => tidemark('ready', '--then', 'end', '--task', `Task ${serial++}`, '--next', 'Begin');

function measure(title, cases) {
  const all = Object.entries({ 'node -e 0': () => node(['-e', '0']), ...cases });
  const rounds = Array.from({ length: ROUNDS }, () => all.map(([, run]) => run()));
  const medians = all.map((_, at) => rounds.map((round) => round[at]).sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(title);
  for (const [at, [name]] of all.entries())
    console.log(
      `  ${name.padEnd(32)}${medians[at].toFixed(0).padStart(6)} ms ${(medians[at] / medians[0]).toFixed(2)}x`,
    );
}

try {
  measure('Off', { SessionStart: sessionStart, ready });
  tidemark('handover', 'on');
  for (const count of [20, 10_000]) {
    const line = (_, at) =>
      `- [ ] (2026-01-05) [${at * 10 + 10}] FOUND: survey harbour ${at} | size: ${count - at} gauges | next: sail there\n`;
    writeFileSync(join(project, 'OPEN-WORK.md'), Array.from({ length: count }, line).join(''));
    measure(`On, ${count} items`, {
      ready,
      'SessionStart, marking it stale': sessionStart,
      SessionStart: sessionStart,
      'backlog list': () => tidemark('backlog', 'list', '--limit', '30'),
      'backlog add': () => tidemark('backlog', 'add', `Request ${serial++}`),
      'backlog check': () => tidemark('backlog', 'check'),
    });
  }
} finally {
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
