// Servers for a pod's probes and hooks, as lines of script. Each logs what it is asked, which puts that into the recording.
import type { V1Probe } from '@kubernetes/client-node';
import { SERVED } from '../node/names.ts';
import type { Protocol } from '../recording/entry.ts';

export const PORT = 8080;

/** A server has the container's standard error as descriptor 3, and logs before it answers. */
function logging(protocol: Protocol, port: number, what: string): string {
  return `echo ${SERVED} \${began:-$EPOCHREALTIME} $EPOCHREALTIME ${protocol} ${port} ${what} >&3`;
}

function starting(protocol: Protocol, port: number, file: string, script: string[], command: string): string {
  const text = ['#!/bin/sh', 'began=$EPOCHREALTIME', ...script].join('\n');
  const write = `mkdir -p $(busybox dirname ${file}); printf %s '${text}' > ${file}; busybox chmod +x ${file}`;
  return `${write}; { ${logging(protocol, port, 'listening')}; ${command}; } 3>&2`;
}

/**
 * Starts an HTTP server. It notes each request of `asking(NAME)` in `/scratch/NAME.asked`. Its status is the next word of
 * `/scratch/NAME.answers`, or else the last, and `slow` is a 200 that takes 4 s. `answers` has those files' first texts.
 */
export function serving(answers: Record<string, string> = {}, port = PORT): string {
  const script = [
    'file=/scratch/$QUERY_STRING',
    'echo "$HTTP_USER_AGENT $HTTP_X_ASKED_BY" >> $file.asked',
    'left=$(wc -l < $file.asked); code=200',
    'for code in $(cat $file.answers); do left=$((left - 1)); [ $left = 0 ] && break; done',
    '[ $code = slow ] && sleep 4 && code=200',
    '[ $code -lt 400 ] && stage=passed || stage=failed',
    logging('httpGet', port, '$stage /cgi-bin/ask?$QUERY_STRING'),
    'printf "HTTP/1.1 $code Answer\\r\\nLocation: http://127.0.0.1:1/\\r\\nContent-Length: 0\\r\\n\\r\\n"',
  ];
  const root = `/scratch/www-${port}`;
  return [
    ...Object.entries(answers).map(
      ([name, codes]) => `[ -e /scratch/${name}.answers ] || echo ${codes} > /scratch/${name}.answers`,
    ),
    starting('httpGet', port, `${root}/cgi-bin/ask`, script, `httpd -p ${port} -h ${root}`),
  ].join('; ');
}

/** The action of a probe or a hook that asks that server. */
export function asking(name: string, port: number | string = PORT): Pick<V1Probe, 'httpGet'> {
  return { httpGet: { port, path: `/cgi-bin/ask?${name}` } };
}

function listening(protocol: Protocol, port: number, script: string[]): string {
  const file = `/scratch/server-${port}`;
  return starting(protocol, port, file, script, `(nc -ll -p ${port} -e ${file} &)`);
}

/** Starts a server that takes connections, and closes them. */
export function servingTcp(port: number): string {
  return listening('tcpSocket', port, [logging('tcpSocket', port, 'passed')]);
}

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

/** Starts a server that gives every gRPC health check one answer, and keeps the bytes of the requests in `/scratch/NAME.asked`. */
export function servingGrpc(name: string, port: number, status: 'SERVING' | 'NOT_SERVING'): string {
  const reply =
    frame(HEADERS, END_HEADERS, 1, [...header(':status', '200'), ...header('content-type', 'application/grpc')]) +
    frame(DATA, 0, 1, [0, 0, 0, 0, 2, 8, status === 'SERVING' ? 1 : 2]) +
    frame(HEADERS, END_HEADERS | END_STREAM, 1, header('grpc-status', '0'));
  return listening('grpc', port, [
    `dd bs=1 count=${GREETING_BYTES} > /dev/null 2>&1; printf "${frame(SETTINGS, 0, 0)}${frame(SETTINGS, ACK, 0)}"`,
    `dd bs=1 count=${REQUEST_BYTES} > /dev/null 2>&1`,
    logging('grpc', port, status === 'SERVING' ? 'passed' : 'failed'),
    `printf "${reply}"; cat >> /scratch/${name}.asked`,
  ]);
}
