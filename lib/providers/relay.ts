import { createServer, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

/** A server that joins each connection to a new one of `open`. */
export function relayTo(open: () => Socket): Server {
  return createServer({ noDelay: true }, (near) => {
    const far = open().setNoDelay();
    pipeline(near, far, near, () => far.destroy());
  });
}
