import { Scale } from "lucide-react";
import type { Feature } from "@/lib/feature";

export default {
  routes: { "/decisions": () => import("./Decisions") },
  nav: [{ label: "Decisions", to: "/decisions", icon: Scale, group: "Agent", order: 10, key: "e" }],
  links: { dec: (id) => `/decisions?id=${id}` },
} satisfies Feature;
