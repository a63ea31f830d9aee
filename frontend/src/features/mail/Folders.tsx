import { useLocation, useNavigate } from "react-router";
import { useFilters } from "@/lib/url";
import { Segments } from "@/ui";

export function Folders() {
  const options = { "/mail": "Received", "/mail/sent": "Outbox" };
  const [[{ customer_id }], navigate] = [useFilters(), useNavigate()];
  const open = (folder: string) => navigate(customer_id ? `${folder}?${new URLSearchParams({ customer_id })}` : folder);
  return <Segments label="Folder" options={options} value={useLocation().pathname} onChange={open} />;
}
