import * as z from 'zod';
import { clip } from '../text/clip.ts';
import { type ConfigValues, configSchema } from './config-schema.ts';
import { editJsonFile, parseJsonObject } from './jsonc.ts';
import { removeAt, setAt } from './jsonc-edit.ts';
import { userConfigPath } from './paths.ts';

export type Checked = { values: ConfigValues; problems: string[] };

/** Keeps every key that is right, and describes each one that is not. */
export function checkConfig(text: string, path: string): Checked {
  const checked: Checked = { values: {}, problems: [] };
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      checked.problems.push((error as Error).message);
    }
  };
  attempt(() => {
    for (const [key, value] of Object.entries(parseJsonObject(text, path))) {
      if (key !== '$schema') attempt(() => Object.assign(checked.values, checkEntry(key, value, `${path}: `)));
    }
  });
  return checked;
}

/** Sets one key in the user's config, or removes it if the value is undefined. Comments and layout stay. */
export function saveConfigValue(key: string, value: unknown): void {
  if (value !== undefined) checkEntry(key, value);
  editJsonFile(userConfigPath(), (text) => (value === undefined ? removeAt(text, [key]) : setAt(text, [key], value)));
}

export function configJsonSchema(): object {
  const schema = configSchema.extend({ $schema: z.string().optional() }).meta({ title: 'Tidemark config' });
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.accepts) jsonSchema.description += ` Takes ${jsonSchema.accepts}.`;
      delete jsonSchema.accepts;
    },
  });
}

export function checkKey(key: string, where = ''): asserts key is keyof ConfigValues {
  if (Object.hasOwn(configSchema.shape, key)) return;
  const keys = Object.keys(configSchema.shape).join(', ');
  throw new Error(`${where}${quote(key)} is not a setting. The settings are ${keys}.`);
}

function checkEntry(key: string, value: unknown, where = ''): ConfigValues {
  checkKey(key, where);
  if (value === null) return {};
  const field = configSchema.shape[key].unwrap();
  const { data, success } = field.safeParse(value);
  if (!success) throw new Error(`${where}"${key}" must be ${field.meta()?.accepts}, not ${quote(value)}.`);
  return { [key]: data };
}

function quote(value: unknown): string {
  return clip(JSON.stringify(value), 60);
}
