/** The roles that release 0.1 gave a log's columns, by their names alone. Its folders list none. */
import type { Column, Table } from "../../../rules/table.ts";
import { columnNamed, columnsNamed, findColumn } from "../../../eval/logs/names.ts";
import type { RoleOptions, Roles } from "../../../eval/logs/roles.ts";

const EPISODE = /^(episode|ep|trajectory|traj|rollout)[ _.-]?(id|index|idx|number|num|no)?$/i;
const ENDING = /^(is_)?(dones?|terminals?|terminated|truncated)$/i;
const CONSEQUENCE =
  /^((next|new)[ _.]|next(obs|state)|(rew|rewards?|logits|log_?probs?|q_?values|.*[ _.]next)($|[.[]))/i;

/** As `rolesIn`, in release 0.1. */
export function rolesByName(table: Table, options: RoleOptions): Roles {
  const usual = findColumn(table, "action") ? "action" : "label";
  const target = columnNamed(table, String(options.target ?? usual));
  const others = table.columns.filter((column) => column !== target);
  const episode =
    options.episode === undefined
      ? others.find(({ name }) => EPISODE.test(name))
      : columnNamed(table, options.episode);
  const isSuspect = ({ name }: Column) =>
    ENDING.test(name) ||
    CONSEQUENCE.test(name) ||
    (name.toLowerCase().startsWith(target.name.toLowerCase()) &&
      /^[ _.[]/.test(name.slice(target.name.length)));
  const ignored = columnsNamed(table, options.ignore);
  const wanted = options.features && columnsNamed(table, options.features);
  const features = others.filter(
    (column) =>
      !ignored.includes(column) &&
      (wanted?.includes(column) ?? (column !== episode && !isSuspect(column))),
  );
  const endings = others.filter(({ name }) => ENDING.test(name));
  return { targets: [target], quantities: [], features, episode, endings, notices: [] };
}
