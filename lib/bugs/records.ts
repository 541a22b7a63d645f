// Cuts pasted text into records: an entry of a log, an Event or a pod, each with the lines into which it was wrapped.

/** A pod's YAML has some kilobytes. A longer record is cut, so that memory and time stay bounded. */
export const MAX_RECORD = 64 * 1024;
/** A cut loses no clue that is shorter than this. */
const OVERLAP = 2048;
const HEAD = 100;

const OBJECT = /^[\s│|]{0,4}(---\s*$|Name:\s|Events:)|^[\s│|-]*"?kind"?: "?(Pod|Event)\b|^\{/;
const EVENT = /(^|\s)(Normal|Warning)\s+[A-Z]\w+(\s|$)/;
const TIME = /^.{0,48}?\d\d:\d\d:\d\d/;
const FIELD = /^[\s│|-]*"?[A-Za-z][\w ./-]{0,40}"?:(\s|$)|^\s+\S+\/\S+=/;
const KLOG = /^\W*[IWEF]\d{4} |^\w{3} [ \d]\d \d\d:/;

function beginsRecord(line: string): boolean {
  const head = line.slice(0, HEAD);
  return KLOG.test(head) || OBJECT.test(head) || EVENT.test(head) || (TIME.test(head) && !FIELD.test(head));
}

export interface LogRecord {
  text: string;
  /** Of its first line, from 1. */
  line: number;
}

export class RecordCutter {
  private record: LogRecord = { text: '', line: 1 };
  private lines = 0;
  private unfinished = '';

  constructor(private readonly onRecord: (record: LogRecord) => void) {}

  write(chunk: string): void {
    const lines = `${this.unfinished}${chunk}`.split('\n');
    this.unfinished = lines.pop()!;
    for (const line of lines) {
      if (beginsRecord(line)) this.flush('');
      this.add(`${line}\n`);
      this.lines++;
    }
    if (this.unfinished.length <= MAX_RECORD) return;
    this.add(this.unfinished);
    this.unfinished = '';
  }

  end(): void {
    this.write('\n');
    this.flush('');
  }

  private add(text: string): void {
    for (let from = 0; from < text.length; from += MAX_RECORD) {
      if (this.record.text.length > MAX_RECORD) this.flush(this.record.text.slice(-OVERLAP));
      this.record.text += text.slice(from, from + MAX_RECORD);
    }
  }

  private flush(carried: string): void {
    if (this.record.text) this.onRecord(this.record);
    this.record = { text: carried, line: this.lines + 1 };
  }
}
