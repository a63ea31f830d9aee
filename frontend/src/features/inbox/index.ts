import { Inbox } from "lucide-react";
import type { Feature } from "@/lib/feature";

export default {
  routes: { "/inbox": () => import("./Inbox") },
  nav: [{ label: "Inbox", to: "/inbox", icon: Inbox, group: "Today", order: 20, key: "i", counts: ["*"] }],
  links: { wrk: (id) => `/inbox?id=${id}` },
  workKinds: { fault: { label: "Faults" } },
} satisfies Feature;
