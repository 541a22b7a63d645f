import { expect } from 'chai';

export async function all(entries) {
  const list: any[] = [];
  for await (const entry of entries) list.push(entry);
  return list;
}

export const failure = (promise) =>
  promise.then(
    () => expect.fail('it should have failed'),
    (error) => error,
  );
