import { FileText } from "lucide-react";
import type { Feature } from "@/lib/feature";

export default {
  routes: { "/invoices": () => import("./Invoices") },
  nav: [{ label: "Invoices", to: "/invoices", icon: FileText, group: "Receivables", order: 20, key: "v" }],
  links: { inv: (id) => `/invoices?id=${id}` },
} satisfies Feature;
