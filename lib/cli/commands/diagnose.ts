import { createReadStream } from 'node:fs';
import { BUGS } from '../../bugs/catalogue.ts';
import { Diagnosis } from '../../bugs/diagnosis.ts';
import { releaseIn, runtimeIn, type Versions } from '../../bugs/releases.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { diagnosisJson, diagnosisText } from '../../report/bugs/diagnosis.ts';

interface DiagnoseOptions {
  kubelet?: string;
  runtime?: string;
  json?: boolean;
}

/** A power cut leaves some in a log, and UTF-16 or a compressed file has them from its start. */
const TEXT_BYTES = 64;

export async function diagnose(files: string[], { json, ...flags }: DiagnoseOptions): Promise<void> {
  const given = versionsFrom(flags);
  if (files.length === 0 && process.stdin.isTTY) console.error('Paste the lines, and then press Ctrl-D.');
  const diagnosis = new Diagnosis(BUGS);
  for (const file of files.length > 0 ? files : ['-']) {
    const name = file === '-' ? 'stdin' : file;
    const cutter = diagnosis.open(name);
    try {
      let isFirst = true;
      for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)).setEncoding(
        'utf8',
      ) as AsyncIterable<string>) {
        if (isFirst && /\0[^\0]/.test(chunk.slice(0, TEXT_BYTES)))
          throw new Error('It is not UTF-8 text. Save it as UTF-8, or pipe it through zcat or journalctl --file.');
        isFirst = false;
        cutter.write(chunk);
      }
    } catch (error) {
      throw new UsageError(`Cannot read ${name}: ${messageOf(error)}`);
    }
    cutter.end();
  }
  const found = [diagnosis.candidates(given), diagnosis.nodes(given)] as const;
  console.log(json ? JSON.stringify(diagnosisJson(...found), null, 2) : diagnosisText(...found));
}

function versionsFrom({ kubelet, runtime }: DiagnoseOptions): Versions {
  if (kubelet !== undefined && !releaseIn(kubelet)) throw new UsageError('--kubelet needs a version, such as 1.33.4 or 1.33.');
  if (runtime !== undefined && !runtimeIn(runtime))
    throw new UsageError('--runtime needs containerd, cri-o or docker, as in containerd@1.7.24.');
  return { ...(kubelet && { kubelet: releaseIn(kubelet) }), ...runtimeIn(runtime ?? '') };
}
