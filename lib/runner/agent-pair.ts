import type { PreparedAgent } from '../node/provider.ts';

export interface AgentPair {
  agent: PreparedAgent;
  reference?: PreparedAgent;
  provider: string;
  /** The reference is podproof's default, which is known to pass. */
  trusted?: boolean;
  /** The command line that begins with these words, and chooses the same two. */
  commandFor: (words: string[]) => string;
}
