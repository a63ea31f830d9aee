import { CircleCheckBig } from "lucide-react";
import type { Feature } from "@/lib/feature";

export default {
  routes: { "/approvals": () => import("./Approvals") },
  nav: [
    {
      label: "Approvals",
      to: "/approvals",
      icon: CircleCheckBig,
      group: "Today",
      order: 30,
      key: "a",
      counts: ["approval"],
    },
  ],
  links: { apr: (id) => `/approvals?id=${id}` },
  workKinds: { approval: { label: "Approvals" } },
} satisfies Feature;
