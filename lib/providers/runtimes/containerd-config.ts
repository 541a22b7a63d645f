import type { TomlTable } from 'smol-toml';

/** Sets keys in the tables of a parsed `config.toml`'s plugins, and keeps their other keys. */
export function changePlugins(config: TomlTable, changes: Record<string, Record<string, unknown>>): void {
  const plugins = (config.plugins ??= {}) as Record<string, object>;
  for (const [plugin, settings] of Object.entries(changes)) plugins[plugin] = { ...plugins[plugin], ...settings };
}
