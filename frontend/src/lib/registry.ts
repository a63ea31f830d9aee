import { NAV_GROUPS, type Feature, type NavItem } from "./feature";
import { humanize } from "./words";

export const features = Object.values(
  import.meta.glob<Feature>("../features/*/index.ts", { eager: true, import: "default" }),
);

const merged = <Part extends "routes" | "publicRoutes" | "links" | "workKinds">(part: Part) =>
  Object.assign({}, ...features.map((feature) => feature[part])) as NonNullable<Feature[Part]>;

const rank = (item: NavItem) => NAV_GROUPS.indexOf(item.group) * 1000 + item.order;

export const routes = merged("routes");
export const publicRoutes = merged("publicRoutes");
export const workKinds = merged("workKinds");
export const nav = features.flatMap((feature) => feature.nav ?? []).sort((a, b) => rank(a) - rank(b));
export const settingsTabs = features.flatMap((feature) => feature.settings ?? []).sort((a, b) => a.order - b.order);

const links = merged("links");

/** The screen that shows a record, if one does. */
export const linkTo = (id: string) => links[id.split("_")[0]!]?.(id);

export const workKindLabel = (kind: string) => workKinds[kind]?.label ?? humanize(kind);
