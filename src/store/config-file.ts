import { type ConfigValues, configSchema } from './config-schema.ts';
import { editJsonFile, parseJsonObject } from './jsonc.ts';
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
  editJsonFile(userConfigPath(), [key], value);
}

function checkEntry(key: string, value: unknown, where = ''): ConfigValues {
  const field = Object.entries(configSchema.shape).find(([name]) => name === key)?.[1];
  if (!field) {
    const keys = Object.keys(configSchema.shape).join(', ');
    throw new Error(`${where}${quote(key)} is not a setting. The settings are ${keys}.`);
  }
  if (value === null) return {};
  const { data, success } = field.safeParse(value);
  if (!success) throw new Error(`${where}"${key}" must be ${field.unwrap().meta()?.accepts}, not ${quote(value)}.`);
  return { [key]: data };
}

function quote(value: unknown): string {
  return JSON.stringify(value).replace(/(?<=^.{60}).+/, '…');
}
