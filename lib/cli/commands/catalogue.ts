import { join } from 'node:path';
import { BUGS } from '../../bugs/catalogue.ts';
import { cataloguePage } from '../../report/html/catalogue-page.ts';
import { REPORT_FILES } from '../../report/store/files.ts';
import { OutputFolder } from '../../report/store/output-folder.ts';

export async function catalogue({ out }: { out: string }): Promise<void> {
  const folder = await OutputFolder.open(out);
  try {
    await folder.write(REPORT_FILES.html, await cataloguePage(BUGS));
  } finally {
    await folder.close();
  }
  console.log(`The catalogue: ${join(folder.dir, REPORT_FILES.html)}`);
}
