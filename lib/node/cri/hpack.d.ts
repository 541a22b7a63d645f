declare module 'hpack.js' {
  export interface Header {
    /** One character a byte, as is the value. */
    name: string;
    value: string;
  }

  export interface Decompressor {
    write(block: Buffer): void;
    /** Throws on a malformed block, as long as nothing listens for `error`. */
    execute(): void;
    read(): Header | null;
  }

  const hpack: { decompressor: { create(options: { table: { maxSize: number } }): Decompressor } };
  export default hpack;
}
