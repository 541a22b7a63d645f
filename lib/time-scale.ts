let scale = 1;

/** How many times slower than usual this machine works, as `--time-scale` says. It holds for the whole process. */
export function timeScale(): number {
  return scale;
}

export function setTimeScale(factor = 1): void {
  scale = factor;
}

/** For a limit on set-up, which is all work. */
export function scaled(ms: number): number {
  return ms * scale;
}
