import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const prose = (page: string) => readFileSync(page, 'utf8').replace(/^```[\s\S]*?^```/gm, '');
const linksIn = (page: string) => prose(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
const anchorsIn = (page: string) =>
  prose(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

test.each(['README.md', ...PAGES])('every relative link and anchor in %s resolves', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README links every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(PAGES));
});
