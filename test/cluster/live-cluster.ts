// A native cluster that stands in for a user's own, with RBAC and the documented role.
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CoreV1Api, KubeConfig, RbacAuthorizationV1Api } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { imageName } from '../../lib/node/names.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { nativeProvider } from '../../lib/providers/native/provider.ts';
import { agentFrom } from '../../lib/cli/options.ts';
import { OwnCluster } from '../../lib/runner/round-cluster.ts';
import { podproof, script } from './support.ts';

/** Before 1.20 an API server issues tokens only if it is told how. */
const TOKENS = '--service-account-signing-key-file=/run/podproof/pki/server.key --service-account-issuer=podproof';

/** The native API server has no RBAC, so its release gets a wrapper that adds it. */
function withRbac(programs, dir) {
  const install = async (release) => {
    const installed = await programs.install(release);
    if (release.name !== 'kubernetes') return installed;
    if (!existsSync(join(dir, 'kubelet'))) symlinkSync(join(installed.binDir, 'kubelet'), join(dir, 'kubelet'));
    script(join(dir, 'kube-apiserver'), [`exec '${installed.binDir}/kube-apiserver' "$@" --authorization-mode=RBAC ${TOKENS}`]);
    return { ...installed, binDir: dir };
  };
  return { ...programs, install };
}

/** Its service account `bound` has the role, narrowed to `nodes` if they are given, and `unbound` has nothing. */
export async function startLiveCluster({ kubelet, runtime }, nodes?: string[]) {
  const bin = mkdtempSync(join(tmpdir(), 'rbac-'));
  const provider = nativeProvider(withRbac(openPrograms(), bin));
  const plan = await provider.plan(agentFrom({ provider: 'native', kubelet, runtime }));
  const cluster = new OwnCluster(await plan.prepare(), {}, new AbortController().signal);
  const admin = (await cluster.open(async () => {})).access.kubeConfig;
  const core = admin.makeApiClient(CoreV1Api);

  const role = parse(readFileSync(new URL('../../clusters/existing-role.yaml', import.meta.url), 'utf8'));
  role.rules.at(-1).resourceNames = nodes;
  const rbac = admin.makeApiClient(RbacAuthorizationV1Api);
  await rbac.createClusterRole({ body: role });
  for (const name of ['bound', 'unbound'])
    await core.createNamespacedServiceAccount({ namespace: 'default', body: { metadata: { name } } });
  await rbac.createClusterRoleBinding({
    body: {
      metadata: { name: 'podproof' },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'podproof' },
      subjects: [{ kind: 'ServiceAccount', namespace: 'default', name: 'bound' }],
    },
  });

  return {
    core,
    /** The reports go to `out` in `dir`. */
    async runAs(name, dir, specs, node = 'node') {
      const { status } = await core.createNamespacedServiceAccountToken({
        namespace: 'default',
        name,
        body: { spec: { audiences: [] } },
      });
      const kubeConfig = new KubeConfig();
      kubeConfig.loadFromClusterAndUser(admin.getCurrentCluster(), { name, token: status.token });
      writeFileSync(join(dir, 'config'), kubeConfig.exportConfig());
      const flags = ['--kubeconfig', 'config', '--node', node, '--image', imageName('workload'), '--out', 'out'];
      return { token: status.token, run: podproof(dir, ['run', ...specs, '--provider', 'existing', ...flags]) };
    },
    async stop() {
      await cluster.leave();
      await provider.close();
      rmSync(bin, { recursive: true });
    },
  };
}
