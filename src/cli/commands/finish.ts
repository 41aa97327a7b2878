import type { Command } from 'commander';
import { runningClients } from '../../handoff/client.ts';
import { finishByToken, finishOwnTask } from '../../handover/finish.ts';
import { refuseSubagent } from '../caller.ts';
import { examples, print } from '../output.ts';
import { addTargetOptions, findSession, isCalledBy, type TargetOptions } from '../target.ts';

export function define(command: Command): void {
  addTargetOptions(command)
    .argument('[token]', "any of the task's load tokens; by default, the task of the conversation")
    .addHelpText(
      'after',
      examples({
        'tidemark finish': "Release this conversation's task",
        'tidemark finish 7k2m-x9qd': 'Release one that `tidemark status --tasks` lists',
      }),
    )
    .action(async (token: string | undefined, options: TargetOptions) => {
      const caller = runningClients().find(isCalledBy);
      if (caller) await refuseSubagent(caller, 'finish');
      const named = caller || options.session || options.pane;
      print(
        token ? finishByToken(token, named ? findSession(options) : undefined) : finishOwnTask(findSession(options)),
      );
    });
}
