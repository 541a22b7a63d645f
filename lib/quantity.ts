/** Of a quantity such as `1.5Gi` or `100m`. The client library's own reader takes no fraction. */
export function amountOf(quantity = '0'): number {
  const [, number, prefix, isBinary] = /^(.*?)(?:([numkKMGTPE])(i)?)?$/.exec(quantity)!;
  return Number(number) * (isBinary ? 1024 : 1000) ** ('num KMGTPE'.indexOf(prefix?.replace('k', 'K') ?? ' ') - 3);
}
