import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { messageOf } from '../../errors.ts';
import type { CallReader, Learnt } from './attribution.ts';
import type { Channel, Exchange } from './channel.ts';
import { formatTimeout, GRPC_REPLY, MessageReader, outcomeOf, payloadOf, timeoutMsOf, trailersOf } from './grpc.ts';
import type { ActiveRule, Rules } from './rules.ts';
import type { CriCall, CriOutcome } from '../../recording/cri.ts';

const CHANGES_SOMETHING =
  /^(Run(?!time)|Stop|Remove|Create|Start|Update|Pull|Exec|Attach|PortForward|Reopen|Checkpoint|Node\w+Volume$|Allocate|ListAndWatch)/;
/** The runtime's headers go back as they came. */
const NO_DATE = { sendDate: false, endStream: false };

export interface CriObserver {
  /** For a call that changes something, or that a rule caught. It comes before the call reaches the runtime. */
  onBegin(call: CriCall): void;
  /** Once for every call, with whatever its reply added, such as the id of a new sandbox. */
  onEnd(call: CriCall, outcome: CriOutcome, durationMs: number): void;
}

export interface ProxyParts {
  attribution: CallReader;
  rules: Rules;
  runtime: Channel;
  observer: CriObserver;
}

/** One call on its way from the kubelet, past the rules, to the runtime and back. */
export class ProxiedCall {
  readonly #parts: ProxyParts;
  readonly #kubelet: ServerHttp2Stream;
  readonly #headers: IncomingHttpHeaders;
  readonly #startedAt = performance.now();
  #call: CriCall;
  #reported: Learnt['outcome'];
  #exchange: Exchange | undefined;
  #stopWaiting: (() => void) | undefined;
  #ended = false;

  constructor(parts: ProxyParts, id: number, kubelet: ServerHttp2Stream, headers: IncomingHttpHeaders) {
    this.#parts = parts;
    this.#kubelet = kubelet;
    this.#headers = headers;
    this.#call = { id, method: headers[':path']?.split('/').pop() ?? '' };
  }

  /** Reads the whole request first, since the rules need its pod. The CRI has no call in which the client streams. */
  start(): void {
    const reader = new MessageReader();
    let request: Buffer | undefined;
    this.#kubelet.on('data', (chunk: Buffer) => {
      if (this.#ended) return;
      try {
        for (const message of reader.read(chunk)) {
          if (request) return this.#answer(trailersOf('Internal', 'a CRI call carries one request, and this has several'));
          request = message;
        }
      } catch (error) {
        this.#answer(trailersOf('ResourceExhausted', messageOf(error)));
      }
    });
    this.#kubelet.on('end', () => {
      if (request) this.#route(request);
      else this.#answer(trailersOf('Internal', 'the request ended before its message did'));
    });
    // A reset stream also closes, and is reported then.
    this.#kubelet.on('error', () => {});
    this.#kubelet.on('aborted', () => this.cancel());
    this.#kubelet.on('close', () => this.cancel());
  }

  /** Ends the call, if it has not ended, as one that the kubelet gave up. */
  cancel(): void {
    if (this.#ended) return;
    this.#exchange?.cancel();
    this.#end({ code: 'Canceled', error: 'the kubelet hung up' });
  }

  /** Node marks a stream as closed a little before it says so. */
  #isOver(): boolean {
    if (this.#kubelet.closed || this.#kubelet.destroyed) this.cancel();
    return this.#ended;
  }

  #route(request: Buffer): void {
    if (this.#isOver()) return;
    const { attribution, rules, observer } = this.#parts;
    const { config, ...target } = ifReadable(() => attribution.readRequest(this.#call.method, payloadOf(request))) ?? {};
    this.#call = { ...this.#call, ...target };
    const caught = rules.catch(this.#call);
    if (caught) this.#call.rule = caught.rule.id;
    // The call waits before it is announced, or an observer that removes the rule at once would leave it held for good.
    if (caught && !['fail', 'lose'].includes(caught.rule.action.type)) this.#wait(caught, request);
    if (caught || CHANGES_SOMETHING.test(this.#call.method)) observer.onBegin({ ...this.#call, ...(config && { config }) });

    const action = caught?.rule.action;
    if (!action) this.#forward(this.#headers, request);
    else if (action.type === 'fail') this.#answer(trailersOf(action.code, action.message));
    else if (action.type === 'lose') this.#forwardUnheard(request, action.message);
  }

  #forwardUnheard(request: Buffer, message: string): void {
    this.#exchange = this.#parts.runtime.call(this.#headers, request, {
      onMessage: (reply) => void this.#learnFrom(reply),
      onEnd: () => this.#answer(trailersOf('DeadlineExceeded', message)),
    });
  }

  #learnFrom(reply: Buffer): Learnt['outcome'] {
    const learnt = ifReadable(() => this.#parts.attribution.readReply(this.#call, payloadOf(reply)));
    this.#call = { ...this.#call, ...learnt?.target };
    return learnt?.outcome;
  }

  #wait({ rule: { action }, waiting }: ActiveRule, request: Buffer): void {
    const release = (): void => {
      this.#stopWaiting?.();
      if (action.type === 'hang') return this.#answer(trailersOf('DeadlineExceeded', action.message));
      const timeoutMs = timeoutMsOf(this.#headers);
      if (timeoutMs === undefined) return this.#forward(this.#headers, request);
      // The header is relative, so the wait comes off it if the runtime's deadline is to stay the kubelet's.
      const leftMs = timeoutMs - (performance.now() - this.#startedAt);
      if (leftMs > 0) this.#forward({ ...this.#headers, 'grpc-timeout': formatTimeout(leftMs) }, request);
      else this.#answer(trailersOf('DeadlineExceeded', 'context deadline exceeded'));
    };
    const timer = action.type === 'delay' ? setTimeout(release, action.ms) : undefined;
    waiting.add(release);
    this.#stopWaiting = () => {
      clearTimeout(timer);
      waiting.delete(release);
    };
  }

  #forward(headers: IncomingHttpHeaders, request: Buffer): void {
    if (this.#isOver()) return;
    this.#kubelet.on('drain', () => this.#exchange?.resume());
    this.#exchange = this.#parts.runtime.call(headers, request, {
      onHeaders: (reply) => {
        if (!this.#isOver()) this.#kubelet.respond(reply, { ...NO_DATE, waitForTrailers: true });
      },
      onMessage: (message) => {
        if (this.#isOver()) return;
        // Ids are learned before the kubelet can use them.
        this.#reported = this.#learnFrom(message);
        if (!this.#kubelet.write(message)) this.#exchange?.pause();
      },
      onEnd: (trailers) => this.#answer(trailers),
    });
  }

  #answer(trailers: IncomingHttpHeaders): void {
    if (this.#isOver()) return;
    const kubelet = this.#kubelet;
    if (kubelet.headersSent) kubelet.once('wantTrailers', () => kubelet.sendTrailers(trailers)).end();
    else kubelet.respond({ ...GRPC_REPLY, ...trailers }, { ...NO_DATE, endStream: true });
    this.#end({ ...outcomeOf(trailers), ...this.#reported });
  }

  #end(outcome: CriOutcome): void {
    this.#ended = true;
    this.#stopWaiting?.();
    this.#parts.observer.onEnd(this.#call, outcome, performance.now() - this.#startedAt);
  }
}

/** A message that cannot be decoded still goes through, unattributed: judging it is for its receiver. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
