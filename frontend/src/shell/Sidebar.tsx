import { BookOpen, ChevronDown, ChevronsUpDown, Monitor, Moon, Search, Settings, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { NavLink } from "react-router";
import { useMay, useMe, useOrg, useWaiting } from "@/api";
import { NAV_GROUPS } from "@/lib/feature";
import { sum } from "@/lib/money";
import { nav } from "@/lib/registry";
import { humanize } from "@/lib/words";
import { Kbd, Menu, MenuItem, MenuLabel, MenuSeparator, Slot } from "@/ui";
import { applyTheme, THEMES } from "./theme";

export const NAV_LINK =
  "flex h-7 shrink-0 items-center gap-2 rounded-md px-2 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:bg-wash hover:text-ink aria-[current=page]:bg-line aria-[current=page]:text-ink";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const may = useMay();
  const waiting = useWaiting();
  const count = (kinds: string[] = []) =>
    sum(
      waiting
        .filter(({ kind }) => kinds.includes(kind) || (kinds.includes("*") && kind !== "approval"))
        .map((each) => each.count),
    );
  return (
    <div className="flex h-full flex-col gap-2 p-2.5">
      <AccountMenu />
      <div className="flex gap-1">
        <button onClick={onSearch} className="control flex flex-1 items-center gap-2 border-line px-2 text-muted">
          <Search /> Search <Kbd keys="mod+k" className="ml-auto" />
        </button>
        <NavLink to="/settings" aria-label="Settings" title="Settings" className={`${NAV_LINK} h-8`}>
          <Settings />
        </NavLink>
      </div>
      <nav aria-label="Main" className="flex flex-1 flex-col gap-1.5 overflow-y-auto lg:[&_a]:h-6.5">
        {NAV_GROUPS.map((group) => {
          const items = nav.filter((item) => item.group === group && may(item.needs));
          return (
            items.length > 0 && (
              <Group key={group} name={group}>
                {items.map(({ label, to, icon: Icon, counts }) => (
                  <NavLink
                    key={to}
                    to={to}
                    end={to === "/" || nav.some((other) => other.to.startsWith(`${to}/`))}
                    className={NAV_LINK}
                  >
                    <Icon /> {label}
                    {count(counts) > 0 && (
                      <span className="ml-auto text-xs tabular-nums">{count(counts).toLocaleString()}</span>
                    )}
                  </NavLink>
                ))}
              </Group>
            )
          );
        })}
      </nav>
    </div>
  );
}

/** A group folds away, and stays folded, for someone who never needs it. */
function Group({ name, children }: { name: string; children: ReactNode }) {
  const key = `folded:${name}`;
  if (name === "Today") return <div>{children}</div>;
  return (
    <details
      className="group"
      open={!localStorage.getItem(key)}
      onToggle={({ currentTarget }) => localStorage.setItem(key, currentTarget.open ? "" : "yes")}
    >
      <summary className="flex h-6 list-none items-center gap-1 rounded-md px-2 text-[11px] font-medium text-muted -outline-offset-2">
        {name} <ChevronDown className="size-3 -rotate-90 group-open:rotate-0" />
      </summary>
      {children}
    </details>
  );
}

function AccountMenu() {
  const { member } = useMe();
  const trigger = (
    <button className="flex items-center gap-2 rounded-md p-1.5 text-left hover:bg-wash">
      <img src="/icon.svg" alt="" className="size-7" />
      <span className="min-w-0 flex-1">
        <span className="block truncate leading-4 font-semibold">{useOrg().name}</span>
        <span className="block truncate text-xs text-muted">{member.name || member.email}</span>
      </span>
      <ChevronsUpDown className="text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuLabel>
        {member.email} · {humanize(member.role)}
      </MenuLabel>
      {(Object.keys(THEMES) as (keyof typeof THEMES)[]).map((theme) => (
        <MenuItem key={theme} icon={THEME_ICONS[theme]} onSelect={() => applyTheme(theme)}>
          {THEMES[theme]}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={BookOpen} onSelect={() => open("/docs", "_blank")}>
        API reference
      </MenuItem>
      <Slot name="account" props={{}} />
    </Menu>
  );
}
