// Node 20 starts CommonJS faster than ESM, and esbuild splits only ESM. So: split as ESM, then convert each piece.
// A dynamic import in the source stays lazy, which keeps heavy libraries off the hooks' start-up.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));

/**
 * Claude Code waits for these entries many times a turn, and each file costs half a millisecond to load. So each is
 * built again as one file, which takes in the lazy modules named here and leaves the rest in their chunks.
 */
const HOT_ENTRIES = {
  'src/hooks/main.ts': [
    'src/plugin/on-stop.ts',
    'src/plugin/nudges.ts',
    'src/plugin/on-session-start.ts',
    'src/plugin/on-compact.ts',
  ],
  'src/cli/main.ts': ['src/cli/status-line.ts'],
};

/** It loads node:crypto, which takes a fifth as long as Node's own start, and most runs write nothing. */
const lateAtomicWrites = {
  name: 'late-atomic-writes',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^write-file-atomic$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'late' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'late' }, () => ({
      contents: "export default { sync: (...args) => require('write-file-atomic').sync(...args) };",
      resolveDir: '.',
    }));
  },
};

const options = {
  outbase: 'src',
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  plugins: [lateAtomicWrites],
  write: false,
};

const { outputFiles, metafile } = await build({
  ...options,
  entryPoints: readdirSync('src')
    .map((folder) => `src/${folder}/main.ts`)
    .filter(existsSync),
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  metafile: true,
});

for (const [entry, inlined] of Object.entries(HOT_ENTRIES)) {
  const whole = await build({ ...options, entryPoints: [entry], plugins: [...options.plugins, useChunks(inlined)] });
  // Written last, it replaces the split one.
  outputFiles.push(...whole.outputFiles);
}

rmSync('dist', { recursive: true, force: true });
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, {
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    minifyWhitespace: true,
    minifySyntax: true,
  });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}
precompile('dist/hooks');
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
writeFileSync('dist/LICENSES.txt', bundledLicences());

/** Compiling is a third of what a hook adds to Node's start. Any other Node finds no bytecode, and compiles as usual. */
function precompile(folder) {
  const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(join(folder, 'main.js'), 'utf8')}\n})`;
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  setFlagsFromString('--lazy');
  writeFileSync(join(folder, 'hook.js'), source);
  writeFileSync(join(folder, [process.version, process.platform, process.arch].join('-')), script.createCachedData());
  const loader = `const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');
const filename = __dirname + '/hook.js';
const bytecode = __dirname + '/' + [process.version, process.platform, process.arch].join('-');
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(exports, require, module, filename, __dirname);
`;
  writeFileSync(join(folder, 'main.js'), loader);
}

function useChunks(inlined) {
  const chunks = new Map(Object.entries(metafile.outputs).map(([path, { entryPoint }]) => [entryPoint, path]));
  const toChunk = ({ path, kind, importer }) => {
    if (kind !== 'dynamic-import') return undefined;
    const source = metafile.inputs[relative('.', importer)].imports.find(({ original }) => original === path)?.path;
    if (!chunks.has(source) || inlined.includes(source)) return undefined;
    return { path: join('..', relative('dist', chunks.get(source))), external: true };
  };
  return { name: 'use-chunks', setup: ({ onResolve }) => onResolve({ filter: /./ }, toChunk) };
}

function bundledLicences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
      return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
        '\n\n',
      );
    })
    .join('\n\n');
}
