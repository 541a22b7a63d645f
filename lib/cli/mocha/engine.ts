import { relative } from 'node:path';
import { inspect } from 'node:util';
import pLimit from 'p-limit';
import { loadSelection } from '../../spec/catalogue/catalogue.ts';
import { loadOwnSpec } from '../../spec/catalogue/own-specs.ts';
import { UsageError } from '../../errors.ts';
import { printable } from '../../report/printable.ts';
import type { Run } from '../../judge/results.ts';
import { Interrupted } from '../interruption.ts';
import type { Spec } from '../../spec/spec.ts';
import { answerForAll, answerForSpec } from './answers.ts';
import { type Answer, troubleAnswer } from '../../spec/mocha/messages.ts';
import { openPlayer, type Player } from './player.ts';
import { readSettings } from './settings.ts';

/** Plays the files that mocha asks for, on one provider. No method rejects: trouble is an answer too. */
export class Engine {
  private readonly files: string[] = [];
  private readonly loadInTurn = pLimit(1);
  private readonly asked: Promise<Answer>[] = [];
  private readonly runs: Run[] = [];
  private player?: Promise<Player>;
  private finished?: Promise<Answer>;

  /** A file of the lifecycle suite is followed by `#` and the id of one of its cases. */
  play(asked: string): Promise<Answer> {
    const [, file = asked, id] = /^(.+\.cases\.ts)#(.+)$/.exec(asked) ?? [];
    const answer = this.judge(file, id).catch((error: unknown) => troubleAnswer(textOf(error), file));
    this.asked.push(answer);
    return answer;
  }

  /** Waits for the specs under way, removes the provider, and answers for the run as a whole. */
  finish(): Promise<Answer> {
    return (this.finished ??= this.close().catch((error: unknown) => troubleAnswer(textOf(error))));
  }

  private async judge(file: string, id?: string): Promise<Answer> {
    const spec = id ? (await loadSelection([id])).specs[0]! : await this.loadInTurn(() => this.load(relative('.', file)));
    if (this.finished) throw new Interrupted('Interrupted.');
    const player = await (this.player ??= Promise.resolve().then(() => openPlayer(readSettings())));
    const { run, dir } = await player.play(spec);
    this.runs.push(run);
    return answerForSpec(run, file, dir);
  }

  /** Along with the earlier files, so that two specs of one id are refused. */
  private async load(file: string): Promise<Spec> {
    const { id } = await loadOwnSpec(file);
    const { specs } = await loadSelection([...this.files, file]);
    this.files.push(file);
    return specs.find((spec) => spec.id === id)!;
  }

  private async close(): Promise<Answer> {
    const answers = await Promise.all(this.asked);
    // Each spec has told why a player could not be opened.
    await (await this.player?.catch(() => undefined))?.close();
    return answers.some(({ state }) => state === 'failed') ? { state: 'passed' } : answerForAll(this.runs);
  }
}

function textOf(error: unknown): string {
  if (!(error instanceof UsageError || error instanceof Interrupted)) return printable(inspect(error));
  const advice = /(^|\s)--[a-z]/.test(error.message)
    ? '\nUnder mocha a flag is a setting: --node-image, for example, is PODPROOF_NODE_IMAGE, or nodeImage in podproof.config.yaml.'
    : '';
  return `${printable(error.message)}${advice}`;
}
