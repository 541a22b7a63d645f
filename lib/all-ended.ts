/** As `Promise.all`, but a failure is thrown only once all the work is over, so that none of it outlasts the clean-up. */
export async function allEnded<Work extends readonly unknown[] | []>(
  work: Work,
): Promise<{ -readonly [K in keyof Work]: Awaited<Work[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
