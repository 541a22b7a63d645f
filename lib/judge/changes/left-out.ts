/** Every fact is compared but these. */
const LEFT_OUT: [field: RegExp, why: string][] = [
  [/\.conditions\[podproof\.test\/turn-/, "podproof's own mark, which has the time in its name"],
  [
    /^container\.env\[\w+_(SERVICE_HOST|SERVICE_PORT|PORT|PORT_\d+_\w+)\](?<!\[KUBERNETES_\w+\])/,
    'A pod has those of the Services that happened to exist at its start',
  ],
  [/^events\[ResizeCompleted\]/, 'Kubelet 1.34 sends it for some pods as they start'],
];

export function isLeftOut(field: string): boolean {
  return LEFT_OUT.some(([pattern]) => pattern.test(field));
}
