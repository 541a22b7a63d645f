// containerd's settings, from 1.4 to 2.3. A switch or a duration needs no entry here.
import { DURATION, each, type Fields, file, IMAGE, list, map, NUMBER, oneOf, type Shape, table } from './shape.ts';

const PLUGIN = /^io\.containerd(\.[a-z-]{1,24}){1,2}\.v\d\.[a-z-]{1,24}$|^[a-z]{2,10}$/;
const HANDLER = /^[a-z]{1,16}\d{0,2}(-[a-z]{1,16}\d{0,2}){0,4}$/;
const SNAPSHOTTER = oneOf(
  'overlayfs native btrfs zfs devmapper aufs erofs blockfile fuse-overlayfs stargz soci nydus gcfs overlaybd',
);
const PLATFORM = /^linux\/(amd64|arm64|arm|386|ppc64le|s390x|riscv64)(\/v\d)?$/;
const MOUNT_OPTION = /^(volatile|nodev|noatime|userxattr|(index|metacopy|redirect_dir|xino|nfs_export)=(on|off|auto))$/;

const RUNTIME = table({
  runtime_type: /^io\.containerd\.[a-z-]{1,20}\.v\d(\.linux)?$/,
  runtime_path: file('program'),
  base_runtime_spec: file('runtime spec'),
  snapshotter: SNAPSHOTTER,
  io_type: oneOf('fifo streaming'),
  cni_max_conf_num: NUMBER,
  ...each(oneOf('podsandbox shim'), 'sandboxer sandbox_mode'),
  ...each('unused', 'runtime_root pod_annotations container_annotations'),
  options: table({
    BinaryName: file('program'),
    ConfigPath: file('opaque'),
    TypeUrl: /^io\.containerd\.[a-z]{1,20}\.v\d\.options$/,
    ...each(NUMBER, 'IoUid IoGid TaskApiVersion'),
    ...each('unused', 'Root ShimCgroup CriuPath CriuImagePath CriuWorkPath'),
  }),
});

/** `handlers` are the runtimes that may be the default one. The specs' pods ask for no other. */
export function containerdShape(handlers: string[]): Shape {
  const runtimes = map(
    /^/,
    'unused',
    Object.fromEntries(handlers.filter((name) => HANDLER.test(name)).map((name) => [name, RUNTIME])),
  );
  // Versions 2 and 3 deal the same keys to different tables.
  const cri = table({
    ...each(NUMBER, 'max_concurrent_downloads max_container_log_line_size selinux_category_range concurrent_layer_fetch_buffer'),
    ...each(DURATION, 'stats_collect_period image_pull_progress_timeout drain_exec_sync_io_timeout stream_idle_timeout'),
    ...each('unused', 'registry image_decryption cdi_spec_dirs ignore_deprecation_warnings runtime_platforms'),
    ...each('unused', 'stream_server_address stream_server_port enable_tls_streaming x509_key_pair_streaming'),
    sandbox_image: IMAGE,
    pinned_images: map(/^/, 'unused', { sandbox: IMAGE }),
    snapshotter: SNAPSHOTTER,
    unset_seccomp_profile: oneOf('runtime/default docker/default unconfined'),
    containerd: table({
      default_runtime_name: HANDLER,
      snapshotter: SNAPSHOTTER,
      runtimes,
      default_runtime: RUNTIME,
      untrusted_workload_runtime: 'unused',
    }),
    cni: table({
      ...each(file('place'), 'bin_dir conf_dir'),
      bin_dirs: list(file('place')),
      max_conf_num: NUMBER,
      ip_pref: oneOf('ipv4 ipv6 cni'),
      conf_template: 'unused',
    }),
  });
  const server = table({
    ...each(NUMBER, 'max_recv_message_size max_send_message_size'),
    ...each('unused', 'address uid gid tcp_address tcp_tls_ca tcp_tls_cert tcp_tls_key tcp_tls_common_name'),
  });
  const plugins: Fields = {
    ...each(cri, 'grpc.v1.cri cri.v1.runtime cri.v1.images'),
    ...each(table({ root_path: 'unused', mount_options: list(MOUNT_OPTION) }), 'snapshotter.v1.overlayfs snapshotter.v1.native'),
    ...each(
      'unused',
      `internal.v1.opt internal.v1.tracing tracing.processor.v1.otlp runtime.v1.linux server.v1.debug server.v1.grpc-tcp server.v1.metrics
      server.v1.ttrpc service.v1.tasks-service differ.v1.erofs snapshotter.v1.aufs snapshotter.v1.blockfile snapshotter.v1.btrfs
      snapshotter.v1.devmapper snapshotter.v1.erofs snapshotter.v1.zfs`,
    ),
    'server.v1.grpc': server,
    'gc.v1.scheduler': table(each(NUMBER, 'pause_threshold deletion_threshold mutation_threshold')),
    'metadata.v1.bolt': table({ content_sharing_policy: oneOf('shared isolated') }),
    'runtime.v2.task': table({ platforms: list(PLATFORM) }),
    'shim.v1.manager': table({ socket_dir: 'unused' }),
    'service.v1.diff-service': table({ default: list(oneOf('walking erofs')) }),
    'image-verifier.v1.bindir': table({ bin_dir: file('programs'), max_verifiers: NUMBER }),
    'nri.v1.nri': table({
      plugin_path: file('programs'),
      plugin_config_path: file('opaque'),
      socket_path: 'unused',
      default_validator: table({}),
    }),
    'transfer.v1.local': table({
      ...each(
        NUMBER,
        'max_concurrent_downloads max_concurrent_uploaded_layers max_concurrent_unpacks concurrent_layer_fetch_buffer',
      ),
      config_path: 'unused',
      unpack_config: list(table({ platform: PLATFORM, snapshotter: SNAPSHOTTER, differ: oneOf('walking erofs') })),
    }),
  };
  return table({
    ...each(NUMBER, 'version oom_score'),
    ...each('unused', 'root state temp cgroup metrics ttrpc proxy_plugins stream_processors'),
    ...each(list(PLUGIN), 'disabled_plugins required_plugins'),
    imports: list(file('containerd imports')),
    grpc: server,
    debug: table({
      level: oneOf('trace debug info warn warning error fatal panic'),
      format: oneOf('text json'),
      ...each('unused', 'address uid gid'),
    }),
    timeouts: map(/^io\.containerd\.timeout(\.[a-z]{1,20}){1,3}$/, DURATION),
    plugins: map(
      PLUGIN,
      table({}),
      Object.fromEntries(Object.entries(plugins).map(([name, shape]) => [`io.containerd.${name}`, shape])),
    ),
  });
}

/** Of all the files, since any of them may name the default. */
export function defaultHandlers(files: unknown[]): string[] {
  const named = files.flatMap((config) =>
    Object.values((config as { plugins?: object } | undefined)?.plugins ?? {}).map(
      (plugin) => (plugin as { containerd?: { default_runtime_name?: unknown } }).containerd?.default_runtime_name,
    ),
  );
  return ['runc', ...named.filter((name) => typeof name === 'string')];
}
