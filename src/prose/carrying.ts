type Holder = { session: string; pane?: string; claudePid: number };

export function tokenIssued(token: string): string {
  return `Its load token is ${token}.`;
}

export function holderName({ session, pane, claudePid }: Holder): string {
  return `conversation ${session} (${pane ? `pane ${pane}, ` : ''}process ${claudePid})`;
}

export function taskTakenOver(holder: Holder): string {
  return `The running ${holderName(holder)} has taken over the task that you had, so this ledger begins a task of its own. Tell the user, since both may be doing the same work.`;
}
