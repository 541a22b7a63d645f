// What the cases' containers run.
import type { V1Container, V1Probe } from '@kubernetes/client-node';
import { container, POLITE } from '../../lib/index.ts';

/** Sets `$run` to the number of this container's run, from 1. */
export const counting = (name: string): string => `echo >> /scratch/${name}.runs; run=$(wc -l < /scratch/${name}.runs)`;

/** Waits until the case has written this file, and uses it up. */
export const awaiting = (file: string): string => `until [ -e /scratch/${file} ]; do sleep 0.5; done; rm /scratch/${file}`;

/** Exits with this code when the case writes `NAME.exit`, and with 0 at SIGTERM. */
export const exiting = (name: string, code: number): string => `trap 'exit 0' TERM; ${awaiting(`${name}.exit`)}; exit ${code}`;

export const PORT = 8080;

/** Notes each request for `?NAME` in `NAME.asked`, and gives the next word of `NAME.answers`, or else the last, as its status. */
const ANSWER = [
  '#!/bin/sh',
  'file=/scratch/$QUERY_STRING',
  'echo "$HTTP_USER_AGENT $HTTP_X_ASKED_BY" >> $file.asked',
  'left=$(wc -l < $file.asked); code=200',
  'for code in $(cat $file.answers); do left=$((left - 1)); [ $left = 0 ] && break; done',
  '[ $code = slow ] && sleep 4 && code=200',
  'printf "HTTP/1.1 $code Answer\\r\\nContent-Length: 0\\r\\n\\r\\n"',
].join('\n');

/** Starts an HTTP server in the background. `answers` has each name's statuses, with spaces between them. */
export function serving(answers: Record<string, string> = {}, port = PORT): string {
  return [
    ...Object.entries(answers).map(
      ([name, codes]) => `[ -e /scratch/${name}.answers ] || echo ${codes} > /scratch/${name}.answers`,
    ),
    `mkdir -p /tmp/www/cgi-bin; echo '${ANSWER}' > /tmp/www/cgi-bin/ask; busybox chmod +x /tmp/www/cgi-bin/ask`,
    `httpd -p ${port} -h /tmp/www`,
  ].join('; ');
}

export function server(name: string, answers: Record<string, string>, more: Partial<V1Container> = {}, port = PORT): V1Container {
  return container(name, `${serving(answers, port)}; ${POLITE}`, more);
}

export function asking(name: string, port: number | string = PORT): Pick<V1Probe, 'httpGet'> {
  return { httpGet: { port, path: `/cgi-bin/ask?${name}` } };
}

/** A timeout that a busy machine does not reach. */
export const EVERY_SECOND = { periodSeconds: 1, timeoutSeconds: 10 };

/** An HTTP/2 frame, as printf writes it. */
function frame(type: number, flags: number, stream: number, payload: number[] = []): string {
  return [0, 0, payload.length, type, flags, 0, 0, 0, stream, ...payload]
    .map((byte) => `\\${byte.toString(8).padStart(3, '0')}`)
    .join('');
}

const header = (name: string, value: string): number[] => [
  0,
  name.length,
  ...Buffer.from(name),
  value.length,
  ...Buffer.from(value),
];
const [DATA, HEADERS, SETTINGS] = [0, 1, 4];
const [ACK, END_STREAM, END_HEADERS] = [1, 1, 4];
/** The client's preface and settings, and then enough to know that its request has begun. */
const [GREETING_BYTES, REQUEST_BYTES] = [33, 30];

/** Starts a server that gives every gRPC health check one answer, and keeps the bytes of the requests in `NAME.asked`. */
export function servingGrpc(name: string, port: number, status: 'SERVING' | 'NOT_SERVING'): string {
  const reply =
    frame(HEADERS, END_HEADERS, 1, [...header(':status', '200'), ...header('content-type', 'application/grpc')]) +
    frame(DATA, 0, 1, [0, 0, 0, 0, 2, 8, status === 'SERVING' ? 1 : 2]) +
    frame(HEADERS, END_HEADERS | END_STREAM, 1, header('grpc-status', '0'));
  const script = [
    `dd bs=1 count=${GREETING_BYTES} > /dev/null 2>&1; printf "${frame(SETTINGS, 0, 0)}${frame(SETTINGS, ACK, 0)}"`,
    `dd bs=1 count=${REQUEST_BYTES} > /dev/null 2>&1; printf "${reply}"; cat >> /scratch/${name}.asked`,
  ].join('; ');
  return `printf %s '${script}' > /tmp/${name}; (nc -ll -p ${port} -e sh /tmp/${name} &)`;
}

/** For a pod that the kubelet ends itself. With the code 0, a race in the kubelet may show it as Succeeded. */
export const FAILS_WHEN_TOLD = "trap 'exit 143' TERM; sleep 86400 & wait";
