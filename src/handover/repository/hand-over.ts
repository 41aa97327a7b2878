import type { StoredLedger } from '../../ledger/stored.ts';
import { writerIsTold } from '../../prose/handover.ts';
import { loadConfig } from '../../store/config.ts';
import { findRepository } from '../../store/config-repository.ts';
import { logError } from '../../store/log.ts';

/** Writes a saved ledger to a repository that wants it, and returns sentences for the agent. Never throws. */
export async function handOver(ledger: StoredLedger): Promise<string[]> {
  try {
    const config = await loadConfig(ledger.project);
    const repository = config.mode !== 'off' && findRepository(ledger.project, config);
    return repository ? await (await import('./write.ts')).writeHandover(repository, ledger) : [];
  } catch (error) {
    await logError('the repository handover', error);
    return [writerIsTold.failed((error as Error).message)];
  }
}
