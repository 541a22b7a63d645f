import type { Socket } from 'node:net';

/** The far end of a set of tunnels. */
export interface TunnelPeer {
  tunnelData(id: number, data: Buffer): void;
  tunnelClosed(id: number): void;
}

/**
 * One end of the TCP connections that cross the outpost's pipe. That is how the harness reaches an API server on a
 * network of its own, whether in a namespace or behind a container engine.
 */
export class Tunnels implements TunnelPeer {
  private readonly sockets = new Map<number, Socket>();

  constructor(private readonly peer: TunnelPeer) {}

  add(id: number, socket: Socket): void {
    this.sockets.set(id, socket.setNoDelay());
    socket.on('data', (data) => this.peer.tunnelData(id, data));
    // 'close' follows every error, and the other end learns of it from that.
    socket.on('error', () => {}).on('close', () => this.sockets.delete(id) && this.peer.tunnelClosed(id));
  }

  readonly tunnelData = (id: number, data: Buffer): void => void this.sockets.get(id)?.write(data);

  readonly tunnelClosed = (id: number): void => {
    this.sockets.get(id)?.end();
    this.sockets.delete(id);
  };

  closeAll(): void {
    for (const socket of this.sockets.values()) socket.destroy();
    this.sockets.clear();
  }
}
