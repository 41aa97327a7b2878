import { printable } from '../../lib/text.ts';

/** Text that is already HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

type Value = Markup | string | number | false | undefined | Value[];

/** A template in which every value is escaped, unless it is itself markup. */
export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(parts.map((part, index) => part + render(values[index])).join(''));
}

function render(value: Value): string {
  if (value instanceof Markup) return value.text;
  if (Array.isArray(value)) return value.map(render).join('');
  if (value === undefined || value === false) return '';
  return printable(`${value}`).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
