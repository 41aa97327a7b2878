import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { noSummary } from '../../core/texts/instant.ts';
import * as api from './messages-api.ts';
import { type RequestBody, type Rule, refusalOf } from './refusals.ts';

/** A function may hold its reply back for as long as it likes, to keep the client waiting. */
export type Step = api.Reply | ((request: api.ModelRequest) => api.Reply | Promise<api.Reply>);

const FRESH_CONTEXT_TOKENS = 30_000;

const UNSCRIPTED: Record<api.RequestKind, api.Reply> = {
  agent: { text: 'Done.' },
  subagent: { text: 'Done.' },
  // It holds no facts, so whatever the next request knows was carried over by Tidemark.
  compaction: { text: '<summary>A scripted summary with no facts in it.</summary>' },
  suggestion: { text: '' },
  other: { text: '{"title":"Rehearsal"}' },
};

/** A Messages API on loopback that answers from a script and remembers what it was asked. */
export class ScriptedModel {
  readonly requests: api.ModelRequest[] = [];
  /** Hosts that the client tried to reach through the proxy setting. Each was refused. */
  readonly refusedHosts: string[] = [];
  /** Why each request that the real API would have refused was refused. Any entry is a fault in what was sent. */
  readonly refusals: string[] = [];
  furtherRule?: Rule;
  readonly #steps = new Map<api.RequestKind, Step[]>();
  readonly #standing = new Map<api.RequestKind, Step | undefined>();
  #tokens = FRESH_CONTEXT_TOKENS;
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error: Error) => response.destroy(error));
  }).on('connect', (request, socket) => {
    this.refusedHosts.push(request.url ?? '');
    socket.destroy();
  });

  /** Returns the base URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Queues the answers to the next requests of one kind. */
  script(kind: api.RequestKind, ...steps: Step[]): void {
    this.#steps.set(kind, [...(this.#steps.get(kind) ?? []), ...steps]);
  }

  /** Sets the answer to every request of one kind that has no step queued, as for an outage. */
  answerAll(kind: api.RequestKind, step?: Step): void {
    this.#standing.set(kind, step);
  }

  received(kind: api.RequestKind): api.ModelRequest[] {
    return this.requests.filter((request) => request.kind === kind);
  }

  throwIfRefused(): void {
    if (this.refusals.length > 0) throw new Error(`The API refused an invalid ${this.refusals[0]}.`);
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const sendJson = (status: number, value: object, headers = {}): void =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const path = incoming.url?.split('?')[0];
    if (path === '/v1/messages/count_tokens') return sendJson(200, { input_tokens: 100 });
    if (path !== '/v1/messages') return sendJson(404, {});

    const receivedAtMs = performance.now();
    const request = api.readRequest((await json(incoming)) as RequestBody, receivedAtMs);
    this.requests.push(request);
    const refusal = refusalOf(request.body, this.furtherRule);
    if (refusal) {
      this.refusals.push(`${request.kind} request: ${refusal}`);
      return sendJson(400, { type: 'error', error: { type: 'invalid_request_error', message: refusal } });
    }
    const step = this.#steps.get(request.kind)?.shift() ?? this.#standing.get(request.kind) ?? UNSCRIPTED[request.kind];
    const reply = typeof step === 'function' ? await step(request) : step;
    if (reply.error) {
      const { status, headers, ...error } = reply.error;
      return sendJson(status, { type: 'error', error }, headers);
    }

    const followsInstantCompaction = request.text === request.latest && request.text.includes(noSummary(false));
    if (request.kind === 'compaction' || followsInstantCompaction) this.#tokens = FRESH_CONTEXT_TOKENS;
    if (request.kind === 'agent') this.#tokens = reply.tokens ?? this.#tokens;
    const tokens = request.kind === 'agent' ? this.#tokens : (reply.tokens ?? FRESH_CONTEXT_TOKENS);
    const message = api.assistantMessage(reply, request.body, tokens);
    if (!request.body.stream) return sendJson(200, message);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(api.eventStream(message));
  }
}
