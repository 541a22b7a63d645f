import { mountFilter } from './filter.ts';

mountFilter(document.querySelector<HTMLFormElement>('form.filter')!, () => {});
