import type { Command } from 'commander';
import { removeAllowRules } from '../../launch/allow-rules.ts';
import { installPath, uninstallPlugin } from '../../launch/install.ts';
import { userSettingsPath } from '../../store/claude-settings.ts';
import { stateDir } from '../../store/paths.ts';
import { examples, print } from '../output.ts';

export function define(command: Command): void {
  command.addHelpText(
    'after',
    examples({ 'tidemark uninstall && npm uninstall --global tidemark': 'Remove the plugin, then the command' }),
  );
  command.action(() => {
    print(
      uninstallPlugin()
        ? `Removed ${installPath()}. Restart any conversation that had loaded it.`
        : 'Tidemark is not installed in Claude Code.',
    );
    if (removeAllowRules()) print(`Removed the allow rules that it had added to ${userSettingsPath()}.`);
    print(`Ledgers and the flight log stay in ${stateDir()}.`);
  });
}
