import { CalendarCheck, FileSpreadsheet, ShieldCheck } from "lucide-react";
import type { Feature } from "@/lib/feature";

export default {
  routes: {
    "/audit": () => import("./Verifier"),
    "/exports": () => import("./Exports"),
    "/close": () => import("./Close"),
  },
  nav: [
    { label: "Close", to: "/close", icon: CalendarCheck, group: "Books", order: 40 },
    { label: "Exports", to: "/exports", icon: FileSpreadsheet, group: "Books", order: 45, needs: "export" },
    { label: "Audit", to: "/audit", icon: ShieldCheck, group: "Books", order: 50, counts: ["verification"] },
  ],
  links: { ver: () => "/audit", chk: () => "/audit", cls: () => "/close" },
  workKinds: { verification: { label: "Failed verification", to: () => "/audit" } },
} satisfies Feature;
