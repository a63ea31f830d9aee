import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Permission, Schemas } from "@/api";

export type Lazy<Props = object> = () => Promise<{ default: ComponentType<Props> }>;

export const NAV_GROUPS = ["Today", "Receivables", "Platforms", "Agent", "Books"] as const;

export interface NavItem {
  label: string;
  to: string;
  icon: LucideIcon;
  group: (typeof NAV_GROUPS)[number];
  order: number;
  needs?: Permission;
  /** Pressed after "g". */
  key?: string;
  /** The kinds of open work item that its badge counts; "*" is all. */
  counts?: string[];
}

export interface SettingsTab {
  path: string;
  label: string;
  order: number;
  page: Lazy;
  needs?: Permission;
}

/** The places where one feature adds to another's screen, and what it is given there. */
export interface Slots {
  /** Items of the account menu. */
  account: object;
  /** A card of the command center. */
  home: object;
  /** Mounted once in the shell, on every screen. */
  shell: object;
  customer: { id: string };
  invoice: { id: string };
  payment: { id: string };
}

export interface WorkKind {
  label: string;
  /** The screen on which an item of this kind is dealt with. */
  to?: (item: Schemas["WorkItemView"]) => string;
  /** Where dismissing it is an answer that moves the books, what it then says and does. */
  dismissal?: { label: string; description: string };
  /** Controls shown under the item in the inbox. */
  panel?: Lazy<{ item: Schemas["WorkItemView"] }>;
}

/** The default export of each `features/NAME/index.ts`. It loads with the shell, so it imports its screens lazily. */
export interface Feature {
  routes?: Record<string, Lazy>;
  /** Shown with no shell, to someone who is not signed in. */
  publicRoutes?: Record<string, Lazy>;
  nav?: NavItem[];
  settings?: SettingsTab[];
  slots?: { [Name in keyof Slots]?: Lazy<Slots[Name]> };
  /** Where a record is shown, by the prefix of its id. */
  links?: Record<string, (id: string) => string>;
  workKinds?: Record<string, WorkKind>;
}
